package catalog

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/models"
)

var (
	passwordInURL = regexp.MustCompile(`://[^/@:]*:([^/]+)@`)
	marker        = regexp.MustCompile(`\{([\w.-]+)\}`)
	tokenLike     = regexp.MustCompile(`^[\w=-]{32,}$`)
	// These find a name and its value in one word of a command.
	assignment = regexp.MustCompile(`^(?:--env=)?([\w.-]+)=(.+)$`)
	queryPair  = regexp.MustCompile(`(?:^|[?&;])([\w.-]+)=([^?&;]+)`)
	headerLine = regexp.MustCompile(`^(?:--\w+=)?([\w-]+): ?(?:[A-Za-z]+ )?(.+)$`)
)

// secretName, with a number, names a secret that has no name of its own.
const secretName = "secret"

// Markers returns the names that an address holds as {name}.
func Markers(address string) (names []string) {
	for _, match := range marker.FindAllStringSubmatch(address, -1) {
		names = append(names, match[1])
	}
	return names
}

func isMarker(value string) bool { return marker.FindString(value) == value }

// embedded moves the secrets that were typed into an address or a command line to
// parameters, where they are sealed. In their place stays {name}.
type embedded struct {
	*models.Connection
	secrets map[string]string
	named   map[string]bool
	// from is whose the secrets become.
	from models.Origin
}

// extractSecrets returns the given secrets together with those that it found.
func extractSecrets(c *models.Connection, given map[string]string) map[string]string {
	return extractFor(models.FromIntegration, c, given)
}

func extractFor(from models.Origin, c *models.Connection, given map[string]string) map[string]string {
	e := embedded{c, map[string]string{}, map[string]bool{}, from}
	maps.Copy(e.secrets, given)
	c.Parameters, c.Command = slices.Clone(c.Parameters), slices.Clone(c.Command)
	e.fromURL()
	for at := 1; at < len(c.Command); at++ {
		e.fromArgument(at)
	}
	c.Parameters = slices.DeleteFunc(c.Parameters, func(p models.Parameter) bool {
		return p.In == models.InAddress && !strings.Contains(c.Address(), "{"+p.Name+"}")
	})
	if len(c.Parameters) == 0 {
		c.Parameters = nil
	}
	return e.secrets
}

// freeName numbers a secret by its position, unless one that has moved from there holds that name.
// An account's takes the label that it stood under, as people are asked for it by name.
func (e embedded) freeName(label string, position int) string {
	name := strings.TrimLeft(label, "-")
	if e.from != models.FromAccount || !isMarker("{"+name+"}") || slices.ContainsFunc(e.Parameters, func(p models.Parameter) bool { return strings.EqualFold(p.Name, name) }) {
		name = secretName + strconv.Itoa(position)
	}
	if slices.Contains(Markers(e.Address()), name) || e.named[name] {
		return e.freeName("", position+1)
	}
	e.named[name] = true
	return name
}

func (e embedded) keep(name string, in models.Place, value string) string {
	parameter := models.Parameter{Name: name, In: in, Type: models.TextParameter, From: e.from, Secret: true}
	if at := slices.IndexFunc(e.Parameters, func(p models.Parameter) bool { return p.Name == name && p.In == in && p.From == e.from }); at >= 0 {
		e.Parameters[at] = parameter
	} else {
		e.Parameters = append(e.Parameters, parameter)
	}
	e.secrets[name] = value
	return "{" + name + "}"
}

func (e embedded) fromURL() {
	base, query, _ := strings.Cut(e.URL, "?")
	segments := strings.Split(base, "/")
	for at, segment := range segments {
		mixed := segment != strings.ToLower(segment) && segment != strings.ToUpper(segment) && strings.ContainsAny(segment, "0123456789")
		if at > 2 && mixed && tokenLike.MatchString(segment) && e.Auth.Type != models.OAuth {
			segments[at] = e.keep(e.freeName("key", at-2), models.InAddress, segment)
		}
	}
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, escaped, _ := strings.Cut(pair, "=")
		value, err := url.QueryUnescape(escaped)
		if err == nil && !isMarker(value) && (LooksSecret(name, value) || signsAddress(name, value)) {
			e.keep(name, models.InQuery, value)
			return true
		}
		return pair == ""
	})
	if e.URL = strings.Join(segments, "/"); len(pairs) > 0 {
		e.URL += "?" + strings.Join(pairs, "&")
	}
}

func (e embedded) fromArgument(at int) {
	word, option := &e.Command[at], e.Command[at-1]
	// hide replaces a part of the word.
	hide := func(label string, from, to int) {
		if value := (*word)[from:to]; !isMarker(value) {
			*word = (*word)[:from] + e.keep(e.freeName(label, at), models.InAddress, value) + (*word)[to:]
		}
	}
	if strings.HasPrefix(option, "-") && !strings.Contains(option, "=") && !strings.HasPrefix(*word, "-") && isCredential(option, *word) && !strings.Contains(*word, "://") {
		hide(option, 0, len(*word))
		return
	}
	if parts := passwordInURL.FindStringSubmatchIndex(*word); parts != nil {
		hide("password", parts[2], parts[3])
	}
	pairs := assignment
	if strings.Contains(*word, "://") {
		pairs = queryPair
	} else if headerLine.MatchString(*word) {
		pairs = headerLine
	}
	for _, parts := range slices.Backward(pairs.FindAllStringSubmatchIndex(*word, -1)) {
		if name, value := (*word)[parts[2]:parts[3]], (*word)[parts[4]:parts[5]]; isCredential(name, value) || pairs == queryPair && signsAddress(name, value) {
			hide(name, parts[4], parts[5])
		}
	}
	if strings.Contains(*word, ";") {
		for _, parts := range slices.Backward(connectionSecret.FindAllStringSubmatchIndex(*word, -1)) {
			hide((*word)[parts[2]:parts[3]], parts[4], parts[5])
		}
	}
}

// isCredential is narrower than LooksSecret, as options such as --token-file name no secret.
func isCredential(name, value string) bool {
	return value != "" && endsAsCredential.MatchString(name) && LooksSecret(name, value)
}
