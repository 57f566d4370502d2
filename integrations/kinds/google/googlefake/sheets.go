package googlefake

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const gridRows, gridColumns = 1000, 26

// Sheet is one of a spreadsheet. Its cells are strings, float64s, bools and Formulas.
type Sheet struct {
	Name string
	Rows [][]any
}

// Formula is a cell that is calculated.
type Formula struct {
	Text  string
	Value any
}

func rendered(cell any, how string) any {
	if formula, is := cell.(Formula); is && how == "FORMULA" {
		return formula.Text
	} else if is {
		cell = formula.Value
	}
	if cmp.Or(how, "FORMATTED_VALUE") == "FORMATTED_VALUE" {
		return fmt.Sprint(cell)
	}
	return cell
}

func workbook(sheets []*Sheet) []byte {
	book := excelize.NewFile()
	defer book.Close()
	for _, sheet := range sheets {
		_, _ = book.NewSheet(sheet.Name)
		for i, row := range sheet.Rows {
			for j, cell := range row {
				_ = book.SetCellValue(sheet.Name, cellName(j, i), rendered(cell, "UNFORMATTED_VALUE"))
			}
		}
	}
	_ = book.DeleteSheet("Sheet1")
	written, _ := book.WriteToBuffer()
	return written.Bytes()
}

func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1)
	return name
}

func getSpreadsheet(r *request) any {
	f := r.file(r.ids["spreadsheetId"])
	if f == nil {
		return NotFound
	}
	var sheets []Object
	for _, sheet := range f.Sheets {
		sheets = append(sheets, Object{"properties": Object{"title": sheet.Name, "gridProperties": Object{"rowCount": gridRows, "columnCount": gridColumns}}})
	}
	return Object{"spreadsheetId": f.ID, "properties": Object{"title": f.Name}, "sheets": sheets}
}

// area is a range, counted from 0 and with both its ends.
type area struct {
	*Sheet
	left, top, right, bottom int
}

func (a area) String() string {
	name := "'" + strings.ReplaceAll(a.Name, "'", "''") + "'!" + cellName(a.left, a.top)
	if a.left == a.right && a.top == a.bottom {
		return name
	}
	return name + ":" + cellName(a.right, a.bottom)
}

var a1 = regexp.MustCompile(`^(?:(?:'((?:[^']|'')+)'|(\w{4,}))(?:!|$))?(?:([A-Z]?)(\d*)(?:(:)([A-Z]?)(\d*))?)$`)

// in runs a handler on the range that a request names.
func (r *request) in(then func(area) any) any {
	f := r.file(r.ids["spreadsheetId"])
	if f == nil {
		return NotFound
	}
	match := a1.FindStringSubmatch(r.ids["range"])
	at := slices.IndexFunc(f.Sheets, func(s *Sheet) bool {
		return match != nil && cmp.Or(strings.ReplaceAll(match[1], "''", "'"), match[2], s.Name) == s.Name
	})
	if at < 0 {
		return invalid("Unable to parse range: " + r.ids["range"])
	}
	if match[5] == "" {
		match[6], match[7] = match[3], match[4]
	}
	top, _ := strconv.Atoi(cmp.Or(match[4], "1"))
	bottom, _ := strconv.Atoi(cmp.Or(match[7], strconv.Itoa(gridRows)))
	if top > gridRows {
		return invalid("Range (" + r.ids["range"] + ") exceeds grid limits.")
	}
	return then(area{f.Sheets[at], int(cmp.Or(match[3], "A")[0] - 'A'), top - 1, int(cmp.Or(match[6], "Z")[0] - 'A'), bottom - 1})
}

// getValues leaves out the empty ends of rows, and empty last rows.
func getValues(r *request) any {
	return r.in(func(a area) any {
		answer, rows := Object{"range": a.String(), "majorDimension": "ROWS"}, [][]any{}
		for _, row := range a.Rows[min(a.top, len(a.Rows)):min(a.bottom+1, len(a.Rows))] {
			cells, used := []any{}, 0
			for i, cell := range row[min(a.left, len(row)):min(a.right+1, len(row))] {
				if cells = append(cells, rendered(cell, r.get("valueRenderOption"))); cell != "" {
					used = i + 1
				}
			}
			if rows = append(rows, cells[:used]); used > 0 {
				answer["values"] = rows
			}
		}
		return answer
	})
}

func (r *request) put(a area) any {
	if r.get("valueInputOption") == "" {
		return invalid("'valueInputOption' is required but not specified")
	}
	rows, written := as[[]any](r.body["values"]), area{a.Sheet, a.left, a.top, a.left, a.top}
	for i, row := range rows {
		written.right, written.bottom = max(written.right, a.left+len(as[[]any](row))-1), a.top+i
	}
	if written.right > a.right || written.bottom > a.bottom {
		return invalid("Requested writing within range [" + a.String() + "], but tried writing beyond it")
	}
	for i, row := range rows {
		for j, cell := range as[[]any](row) {
			for len(a.Rows) <= a.top+i {
				a.Rows = append(a.Rows, nil)
			}
			for len(a.Rows[a.top+i]) <= a.left+j {
				a.Rows[a.top+i] = append(a.Rows[a.top+i], "")
			}
			if strings.HasPrefix(text(cell), "=") && r.get("valueInputOption") != "RAW" {
				cell = Formula{text(cell), "#NAME?"}
			}
			if cell != nil {
				a.Rows[a.top+i][a.left+j] = cell
			}
		}
	}
	return Object{"updatedRange": written.String()}
}

func updateValues(r *request) any { return r.in(r.put) }

func appendValues(r *request) any {
	return r.in(func(a area) any {
		a.top = len(a.Rows)
		answer := r.put(a)
		if updates, done := answer.(Object); done {
			return Object{"updates": updates}
		}
		return answer
	})
}
