package models

import (
	"strings"

	"gorm.io/gorm"
)

// IDSet is some ids.
type IDSet map[ID]bool

// Shared counts the ids that are in both sets.
func (s IDSet) Shared(other IDSet) (count int) {
	for id := range s {
		if other[id] {
			count++
		}
	}
	return count
}

// IDs reads a column of ids. They come joined in one row, which is several times quicker for thousands.
func IDs(query *gorm.DB, column string) (IDSet, error) {
	var list string
	err := query.Select("COALESCE(" + joined(column) + ", '')").Row().Scan(&list)
	return split(list), err
}

// IDsBy is IDs for each value of another column.
func IDsBy(query *gorm.DB, key, column string) (map[ID]IDSet, error) {
	var rows []struct{ Owner, List string }
	err := query.Select(key + " AS owner, " + joined(column) + " AS list").Group(key).Scan(&rows).Error
	sets := make(map[ID]IDSet, len(rows))
	for _, row := range rows {
		sets[ID(row.Owner)] = split(row.List)
	}
	return sets, err
}

func joined(column string) string { return "STRING_AGG(" + column + ", ',')" }

func split(list string) IDSet {
	set := make(IDSet, strings.Count(list, ",")+1)
	for id := range strings.SplitSeq(list, ",") {
		set[ID(id)] = true
	}
	delete(set, "")
	return set
}
