package openapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"errand/integrations/rest"
	"errand/locales"
)

const maxServers = 20

func (r *reader) readServers(d *Document) {
	named := r.serversOf(r.root.get("servers"))
	if r.swagger {
		named = []string{r.swaggerServer()}
	} else if named == nil {
		named = []string{"/"}
	}
	for _, server := range named {
		if address := r.absolute(server); address != "" && !slices.Contains(d.Servers, address) {
			d.Servers = append(d.Servers, address)
		}
	}
	// Errand sends nothing in the clear where the document offers the same with TLS.
	d.Servers = slices.DeleteFunc(slices.Clone(d.Servers), func(server string) bool {
		return strings.HasPrefix(server, "http:") && slices.Contains(d.Servers, "https"+server[len("http"):])
	})
	if first, err := url.Parse(strings.NewReplacer("{", "", "}", "").Replace(named[0])); err == nil {
		d.BasePath = strings.TrimRight(first.Path, "/")
	}
	if d.Servers != nil {
		r.base, d.BaseURL = d.Servers[0], d.Servers[0]
	}
}

// Rebase sends all operations to another base address, even those with a server of their own,
// which would otherwise get a test system's credentials. An empty one changes nothing.
func (d *Document) Rebase(address string) {
	if address = strings.TrimRight(strings.TrimSpace(address), "/"); address == "" || address == d.BaseURL {
		return
	}
	d.BaseURL = address
	for i := range d.Operations {
		if op := &d.Operations[i]; op.HasOwnAddress() {
			op.Path, op.Server = strings.TrimPrefix(op.Path, op.Server), ""
		}
	}
}

// serversOf fills in each variable that has a default or a choice.
func (r *reader) serversOf(list *node) (servers []string) {
	for _, server := range list.items()[:min(len(list.items()), maxServers)] {
		address := clip(cmp.Or(server.get("url").text(), server.text()), 2000)
		for _, name := range rest.PathPlaceholders(address) {
			variable := server.get("variables").get(name)
			if value := cmp.Or(variable.get("default"), variable.get("enum").step("0")); value != nil && len(address) < 4000 {
				address = strings.ReplaceAll(address, "{"+name+"}", clip(value.text(), 200))
			}
		}
		if address != "" {
			servers = append(servers, address)
		}
	}
	return servers
}

func (r *reader) swaggerServer() string {
	host, path, schemes := r.root.get("host").text(), r.root.get("basePath").text(), r.root.get("schemes").texts()
	if strings.Contains(path, "://") {
		return path
	}
	path = "/" + strings.TrimLeft(path, "/")
	switch found := r.root.file.address; {
	case host == "":
		return path
	case strings.Contains(host, "://"):
	case slices.Contains(schemes, "http") && !slices.Contains(schemes, "https"):
		host = "http://" + host
	case found != nil && found.Host == host && (schemes == nil || slices.Contains(schemes, found.Scheme)):
		host = found.Scheme + "://" + host
	default:
		host = "https://" + host
	}
	return strings.TrimRight(host, "/") + path
}

// absolute returns "" for a server that is no address yet.
func (r *reader) absolute(server string) string {
	base := r.root.file.address
	first, _, _ := strings.Cut(server, "/")
	switch {
	case strings.ContainsAny(server, "{}<>"):
		return ""
	case strings.HasPrefix(server, "//") && base == nil:
		server = "https:" + server
	case strings.Count(first, ".") > 0 && strings.ContainsAny(first[len(first)-1:], "abcdefghijklmnopqrstuvwxyz"): // a host without its scheme
		server = "https://" + server
	}
	address := webAddress(base, server)
	if address == nil {
		return ""
	}
	address.RawQuery = ""
	return strings.TrimRight(address.String(), "/")
}

// prefix returns what goes before the path of an operation that has its own server, or else a caveat if that is no address.
func (r *reader) prefix(e entry) (prefix string, caveat locales.Text) {
	servers := r.serversOf(cmp.Or(e.op.get("servers"), e.item.get("servers")))
	if servers == nil {
		return "", caveat
	}
	for _, server := range servers {
		if below, ok := strings.CutPrefix(r.absolute(server)+"/", r.base+"/"); ok && r.base != "" {
			return strings.TrimRight("/"+below, "/"), caveat
		}
	}
	if prefix = r.absolute(servers[0]); prefix == "" && !slices.Contains(r.serversOf(r.root.get("servers")), servers[0]) {
		caveat = locales.T("openapi.server_unknown", "Server", clip(servers[0], 100))
	}
	return prefix, caveat
}
