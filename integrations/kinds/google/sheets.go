package google

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
	"errand/locales"
)

func sheetTools() []suite.Tool {
	return []suite.Tool{
		suite.Read(suite.About{
			Name: "sheets_read", Title: locales.T("google.tool.sheets_read"), Scopes: []string{readsFiles},
			Description: "Read cells of a spreadsheet in Google Sheets, as they are shown. Without a range: the names of its sheets, and the first 100 rows of the first.",
		}, readCells),
		suite.Action(suite.About{
			Name: "sheets_write", Title: locales.T("google.tool.sheets_write"), Scopes: []string{writesCells},
			Description: "Overwrite cells of a spreadsheet in Google Sheets. Values are stored as given: text never becomes a formula, number or date. Cells that hold formulas are not overwritten.",
		}, writeCells),
		suite.Action(suite.About{
			Name: "sheets_append", Title: locales.T("google.tool.sheets_append"), Scopes: []string{writesCells},
			Description: "Add rows below the table on a sheet in Google Sheets. Values are stored as given: text never becomes a formula, number or date.",
		}, appendRows),
	}
}

// grid holds rows of texts, numbers and truth values. Sheets leaves out the empty ends of rows, and empty last rows.
type grid [][]any

func (g grid) at(row, column int) any {
	if row < len(g) && column < len(g[row]) {
		return g[row][column]
	}
	return ""
}

// under returns a grid's values where another has any, so that writing them reverses writing the other.
func (g grid) under(written grid) grid {
	before := make(grid, len(written))
	for row := range written {
		before[row] = make([]any, len(written[row]))
		for column, value := range written[row] {
			if value != nil {
				before[row][column] = g.at(row, column)
			}
		}
	}
	return before
}

type valueRange struct {
	Range  string `json:"range,omitempty"`
	Values grid   `json:"values"`
}

func getValues(ctx context.Context, c *suite.Call, id, area, as string) (valueRange, error) {
	return suite.Get[valueRange](ctx, c, sheets.at(c, "/*/values/*", id, area), query("valueRenderOption", as))
}

func quoted(sheet string) string { return "'" + strings.ReplaceAll(sheet, "'", "''") + "'" }

type cellsWanted struct {
	ID    string `json:"id" jsonschema:"The spreadsheet's id or link."`
	Range string `json:"range,omitempty" jsonschema:"As Orders!A1:F200 or 'Q1 plan'!A:C, or a sheet's name."`
}

type sheetView struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

type cellsRead struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Sheets    []sheetView `json:"sheets,omitempty"`
	NextRange string      `json:"next_range,omitempty"`
	valueRange
}

type spreadsheet struct {
	Properties struct{ Title string }
	Sheets     []struct {
		Properties struct {
			Title          string
			Hidden         bool
			GridProperties struct{ RowCount int }
		}
	}
}

func readCells(ctx context.Context, c *suite.Call, wanted cellsWanted) (cellsRead, error) {
	id := fileID(wanted.ID)
	book, err := suite.Get[spreadsheet](ctx, c, sheets.at(c, "/*", id), query("fields", "properties(title),sheets(properties(title,hidden,gridProperties(rowCount)))"))
	read := cellsRead{ID: id, Name: book.Properties.Title, valueRange: valueRange{Values: grid{}}}
	for _, sheet := range book.Sheets {
		if about := sheet.Properties; wanted.Range == "" && !about.Hidden && about.GridProperties.RowCount > 0 { // a chart has no rows
			read.Sheets = append(read.Sheets, sheetView{about.Title, about.GridProperties.RowCount})
		}
	}
	if len(read.Sheets) > 0 {
		const shown = 100
		first := read.Sheets[0]
		if wanted.Range = fmt.Sprintf("%s!1:%d", quoted(first.Name), min(first.Rows, shown)); first.Rows > shown {
			read.NextRange = fmt.Sprintf("%s!%d:%d", quoted(first.Name), shown+1, first.Rows)
		}
	}
	if err != nil || wanted.Range == "" {
		return read, err
	}
	found, err := getValues(ctx, c, id, wanted.Range, "FORMATTED_VALUE")
	read.Range, read.Values = found.Range, append(read.Values, found.Values...)
	return read, err
}

