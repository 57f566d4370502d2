package catalog

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/tidwall/gjson"

	"errand/models"
)

var (
	// placeholder is what stands for a key in a read-me, or in a client that resolves variables.
	placeholder = regexp.MustCompile(`(?i)^$|\$\{|^\$[A-Z_]+$|<.*>|\{[\w -]+\}|your|xxx|\*\*\*|\.\.\.|…`)
	authScheme  = regexp.MustCompile(`^([A-Za-z-]+) +(.*)$|^(Bearer)$`)
	// hasArguments tells "npx -y server" from a path with a space in it.
	hasArguments = regexp.MustCompile(`^[^\s/\\]+\s`)
)

// member returns an object's value under a key, in any letter case.
func member(object gjson.Result, key string) (found gjson.Result) {
	for name, value := range object.ForEach {
		if strings.EqualFold(strings.TrimSpace(name.Str), key) {
			found = value
		}
	}
	return found
}

// textOf keeps a number's digits, as a port or an id is often written without quotes.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String || value.Type == gjson.Null {
		return strings.TrimSpace(value.Str)
	}
	return value.Raw
}

func textsByName(object gjson.Result) map[string]string {
	texts := map[string]string{}
	for name, value := range object.Map() {
		texts[strings.TrimSpace(name)] = textOf(value)
	}
	return texts
}

func readServer(title string, entry gjson.Result) (p Pasted, ok bool) {
	text := func(key string) string { return strings.TrimSpace(member(entry, key).Str) }
	p = Pasted{Values: map[string]string{}}
	c := &p.Connection
	c.Auth.Type, c.URL = models.NoAuth, cmp.Or(text("url"), text("serverUrl"), text("httpUrl"))
	command, env, headers := commandOf(text("command"), member(entry, "args")), textsByName(member(entry, "env")), textsByName(member(entry, "headers"))
	if address := bridged(command, env, headers); address != "" {
		c.URL = address
	}
	switch {
	case c.URL != "":
		p.add(headers, models.InHeader)
		if parsed, err := url.Parse(c.URL); err == nil {
			p.Title = parsed.Host
		}
	case command != nil:
		c.Command, p.Title = command, command[0][strings.LastIndexAny(command[0], `/\`)+1:] // its arguments may hold a key
		p.add(env, models.InEnv)
	default:
		return p, false
	}
	for name, value := range extractFor(models.FromAccount, c, nil) {
		if !placeholder.MatchString(value) {
			p.Values[name] = value
		}
	}
	p.Title = cmp.Or(strings.TrimSpace(title), p.Title, "MCP")
	return p, true
}

func commandOf(program string, arguments gjson.Result) []string {
	if program == "" {
		return nil
	}
	command := []string{program}
	// Cursor takes a whole line. In a Windows path, a backslash escapes nothing.
	parser := &shellwords.Parser{}
	if words, err := parser.Parse(strings.ReplaceAll(program, `\`, `\\`)); err == nil && parser.Position < 0 && len(words) > 0 && hasArguments.MatchString(program) {
		command = words
	}
	for _, argument := range arguments.Array() {
		command = append(command, textOf(argument))
	}
	return command
}

// bridged returns the address behind mcp-remote, a bridge for clients that cannot reach one, and adds its headers.
func bridged(command []string, env, headers map[string]string) (address string) {
	bridge := slices.IndexFunc(command, func(word string) bool { return word == "mcp-remote" || strings.HasPrefix(word, "mcp-remote@") })
	for at := bridge + 1; bridge >= 0 && at < len(command); at++ {
		if name, value, isHeader := strings.Cut(command[at], ":"); isHeader && command[at-1] == "--header" {
			headers[name] = variable.ReplaceAllStringFunc(strings.TrimSpace(value), func(reference string) string {
				return cmp.Or(env[strings.Trim(reference, "${}")], reference)
			})
		} else if address == "" && isWebAddress(command[at]) {
			address = command[at]
		}
	}
	return address
}

func (p *Pasted) add(values map[string]string, in models.Place) {
	c := &p.Connection
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value, header := values[name], http.CanonicalHeaderKey(name)
		parameter := models.Parameter{Name: name, In: in, Type: models.TextParameter, From: models.FromAccount, Secret: true}
		switch secret := LooksSecret(name, value); {
		case in == models.InHeader && slices.Contains(reservedHeaders, header):
			continue
		case in == models.InHeader && secret && c.Auth.Type == models.NoAuth:
			c.Auth = models.Auth{Type: models.TokenAuth, Header: name}
			if scheme := authScheme.FindStringSubmatch(value); scheme != nil {
				c.Auth.Prefix, value = scheme[1]+scheme[3], scheme[2]
			}
			if !placeholder.MatchString(value) {
				p.Key = value
			}
			continue
		case !secret:
			parameter.From, parameter.Secret, parameter.Value = models.FromIntegration, false, value
		case !placeholder.MatchString(value):
			p.Values[name] = value
		}
		c.Parameters = append(c.Parameters, parameter)
	}
}
