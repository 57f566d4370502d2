package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"errand/locales"
)

// sheets writes each sheet as CSV, with values as Excel shows them. A line starts with its row's number.
func (d *document) sheets(ctx context.Context, data []byte) error {
	// With equal limits, nothing is unpacked to the disk. The date that follows the reader's country is made unambiguous.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: mostUnpacked, UnzipXMLSizeLimit: mostUnpacked, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return err
	}
	defer book.Close()
	keepDigits(book)
	names := book.GetSheetList()
	calculation, err1 := book.GetCalcProps()
	links, err2 := d.links("xl/workbook.xml")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if len(names) > mostPages {
		return ErrTooMuch
	}
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		if strings.HasSuffix(strings.ToLower(sheet.State), "hidden") {
			d.leaveOut("a hidden sheet")
			continue
		}
		at := slices.IndexFunc(links, func(l link) bool { return l.ID == sheet.ID })
		if at < 0 {
			return ErrBroken
		}
		part, _ := book.Pkg.Load(links[at].Target)
		markup, _ := part.([]byte)
		found, err := survey(ctx, markup, calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad)
		if err != nil {
			return err
		}
		rows, err := book.Rows(sheet.Name)
		if err != nil {
			return err
		}
		if err := cmp.Or(d.sheet(ctx, sheet.Name, rows, found), rows.Close()); errors.Is(err, excelize.ErrMaxRows) {
			return ErrTooMuch
		} else if err != nil {
			return err
		}
	}
	return nil
}

// keepDigits takes away the format General, which would round an id of twelve digits.
func keepDigits(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	general := map[int]bool{0: true}
	if custom := book.Styles.NumFmts; custom != nil {
		for _, format := range custom.NumFmt {
			general[format.NumFmtID] = strings.EqualFold(format.FormatCode, "General")
		}
	}
	for at, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil || general[*style.NumFmtID] {
			book.Styles.CellXfs.Xf[at].NumFmtID = new(-1)
		}
	}
}

func (d *document) leaveOut(what string) {
	fmt.Fprintf(&d.text, "[%s, not read]\n", what)
	d.caveat = locales.T("files.hidden_parts")
}

func (d *document) sheet(ctx context.Context, name string, rows *excelize.Rows, found findings) error {
	lines, heading := csv.NewWriter(&d.text), fmt.Sprintf("[sheet %q as CSV; the first column is the row's number]\n", name)
	hidden := 0
	for number := 1; rows.Next(); number++ {
		cells, err := rows.Columns()
		size := 0
		for at := range cells {
			cells[at] = cmp.Or(found.formulas[[2]int{at + 1, number}], cells[at])
			if cells[at] != "" && (found.hiddenRows[number] || found.hiddenColumns[at+1]) {
				cells[at], hidden = "", hidden+1
			}
			size += len(cells[at]) // one shared string can fill each cell of a row
		}
		if size > mostText {
			return ErrTooMuch
		}
		if err == nil && size > 0 {
			d.text.WriteString(heading)
			heading, err = "", lines.WriteAll([][]string{append([]string{strconv.Itoa(number)}, cells...)})
		}
		if err := cmp.Or(err, overfull(ctx, &d.text)); err != nil {
			return err
		}
	}
	if hidden > 0 {
		d.leaveOut(fmt.Sprintf("cells in hidden rows or columns: %d", hidden))
	}
	return rows.Error()
}