type cellsToWrite struct {
	ID     string `json:"id" jsonschema:"The spreadsheet's id or link."`
	Range  string `json:"range" jsonschema:"The cells to write, as Orders!B2:D5, or Orders!B2 for one."`
	Values grid   `json:"values" min:"1" max:"1000" jsonschema:"Rows of texts, numbers and booleans. An empty text clears a cell, and null leaves it as it is."`
}

type cellsWritten struct {
	ID    string `json:"id"`
	Range string `json:"range"`
	// Before, written to Range, reverses the change.
	Before grid `json:"before"`
}

var a1 = regexp.MustCompile(`^(.+!)?([A-Za-z]{1,3}\d+)(?::([A-Za-z]{1,3}\d+))?$`)

// area returns the range that the values cover, and its first column and row. It must lie in the given one, which a card shows.
func (w cellsToWrite) area() (area string, left, top int, err error) {
	bad := locales.E("google.bad_range", "Value", kind.Excerpt(w.Range))
	match := a1.FindStringSubmatch(strings.TrimSpace(w.Range))
	if match == nil {
		return "", 0, 0, bad
	}
	width := 1
	for _, row := range w.Values {
		width = max(width, len(row))
	}
	left, top, _ = excelize.CellNameToCoordinates(match[2]) // if it is none, neither is the last
	last, err := excelize.CoordinatesToCellName(left+width-1, top+len(w.Values)-1)
	right, bottom, _ := excelize.CellNameToCoordinates(cmp.Or(match[3], match[2]))
	if err != nil || left < 1 || right < left+width-1 || bottom < top+len(w.Values)-1 {
		return "", 0, 0, bad
	}
	return match[1] + strings.ToUpper(match[2]) + ":" + last, left, top, nil
}

func writeCells(ctx context.Context, c *suite.Call, wanted cellsToWrite) (cellsWritten, error) {
	result := cellsWritten{ID: fileID(wanted.ID)}
	area, left, top, err := wanted.area()
	if err != nil {
		return result, err
	}
	values, err := getValues(ctx, c, result.ID, area, "UNFORMATTED_VALUE")
	if err != nil {
		return result, err
	}
	entered, err := getValues(ctx, c, result.ID, area, "FORMULA")
	if err != nil {
		return result, err
	}
	// No tool could put a formula back. A text that only looks like one is its own value.
	for row, cells := range entered.Values.under(wanted.Values) {
		for column, cell := range cells {
			if text, _ := cell.(string); strings.HasPrefix(text, "=") && values.Values.at(row, column) != text {
				name, _ := excelize.CoordinatesToCellName(left+column, top+row) // it lies in the area
				return result, locales.E("google.holds_formula", "Cell", name)
			}
		}
	}
	result.Range, result.Before = cmp.Or(values.Range, area), values.Values.under(wanted.Values)
	_, err = c.Send(ctx, suite.Request{
		Method: http.MethodPut, URL: sheets.at(c, "/*/values/*", result.ID, area), Query: query("valueInputOption", "RAW"), JSON: valueRange{Values: wanted.Values},
	})
	return result, err
}

type rowsToAdd struct {
	ID     string `json:"id" jsonschema:"The spreadsheet's id or link."`
	Sheet  string `json:"sheet" jsonschema:"The sheet's name."`
	Values grid   `json:"values" min:"1" max:"1000" jsonschema:"Rows of texts, numbers and booleans."`
}

func appendRows(ctx context.Context, c *suite.Call, wanted rowsToAdd) (cellsWritten, error) {
	id := fileID(wanted.ID)
	added, err := suite.Fetch[struct{ Updates struct{ UpdatedRange string } }](ctx, c, suite.Request{
		Method: http.MethodPost, URL: sheets.at(c, "/*/values/*:append", id, quoted(wanted.Sheet)),
		Query: query("valueInputOption", "RAW", "insertDataOption", "INSERT_ROWS"), JSON: valueRange{Values: wanted.Values},
	})
	return cellsWritten{ID: id, Range: added.Updates.UpdatedRange, Before: grid{}.under(wanted.Values)}, err
}
