package http

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"errand/integrations/kind"
)

// masked hides the credentials by their place, which also covers those too short to be found by their text.
func (r request) masked() request {
	r.header, r.query = r.header.Clone(), slices.Clone(r.query)
	for _, name := range r.secret {
		if value := r.header.Get(name); value != "" {
			prefix, _, hasPrefix := strings.Cut(value, " ")
			if !hasPrefix || !slices.Contains(r.prefixes, prefix) {
				prefix = ""
			}
			r.header.Set(name, kind.Prefixed(prefix, kind.Masked))
		}
		for i, pair := range r.query {
			if nameIn(pair) == name {
				r.query[i] = escape(name) + "=" + kind.Masked
			}
		}
	}
	return r
}

// curl writes the request as a command.
func (r request) curl() string {
	lines := [][]string{{"curl", "-X", r.method, r.url()}}
	if r.method == http.MethodHead {
		lines[0] = []string{"curl", "--head", r.url()}
	}
	if strings.ContainsAny(r.url(), "[]") {
		lines[0] = append(lines[0], "--globoff")
	}
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		if value := r.header.Get(name); name != "User-Agent" && !strings.Contains(value, "boundary=") {
			lines = append(lines, []string{"-H", name + ": " + value})
		}
	}
	if lines = slices.AppendSeq(lines, slices.Chunk(r.parts, 2)); r.parts == nil && len(r.body) > 0 {
		lines = append(lines, []string{"--data-raw", string(r.body)})
	}
	written := make([]string, len(lines))
	for i, line := range lines {
		written[i] = kind.CommandLine(line)
	}
	return strings.Join(written, " \\\n  ")
}
