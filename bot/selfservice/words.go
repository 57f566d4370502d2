package selfservice

import (
	"regexp"
	"slices"
	"strings"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

var filler = regexp.MustCompile(`(?i)^((me|to|with|my|the|mich|mit|mein|meinen) )+|,? (please|bitte)[.!?]*$|[.!?]+$`)

// source finds the integration whose name or title a text starts with.
func (v Visit) source(text string) (found *access.Source, rest string) {
	words, most := strings.Fields(filler.ReplaceAllString(text, "")), 0
	for _, source := range v.View.Seen() {
		for _, name := range [][]string{{source.Name}, strings.Fields(source.Title)} {
			if n := len(name); n <= len(words) && slices.EqualFunc(name, words[:n], strings.EqualFold) && (n > most || n == 1 && most == 1 && strings.EqualFold(source.Name, words[0])) {
				found, most = source, n
			}
		}
	}
	return found, strings.Join(words[most:], " ")
}

// accountAndStep cuts a text at its first word that is a step, so that a label may hold spaces.
func (v Visit) accountAndStep(text string) (name string, do step, rest string) {
	words := strings.Fields(filler.ReplaceAllString(text, ""))
	at := slices.IndexFunc(words, func(word string) bool { return steps[strings.ToLower(word)] != nil })
	if do = steps[""]; at > 0 {
		words, do, rest = words[:at], steps[strings.ToLower(words[at])], strings.Join(words[at+1:], " ")
	}
	name = strings.NewReplacer(`"`, "", "“", "", "”", "", "„", "", "`", "").Replace(strings.Join(words, " "))
	if source, more := v.source(name); source != nil && (more == "" || more == "account" || more == "konto") {
		name = source.Name
	}
	return name, do, rest
}

var keyLike = regexp.MustCompile(`^[\w.=+/~-]{12,}$`)

func holdsKey(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		word = strings.Trim(word, "`\"'“”")
		return keyLike.MatchString(word) && strings.ContainsAny(word, "0123456789") && strings.ToUpper(word) != strings.ToLower(word)
	})
}

var (
	mention     = regexp.MustCompile(`^<@(\w+)(\|.*)?>$`)
	termsAsSaid = strings.NewReplacer("read only", "reads", "read-only", "reads", "nur lesen", "reads", "pass on", "pass-on", "gruppe:", access.GroupPrefix, " = ", "=", ",", " ")
	joiners     = []string{"with", "to", "from", "and", "mit", "an", "und"}
)

// audiences reads the people that a text starts with.
func (v Visit) audiences(scope models.Scope, text string) (all []access.Audience, rest []string, err error) {
	for rest = strings.Fields(termsAsSaid.Replace(strings.ToLower(text))); len(rest) > 0; rest = rest[1:] {
		word := rest[0]
		if slices.Contains(joiners, word) {
			continue
		}
		if word == "alle" || word == "allen" {
			word = string(models.Everyone)
		}
		if len(all) > 0 && !strings.Contains(word, "@") && !strings.HasPrefix(word, access.GroupPrefix) {
			break
		}
		audience, err := v.audience(scope, word)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, audience)
	}
	if len(all) == 0 {
		return nil, nil, locales.E("desk.whom")
	}
	return all, rest, nil
}

func (v Visit) audience(scope models.Scope, word string) (access.Audience, error) {
	match := mention.FindStringSubmatch(word)
	if match == nil {
		return access.ParseAudience(scope, word)
	}
	id, err := people.Identify(scope, v.Thread.Surface, strings.ToUpper(match[1]))
	if err != nil {
		return access.Audience{}, err
	} else if id == "" {
		return access.Audience{}, locales.E("desk.unknown_mention")
	}
	found, err := access.Audiences(scope, []models.ID{id})
	return found[id], err
}

func (v Visit) terms(h accounts.Held, words []string) (terms models.Terms, err error) {
	last := "" // a word that is none of the keys belongs to the one before
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		switch key {
		case "reads", "lesen":
			terms.ReadsOnly, last = true, ""
		case "pass-on", "weitergeben":
			terms.PassOn, last = true, ""
		case "tools", "werkzeuge":
			last = "tools"
		case "until", "bis":
			last = "until"
		default:
			if value = word; last == "" {
				return terms, locales.E("desk.bad_term", "Word", word)
			}
		}
		if value != "" && last == "tools" {
			value, err = v.toolName(h, value)
			terms.Tools = append(terms.Tools, value)
		} else if value != "" && last == "until" {
			terms.EndsAt, err = access.ParseFutureEnd(value, v.View.Zone())
			last = ""
		}
		if err != nil {
			return terms, err
		}
	}
	if last == "until" || last == "tools" && terms.Tools == nil {
		return terms, locales.E("desk.bad_term", "Word", last)
	}
	return terms, nil
}

func (v Visit) toolName(h accounts.Held, typed string) (string, error) {
	if source := v.View.SourceByID(h.Of.ID); source != nil {
		for _, tool := range source.Tools {
			if strings.EqualFold(tool.Name, typed) || strings.EqualFold(tool.Handle, typed) {
				return tool.Name, nil
			}
		}
	}
	return "", locales.E("gate.unknown_tool", "Tool", typed)
}
