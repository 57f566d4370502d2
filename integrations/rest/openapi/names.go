package openapi

import (
	"regexp"
	"strings"

	"errand/integrations/rest"
)

var (
	// A hash or a number, as some generators make up, tells a model nothing.
	meaningless = regexp.MustCompile(`^(?:[0-9a-fA-F-]{16,}|[^a-zA-Z]*)$`)
	notWord     = regexp.MustCompile(`\W`)
	usingMethod = regexp.MustCompile(`Using(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)(?:_\d+)?$`)
)

// names gives each operation its own. Operations that would share a name all take their next
// choice, so that a name does not depend on their order in the document.
func names(entries []entry) []string {
	chosen := make([]string, len(entries))
	for _, choice := range []func(entry) string{plainID, fullID, shortPath, fullPath} {
		uses := map[string]int{}
		for _, name := range chosen {
			uses[name]++
		}
		wanted := make([]string, len(entries))
		for i, e := range entries {
			if chosen[i] == "" {
				wanted[i] = shorten(choice(e))
				uses[wanted[i]]++
			}
		}
		for i, name := range wanted {
			if name != "" && uses[name] == 1 {
				chosen[i] = name
			}
		}
	}
	taken := rest.Names{}
	for _, name := range chosen {
		taken[name] = 1
	}
	for i, e := range entries {
		if chosen[i] == "" {
			chosen[i] = taken.Take(shorten(fullPath(e)))
		}
	}
	return chosen
}

func (e entry) id() string { return clip(e.op.get("operationId").text(), 500) }

// plainID is without what FastAPI and Springfox append.
func plainID(e entry) string {
	id := strings.TrimSuffix(e.id(), notWord.ReplaceAllString(e.path, "_")+"_"+strings.ToLower(e.method))
	return fromID(e, usingMethod.ReplaceAllString(id, ""))
}

func fullID(e entry) string { return fromID(e, e.id()) }

func fromID(e entry, id string) string {
	if meaningless.MatchString(id) {
		return ""
	}
	name := rest.SnakeCase(id)
	if name != "" && name[0] <= '9' {
		return strings.ToLower(e.method) + "_" + name
	}
	return name
}

func shortPath(e entry) string { return rest.NameFor(e.method, clip(e.path, 500)) }

func fullPath(e entry) string {
	return rest.SnakeCase(e.method + " " + strings.ReplaceAll(clip(e.path, 500), "{", " by "))
}

// shorten drops words from the middle, as the verb leads and the end tells operations apart.
func shorten(name string) string {
	const kept = 2
	words := strings.Split(name, "_")
	for len(name) > rest.MaxName && len(words) > kept+1 {
		words = append(words[:kept], words[kept+1:]...)
		name = strings.Join(words, "_")
	}
	return name[:min(len(name), rest.MaxName)]
}
