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
	passwordInURL = regexp.MustCompile(`(://[^/@:]*:)([^/@]+)(@)`)
	marker        = regexp.MustCompile(`^\{[\w.-]+\}$`)
	tokenLike     = regexp.MustCompile(`^[\w=-]{32,}$`)
)

// embedded moves the secrets that were typed into an address or a command line to
// parameters, where they are sealed. In their place stays {name}.
type embedded struct {
	*models.Connection
	secrets map[string]string
}

// extractSecrets returns the given secrets together with those that it found.
func extractSecrets(c *models.Connection, given map[string]string) map[string]string {
	e := embedded{c, map[string]string{}}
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

func (e embedded) keep(name string, in models.Place, value string) string {
	parameter := models.Parameter{Name: name, In: in, Type: models.TextParameter, From: models.FromIntegration, Secret: true}
	if at := slices.IndexFunc(e.Parameters, func(p models.Parameter) bool { return p.Name == name }); at >= 0 {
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
			segments[at] = e.keep("secret"+strconv.Itoa(at-2), models.InAddress, segment)
		}
	}
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, escaped, _ := strings.Cut(pair, "=")
		value, err := url.QueryUnescape(escaped)
		if err == nil && value != "" && !marker.MatchString(value) && LooksSecret(name, value) {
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
	word, name := &e.Command[at], "secret"+strconv.Itoa(at)
	if parts := passwordInURL.FindStringSubmatchIndex(*word); parts != nil {
		if password := (*word)[parts[4]:parts[5]]; !marker.MatchString(password) {
			*word = (*word)[:parts[4]] + e.keep(name, models.InAddress, password) + (*word)[parts[5]:]
		}
		return
	}
	option, value, joined := strings.Cut(*word, "=")
	if !joined {
		if option, value = e.Command[at-1], *word; !strings.HasPrefix(option, "-") || strings.Contains(option, "=") || strings.HasPrefix(value, "-") {
			return
		}
	}
	if value != "" && !marker.MatchString(value) && endsAsCredential.MatchString(option) && LooksSecret(option, value) {
		*word = strings.TrimSuffix(*word, value) + e.keep(name, models.InAddress, value)
	}
}
