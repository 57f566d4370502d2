package tryout

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/rest"
	"errand/models"
)

// suggest reads a failure for what would mend it, the likeliest first.
func (b *Bench) suggest(ctx context.Context, r Report, sent json.RawMessage) (fixes []Fix) {
	const most, longest = 4, 16 << 10
	said, header := r.Said, http.Header{}
	if r.Answer != nil {
		said, header = string(r.Answer.Body[:min(len(r.Answer.Body), longest)]), r.Answer.Header
	}
	switch status := r.status(); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		fixes = otherPlaces(b.auth(), b.Endpoint != nil, status, header.Get("WWW-Authenticate"), said)
	case r.Answer == nil:
	case status/100 == 3:
		fixes = b.followed(r.URL, status, header.Get("Location"))
	case status == http.StatusNotFound, status == http.StatusOK && isPage(r.Answer):
		fixes = b.otherBases(ctx, r.URL, said)
	case status == http.StatusUnsupportedMediaType:
		fixes = otherContentTypes(b.Endpoint.Body, header.Get("Accept-Post")+" "+header.Get("Accept-Patch")+" "+header.Get("Accept")+" "+said, true)
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		fixes = slices.Concat(otherContentTypes(b.Endpoint.Body, said, false), missingParameters(b.Endpoint, sent, said))
	}
	var distinct []Fix
	for _, f := range fixes {
		if !slices.Contains(distinct, f) && len(distinct) < most {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

func (b *Bench) auth() models.Auth {
	if b.Endpoint != nil && b.Endpoint.Auth != nil {
		return b.Endpoint.Auth.Stored()
	}
	return b.Source.Connection.Auth
}

var (
	namesHeader = regexp.MustCompile(`(?i)\b(x-[\w-]*(?:key|token|auth\w*)|[a-z]+-(?:[a-z]+-)*(?:key|token))\b`)
	namesQuery  = regexp.MustCompile(`(?i)\b(api_?key|access_token|app_?id)\b\W{1,3}(?:as a |in the )?(?:query|param)|(?:query|parameter|[?&])\W{0,3}(api_?key|access_token|app_?id|key|token)\b`)
	namesPrefix = regexp.MustCompile(`\b(Bearer)\b|Authorization:? *["'` + "`" + `]?(Token|Bot|ApiKey|Api-Key|SSWS|JWT)\b|["'` + "`" + `](Token|Bot|ApiKey|Api-Key|SSWS|JWT)["'` + "`" + ` ]+(?:prefix|scheme|<)`)
	scheme      = regexp.MustCompile(`^[A-Za-z][\w-]*`)
)

// otherPlaces suggests where else the key may go: where the service says, or else where most want it.
func otherPlaces(auth models.Auth, isREST bool, status int, challenge, said string) (fixes []Fix) {
	if !slices.Contains([]models.AuthType{models.NoAuth, models.TokenAuth, models.BasicAuth, models.LoginAuth}, auth.Type) {
		return nil
	}
	for _, match := range namesHeader.FindAllStringSubmatch(said+" "+challenge, -1) {
		fixes = append(fixes, Fix{KeyInHeader, match[1], ""})
	}
	for _, match := range namesQuery.FindAllStringSubmatch(said, -1) {
		if isREST {
			fixes = append(fixes, Fix{KeyInQuery, cmp.Or(match[1:]...), ""})
		}
	}
	for _, match := range namesPrefix.FindAllStringSubmatch(said, -1) {
		fixes = append(fixes, Fix{KeyInHeader, "Authorization", cmp.Or(match[1:]...)})
	}
	switch word := scheme.FindString(challenge); strings.ToLower(word) {
	case "", "digest", "negotiate", "ntlm":
	case "basic":
		fixes = append(fixes, Fix{Kind: UseBasic})
	default:
		fixes = append(fixes, Fix{KeyInHeader, "Authorization", word})
	}
	if fixes == nil && status == http.StatusUnauthorized && auth.Type != models.BasicAuth {
		fixes = []Fix{{KeyInHeader, "Authorization", "Bearer"}, {KeyInHeader, "X-API-Key", ""}, {KeyInHeader, "Authorization", "Token"}, {KeyInHeader, "Authorization", ""}}
	}
	now := models.Login{Header: auth.Header, Prefix: auth.Prefix, Query: auth.Query}
	if auth.Type == models.LoginAuth {
		if now = auth.Login; now.Header+now.Query == "" {
			now.Header, now.Prefix = "Authorization", cmp.Or(now.Prefix, "Bearer")
		}
	}
	return slices.DeleteFunc(fixes, func(f Fix) bool {
		return f.Kind == UseBasic && auth.TakesUsername() || f.Kind == KeyInQuery && f.Name == now.Query ||
			f.Kind == KeyInHeader && strings.EqualFold(f.Name, now.Header) && strings.EqualFold(f.Value, now.Prefix)
	})
}

var (
	mediaType    = regexp.MustCompile(`\b(?:application|multipart|text)/[\w.+-]*\w`)
	blamesFormat = regexp.MustCompile(`(?i)content.?type|media.?type`)
)

// otherContentTypes takes those that the service names and, if it is sure that one is wrong, the usual other one.
func otherContentTypes(body rest.Body, said string, sure bool) (fixes []Fix) {
	if !sure && !blamesFormat.MatchString(said) {
		return nil
	}
	named := slices.DeleteFunc(mediaType.FindAllString(strings.ToLower(said), -1), func(found string) bool { return found == body.MediaType() || found == "text/html" })
	if len(named) == 0 && sure {
		named = []string{"application/json", "application/x-www-form-urlencoded"}
	}
	for _, candidate := range named {
		// The arguments can only be written in an encoding that Errand knows, and a template only as JSON.
		after := withContentType(body, candidate)
		fits := after.Type == rest.RawBody || after.ContentType == "" || strings.HasSuffix(candidate, "json")
		if candidate != body.MediaType() && fits && (body.Template == "" || after.Type == rest.JSONBody) {
			fixes = append(fixes, Fix{Kind: SetContentType, Value: candidate})
		}
	}
	return fixes
}

const (
	quote     = `[\\'"` + "`" + `]*`
	quoted    = quote + `([A-Za-z_$][\w.\[\]-]*[\w\]]|[A-Za-z])` + quote
	placeWord = `(?:(query|header|body|form|request)\s+)?`
	noun      = `(?:param(?:eter)?|field|argument|property|header|key)s?`
)

// How frameworks say that something is missing. Each has a place, which may be empty, and a name.
var saysMissing = []*regexp.Regexp{
	regexp.MustCompile(`"type":\s*"missing",\s*"loc":\s*\["(\w+)",\s*"([^"]+)"\]`),
	regexp.MustCompile(`"loc":\s*\["(\w+)",\s*"([^"]+)"\],\s*"msg":\s*"[Ff]ield required`),
	regexp.MustCompile(`(?i)(?:missing|required)(?: required)?(?: the)?\s+` + placeWord + noun + `:?\s+` + quoted),
	regexp.MustCompile(`(?i)` + placeWord + `(?:` + noun + `\s+)?` + quoted + `\s+(?:(?:query )?` + noun + `\s+)?(?:is|are) (?:a )?(?:required|missing|mandatory)`),
	regexp.MustCompile(`(?i)()"([\w.-]+)":\s*\[?"(?:this field is required|is required|required|can't be blank|is missing)`),
}

func missingParameters(e *rest.Endpoint, sent json.RawMessage, said string) (fixes []Fix) {
	filler := strings.Fields("field parameter param argument property header key value it this body is are missing required")
	for _, pattern := range saysMissing {
		for _, match := range pattern.FindAllStringSubmatch(said, -1) {
			wire, in := match[2], rest.Place(strings.ToLower(match[1]))
			at := slices.IndexFunc(e.Parameters, func(p rest.Parameter) bool { return strings.EqualFold(p.WireName(), wire) })
			switch takesBody := e.Body.Type != "" && e.Body.Type != rest.RawBody; {
			case slices.Contains(filler, strings.ToLower(wire)), slices.ContainsFunc(fixes, func(f Fix) bool { return f.Name == wire }):
				continue
			case at >= 0 && (e.Parameters[at].Value != "" || gjson.GetBytes(sent, gjson.Escape(e.Parameters[at].Name)).Exists()):
				continue
			case at >= 0:
				in = e.Parameters[at].In
			case strings.Contains(strings.ToLower(match[0]), "header"):
				in = rest.InHeader
			case strings.Contains(strings.ToLower(match[0]), "query"), !takesBody && in != rest.InBody:
				in = rest.InQuery
			default:
				in = rest.InBody
			}
			fixes = append(fixes, Fix{Require, wire, string(in)})
		}
	}
	return fixes
}
