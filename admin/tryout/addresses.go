package tryout

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/integrations/kind"
	"errand/integrations/rest"
)

// split returns the base address without its query, that query with its "?", and what the request added to the base.
func (b *Bench) split(requested string) (base, query, added string, ok bool) {
	base, query, hasQuery := strings.Cut(b.Source.Connection.URL, "?")
	if base = strings.TrimRight(base, "/"); hasQuery {
		query = "?" + query
	}
	requested, _, _ = strings.Cut(requested, "?")
	added, ok = strings.CutPrefix(requested, base)
	return base, query, added, ok && !b.Endpoint.HasOwnAddress()
}

// followed suggests a redirect's target: as the base address if the path is the same there, or else for this tool.
func (b *Bench) followed(requested string, status int, location string) []Fix {
	from, _ := url.Parse(requested) // it was sent
	to, err := from.Parse(location)
	if err != nil || location == "" || to.User != nil || to.Scheme != "https" && to.Scheme != "http" || strings.Contains(to.Path, kind.Masked) {
		return nil
	}
	signed := to.RawQuery != "" && to.RawQuery != from.RawQuery
	from.RawQuery, to.RawQuery, to.Fragment = "", "", ""
	target := to.String()
	base, query, added, underBase := b.split(requested)
	own, fixedQuery, hasQuery := strings.Cut(b.Endpoint.Path, "?")
	withPath := func(path string) []Fix {
		if hasQuery {
			path += "?" + fixedQuery
		}
		return []Fix{{Kind: SetPath, Value: path}}
	}
	moved := status != http.StatusFound && status != http.StatusSeeOther
	switch newBase, samePath := strings.CutSuffix(target, added); {
	case target == from.String()+"/":
		return withPath(own + "/")
	case target+"/" == from.String():
		return withPath(strings.TrimSuffix(own, "/"))
	case underBase && samePath && newBase != base && (moved || !signed):
		return []Fix{{Kind: SetBase, Value: newBase + query}}
	case moved && !signed && rest.PathPlaceholders(own) == nil && strings.HasPrefix(target, base+"/"):
		return withPath(strings.TrimPrefix(target, base))
	case moved && !signed && rest.PathPlaceholders(own) == nil:
		return withPath(target)
	case b.Tool.ReadOnly && !b.Endpoint.Download && !leadsToSignIn.MatchString(to.Path):
		return []Fix{{Kind: Download}}
	}
	return nil
}

var (
	leadsToSignIn = regexp.MustCompile(`(?i)log.?in|sign.?in|auth|sso`)
	namesBase     = regexp.MustCompile(`(?:/(?:api|rest|v\d+))+\b`)
	usualBases    = []string{"/api", "/v1", "/api/v1", "/v2", "/api/v2", "/api/v3", "/rest"}
)

// otherBases suggests the base addresses under which the path turns out to exist or, if none does, the document's own.
func (b *Bench) otherBases(ctx context.Context, requested, said string) (fixes []Fix) {
	base, query, added, ok := b.split(requested)
	parsed, err := url.Parse(base)
	if !ok || err != nil {
		return nil
	}
	c, origin := b.Source.Connection, parsed.Scheme+"://"+parsed.Host
	candidates := []string{base, origin + strings.TrimRight(c.BasePath, "/")}
	if inside, beside := strings.CutPrefix(strings.Split(c.Document, "?")[0], origin+"/"); beside {
		candidates = append(candidates, origin+strings.TrimRight(path.Dir("/"+inside), "/"))
	}
	for _, prefix := range slices.Concat(namesBase.FindAllString(said, 2), usualBases) {
		candidates = append(candidates, base+prefix, origin+prefix)
	}
	candidates = append(candidates, origin)
	var bases []string
	for _, candidate := range candidates {
		if !slices.Contains(bases, candidate) {
			bases = append(bases, candidate)
		}
	}
	statuses := b.look(ctx, bases, added)
	for i, status := range statuses {
		if status != statuses[0] && status != 0 && status != http.StatusNotFound && status/100 != 3 && status < http.StatusInternalServerError {
			fixes = append(fixes, Fix{Kind: SetBase, Value: bases[i] + query})
		}
	}
	// Where every address wants credentials, looking shows nothing.
	if documents := strings.TrimRight(c.BasePath, "/"); fixes == nil && documents != "" && !strings.HasSuffix(base, documents) {
		return []Fix{{Kind: SetBase, Value: origin + documents + query}}
	}
	return fixes
}

// look asks for a path under each base, with no credentials and nothing that could change anything. A web page counts as no answer.
func (b *Bench) look(ctx context.Context, bases []string, added string) []int {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	method, client, statuses := http.MethodOptions, b.parts.OAuthFor(b.Source.Integration).HTTP, make([]int, len(bases))
	if b.Tool.ReadOnly {
		method = http.MethodGet
	}
	var looks sync.WaitGroup
	for i, base := range bases {
		looks.Go(func() {
			request, err := http.NewRequestWithContext(ctx, method, base+added, nil)
			if err != nil {
				return
			}
			if response, err := client.Do(request); err == nil {
				if response.Body.Close(); response.StatusCode != http.StatusOK || method != http.MethodGet || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
					statuses[i] = response.StatusCode
				}
			}
		})
	}
	looks.Wait()
	return statuses
}
