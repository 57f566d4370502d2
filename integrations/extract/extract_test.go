package extract

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func zipped(t *testing.T, namesAndParts ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for at := 0; at < len(namesAndParts); at += 2 {
		part, err := w.Create(namesAndParts[at])
		require.NoError(t, err)
		_, err = part.Write([]byte(namesAndParts[at+1]))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.String()
}

func workbook(t *testing.T, rows int, cells ...any) string {
	book := excelize.NewFile()
	for row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", row+2), &cells))
	}
	date, err := book.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Sheet1", "C2", "C2", date))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	return saved.String()
}

// aPDF has a page with text and one without. PDFium rebuilds the index that it lacks.
func aPDF(trailer string) string {
	return `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R 5 0 R]/Count 2>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 40>> stream
BT /F 12 Tf 20 100 Td (Invoice 42) Tj ET
endstream endobj
5 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]>> endobj
trailer <</Root 1 0 R` + trailer + `>>
%%EOF`
}

func TestFilesAreRead(t *testing.T) {
	for name, c := range map[string][2]string{
		"UTF-8 with a mark": {"\xef\xbb\xbfGrüße\r\n", "Grüße\n"},
		"UTF-16":            {"\xff\xfeG\x00\xfc\x00", "Gü"},
		"Windows-1252":      {"5 \x80 f\xfcr", "5 € für"},
		"PDF":               {aPDF(""), "[PDF page 1]\nInvoice 42\n[PDF page 2]\n(No text: see its picture.)\n"},
		"Excel":             {workbook(t, 1, "a,b", 1.5, time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)), "[sheet \"Sheet1\" as CSV; the first column is the row's number]\n2,\"a,b\",1.5,2026-02-01\n"},
		"Word": {
			zipped(t, "word/document.xml", `<d><p><r><t>Dear </t></r><del><r><t>old</t></r></del><r><t>Ana</t></r></p><tr><tc><p><t>a</t></p></tc><tc><p/></tc><tc><p><t>c</t></p></tc></tr></d>`),
			"[document]\nDear Ana\na\t\tc\n",
		},
		"PowerPoint": {
			zipped(t, "ppt/presentation.xml", `<p xmlns:r="r"><sldIdLst><sldId r:id="b"/><sldId r:id="a"/></sldIdLst></p>`,
				"ppt/_rels/presentation.xml.rels", `<R><Relationship Id="a" Target="slides/1.xml"/><Relationship Id="b" Target="/ppt/slides/2.xml"/></R>`,
				"ppt/slides/1.xml", `<p><t>End</t></p>`, "ppt/slides/2.xml", `<p><t>Start</t></p>`),
			"[slide 1]\nStart\n[slide 2]\nEnd\n",
		},
	} {
		content, err := Read(t.Context(), []byte(c[0]))
		require.NoError(t, err, name)
		assert.Equal(t, c[1], content.Text, name)
		assert.Equal(t, name == "PDF", len(content.Images) == 1, name)
	}
}

func TestFilesAreRefusedWithTheirReason(t *testing.T) {
	key := "<" + strings.Repeat("ab", 32) + ">"
	for name, c := range map[string]struct {
		data string
		want error
	}{
		"nothing":         {" \n", ErrEmpty},
		"a program":       {"\x7fELF\x02\x01\x00", ErrKind},
		"an archive":      {zipped(t, "a.txt", "a"), ErrKind},
		"old Office":      {compound + "rest", ErrOld},
		"a cut document":  {zipped(t, "word/document.xml", "<d/>")[:40], ErrBroken},
		"a cut picture":   {"\x89PNG\r\n\x1a\nrest", ErrBroken},
		"a broken PDF":    {"%PDF-1.4 rest", ErrBroken},
		"a locked PDF":    {aPDF("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O" + key + "/U" + key + ">>"), ErrLocked},
		"a zip bomb":      {zipped(t, "word/document.xml", strings.Repeat(" ", mostMarkup+1)), ErrTooMuch},
		"endless nesting": {zipped(t, "word/document.xml", strings.Repeat("<a>", 1000)), ErrTooMuch},
		"a huge sheet":    {workbook(t, 300, strings.Repeat("x", 30_000)), ErrTooMuch},
		"a huge picture":  {"GIF89a\xff\xff\xff\xff\x00\x00\x00", ErrTooMuch},
	} {
		_, err := Read(t.Context(), []byte(c.data))
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestALargePictureIsScaledDown(t *testing.T) {
	var wide bytes.Buffer
	require.NoError(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 2*longestSide, 200))))
	content, err := Read(t.Context(), wide.Bytes())
	require.NoError(t, err)
	size, _, err := image.DecodeConfig(bytes.NewReader(content.Images[0].Data))
	require.NoError(t, err)
	assert.Equal(t, [2]int{longestSide, 100}, [2]int{size.Width, size.Height})
}
