package suite

import "cmp"

// Paging is among the arguments of each tool that lists.
type Paging struct {
	Limit int    `json:"limit,omitempty" min:"1" max:"50" jsonschema:"Default 25."`
	Page  string `json:"page,omitempty" jsonschema:"The last result's next_page, with the other arguments as they were. A short list that has one is not the end."`
}

// Size is how many entries a page may have.
func (p Paging) Size() int { return min(cmp.Or(max(p.Limit, 0), 25), 50) }

// Each maps a list to one that is never nil, and so is written as [] if it is empty.
func Each[T, R any](list []T, to func(T) R) []R {
	mapped := make([]R, len(list))
	for i, one := range list {
		mapped[i] = to(one)
	}
	return mapped
}
