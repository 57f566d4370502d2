package models

import (
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// PageSize is how many rows a list shows at once.
const PageSize = 50

// Paging picks a part of a list. Number counts from 0.
type Paging struct {
	Search string
	Number int
	// After, if set, takes the place of Number and of the list's usual order. The rows then come by a key
	// that does not change, from behind this one on, so that none is skipped or repeated while others come and go.
	After *string
}

// Page returns one page of a query's rows, and whether more follow. Their key is the id.
func Page[R any](query *gorm.DB, page Paging) (rows []*R, more bool, err error) {
	if page.After != nil {
		query = query.Where("id > ?", *page.After).Order(clause.OrderByColumn{Column: clause.Column{Name: "id"}, Reorder: true})
	}
	rows, err = List[R](query.Offset(page.Number * PageSize).Limit(PageSize + 1))
	return rows[:min(len(rows), PageSize)], len(rows) > PageSize, err
}

// OrderBy sorts by an expression that has arguments.
func OrderBy(expression clause.Expression) clause.OrderBy {
	return clause.OrderBy{Expression: expression}
}

var wildcards = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`, "\x00", "")

// Containing narrows a query to the rows in which a text expression holds each
// of some words. SQLite folds only ASCII, so a word is also tried with a capital.
func Containing(query *gorm.DB, expression, words string) *gorm.DB {
	const mostWords = 8
	all := strings.Fields(strings.ToLower(strings.ToValidUTF8(words, "")))
	for _, word := range all[:min(len(all), mostWords)] {
		like := "LOWER(" + expression + `) LIKE ? ESCAPE '\'`
		if letters := []rune(word); letters[0] > 127 {
			capital := strings.ToUpper(string(letters[:1])) + string(letters[1:])
			query = query.Where(like+" OR "+like, "%"+wildcards.Replace(word)+"%", "%"+wildcards.Replace(capital)+"%")
		} else {
			query = query.Where(like, "%"+wildcards.Replace(word)+"%")
		}
	}
	return query
}

// Counts runs a query that selects a key and a count.
func Counts(query *gorm.DB) (map[ID]int, error) {
	rows, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	counts := map[ID]int{}
	for rows.Next() {
		var key ID
		var count int
		if err := rows.Scan(&key, &count); err != nil {
			return nil, err
		}
		counts[key] = count
	}
	return counts, rows.Err()
}

// Cut is Page for a list that is at hand.
func Cut[T any](all []T, paging Paging) (some []T, more bool) {
	some = all[min(len(all), paging.Number*PageSize):]
	return some[:min(len(some), PageSize)], len(some) > PageSize
}

// CutBy is Cut for a list that has a key. Rows with the same key stay on one page.
func CutBy[T any](all []T, paging Paging, key func(T) string) (some []T, more bool) {
	if paging.After == nil {
		return Cut(all, paging)
	}
	some = slices.DeleteFunc(slices.Clone(all), func(row T) bool { return *paging.After != "" && key(row) <= *paging.After })
	slices.SortStableFunc(some, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	end := min(len(some), PageSize)
	for end < len(some) && key(some[end]) == key(some[end-1]) {
		end++
	}
	return some[:end], end < len(some)
}

// Contains is Containing for a text that is at hand.
func Contains(text, words string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}
