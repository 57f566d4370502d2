package accounts

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	secretMarker = regexp.MustCompile(`\{[\w.-]+\}`)
	// A package, an image, a file and a host are told by their punctuation, or by their option.
	namesPlace = regexp.MustCompile(`[/\\:@]|\.[A-Za-z]|\d\.\d+\.\d`)
	takesPlace = regexp.MustCompile(`(?i)^--.*(host|url|uri|server|endpoint|proxy|domain|-port|from|with|package|rm|yes)$`)
)

// sameProgram reports whether two addresses are command lines that run the same code against the same places.
func sameProgram(a, b string) bool {
	var one, other []string
	return json.Unmarshal([]byte(a), &one) == nil && json.Unmarshal([]byte(b), &other) == nil && slices.Equal(landmarks(one), landmarks(other))
}

// landmarks leaves out flags, secrets, and the plain values of long options. In doubt, a word stays.
func landmarks(command []string) (words []string) {
	option := ""
	for _, word := range command {
		value, next := secretMarker.ReplaceAllString(word, ""), ""
		if name, given, joined := strings.Cut(value, "="); strings.HasPrefix(word, "-") && joined {
			option, value = name, given
		} else if strings.HasPrefix(word, "-") && !namesPlace.MatchString(value) {
			next, value = word, ""
		}
		if value != "" && (!strings.HasPrefix(option, "--") || takesPlace.MatchString(option) || namesPlace.MatchString(value)) {
			words = append(words, value)
		}
		option = next
	}
	return words
}
