package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// findings are what excelize tells only at the price of a whole sheet in memory.
type findings struct {
	hiddenRows, hiddenColumns map[int]bool
	// formulas holds those that were never calculated, by column and row.
	formulas map[[2]int]string
}

// survey reads a sheet's markup. In a book that asks to be calculated, a formula's 0 is only a placeholder.
func survey(ctx context.Context, markup []byte, uncalculated bool) (findings, error) {
	found := findings{map[int]bool{}, map[int]bool{}, map[[2]int]string{}}
	if !bytes.Contains(markup, []byte("hidden=")) && !bytes.Contains(markup, []byte("f>")) {
		return found, nil
	}
	var column, row int
	var inner, formula, value string
	var isText, hasText bool
	for decoder := xml.NewDecoder(bytes.NewReader(markup)); ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return found, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			number := func(name string) int { n, _ := strconv.Atoi(attribute(token, name)); return n }
			hidden := attribute(token, "hidden") == "1" || attribute(token, "hidden") == "true"
			switch inner = token.Name.Local; inner {
			case "col":
				for at, last := max(number("min"), 1), min(number("max"), excelize.MaxColumns); hidden && at <= last; at++ {
					found.hiddenColumns[at] = true
				}
			case "row":
				if column, row = 0, cmp.Or(number("r"), row+1); hidden {
					found.hiddenRows[row] = true
				}
			case "c":
				named, _, _ := excelize.CellNameToCoordinates(attribute(token, "r"))
				column, formula, value = cmp.Or(max(named, 0), column+1), "", ""
				isText, hasText = attribute(token, "t") == "str", false
			case "v":
				hasText = isText // a formula may well give an empty one
			case "f":
				formula = "="
			}
		case xml.CharData:
			switch inner {
			case "f":
				formula += string(token)
			case "v":
				value = string(token)
			}
		case xml.EndElement:
			if inner = ""; token.Name.Local == "c" && formula != "" && !hasText && (value == "" || value == "0" && uncalculated) {
				found.formulas[[2]int{column, row}] = formula + " (not calculated)"
			}
		}
	}
}
