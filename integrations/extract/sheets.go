package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// sheets writes each sheet as CSV, with values as Excel shows them. A line starts with its row's number.
func (d *document) sheets(ctx context.Context, data []byte) error {
	// With equal limits, nothing is unpacked to the disk. The date that follows the reader's country is made unambiguous.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: mostUnpacked, UnzipXMLSizeLimit: mostUnpacked, ShortDatePattern: "yyyy-mm-dd"})
	if err != nil {
		return err
	}
	defer book.Close()
	for _, name := range book.GetSheetList() {
		rows, err := book.Rows(name)
		if err != nil {
			return err
		}
		if err := cmp.Or(d.sheet(ctx, name, rows), rows.Close()); errors.Is(err, excelize.ErrMaxRows) {
			return ErrTooMuch
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (d *document) sheet(ctx context.Context, name string, rows *excelize.Rows) error {
	lines, heading := csv.NewWriter(&d.text), fmt.Sprintf("[sheet %q as CSV; the first column is the row's number]\n", name)
	for number := 1; rows.Next(); number++ {
		cells, err := rows.Columns()
		size := 0
		for _, cell := range cells { // one shared string can fill each cell of a row
			size += len(cell)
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
	return rows.Error()
}
