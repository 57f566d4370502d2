package curl

import (
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"errand/locales"
)

// curl's options, each with its letter. Most say how to connect or what to print, and are ignored.
const (
	withValue = `request/X header/H data/d data-raw data-ascii data-binary data-urlencode json form/F form-string upload-file/T url url-query
		user/u oauth2-bearer cookie/b user-agent/A referer/e output/o write-out/w dump-header/D cookie-jar/c max-time/m connect-timeout
		retry retry-delay retry-max-time max-redirs limit-rate proxy/x proxy-user/U noproxy resolve connect-to interface cacert capath
		cert/E key cert-type key-type pass range/r trace trace-ascii stderr proto output-dir aws-sigv4 unix-socket config/K`
	withoutValue = `get/G head/I location/L location-trusted silent/s show-error/S verbose/v include/i show-headers insecure/k compressed
		fail/f fail-with-body globoff/g remote-name/O remote-header-name/J no-buffer/N progress-bar/# no-progress-meter ipv4/4 ipv6/6
		http1.0/0 http1.1 http2 http3 tlsv1.2 tlsv1.3 ssl-no-revoke path-as-is raw basic anyauth digest ntlm negotiate netrc/n disable/q
		retry-all-errors retry-connrefused create-dirs post301 post302`
)

// command is what the options say about the request.
type command struct {
	method    string
	addresses []string
	headers   [][2]string
	// data are joined with &. dataFile is set if the body is a file's content.
	data, query []string
	dataFile    bool
	parts       []part
	user        *string
	get         bool
	// unsupported are options that change the request in ways that Errand cannot.
	unsupported []string
}

// part is a field of a multipart body.
type part struct {
	name, value, mediaType string
	file                   bool
}

func readOptions(arguments []string) (*command, error) {
	flags := pflag.NewFlagSet("curl", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for option := range strings.FieldsSeq(withValue) {
		name, letter, _ := strings.Cut(option, "/")
		flags.StringP(name, letter, "", "")
	}
	for option := range strings.FieldsSeq(withoutValue) {
		name, letter, _ := strings.Cut(option, "/")
		flags.BoolP(name, letter, false, "")
	}
	c := &command{}
	err := flags.ParseAll(arguments, func(flag *pflag.Flag, value string) error {
		c.take(flag.Name, value)
		return nil
	})
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return nil, locales.E("curl.unknown_option", "Name", unknown.GetSpecifiedName())
	} else if err != nil {
		return nil, locales.E("curl.incomplete")
	}
	c.addresses = append(c.addresses, flags.Args()...)
	return c, nil
}

func (c *command) take(option, value string) {
	switch option {
	case "request":
		c.method = strings.ToUpper(value)
	case "head":
		c.method = "HEAD"
	case "get":
		c.get = true
	case "url":
		c.addresses = append(c.addresses, value)
	case "user":
		c.user = &value
	case "header":
		name, content, _ := strings.Cut(value, ":")
		c.header(name, content)
	case "cookie", "user-agent", "referer":
		if option != "cookie" || strings.Contains(value, "=") { // or else it names a file
			c.header(option, value)
		}
	case "oauth2-bearer":
		c.header("Authorization", "Bearer "+value)
	case "json":
		c.header("Content-Type", "application/json")
		c.take("data", value)
	case "data", "data-ascii", "data-binary", "data-raw":
		if option != "data-raw" && strings.HasPrefix(value, "@") {
			c.dataFile = true
		} else {
			c.data = append(c.data, value)
		}
	case "data-urlencode":
		c.data = append(c.data, encoded(value))
	case "url-query":
		c.query = append(c.query, encoded(value))
	case "upload-file":
		if c.dataFile = true; c.method == "" {
			c.method = "PUT"
		}
	case "form", "form-string":
		c.parts = append(c.parts, readPart(value, option == "form"))
	case "cert", "key", "aws-sigv4", "digest", "ntlm", "negotiate", "unix-socket", "config", "insecure", "netrc":
		c.unsupported = append(c.unsupported, "--"+option)
	}
}

// header skips one without a value, which tells curl to leave it out.
func (c *command) header(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		c.headers = append(c.headers, [2]string{strings.TrimSpace(name), value})
	}
}

func encoded(pair string) string {
	name, value, found := strings.Cut(pair, "=")
	if !found {
		name, _, _ = strings.Cut(pair, "@")
	}
	return name + "=" + url.QueryEscape(value)
}

func readPart(text string, special bool) (p part) {
	if p.name, p.value, _ = strings.Cut(text, "="); !special {
		return p
	}
	p.value, p.mediaType, _ = strings.Cut(p.value, ";type=")
	p.mediaType, _, _ = strings.Cut(p.mediaType, ";")
	if p.file = strings.HasPrefix(p.value, "@"); p.file || strings.HasPrefix(p.value, "<") {
		p.value = ""
	} else if len(p.value) > 1 && p.value[0] == '"' && strings.HasSuffix(p.value, `"`) {
		p.value = strings.ReplaceAll(inner(p.value), `\"`, `"`)
	}
	return p
}
