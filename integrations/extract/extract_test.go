package extract

import (
	"archive/zip"
	"bytes"
	"errors"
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
		"PDF":               {aPDF(""), "[PDF page 1]\nInvoice 42\n[PDF page 2]\n(See its picture.)\n"},
		"Excel":             {workbook(t, 1, "a,b", 1.5, time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)), "[sheet \"Sheet1\" as CSV; the first column is the row's number]\n2,\"a,b\",1.5,2026-02-01\n"},
		"Word": {
			zipped(t, "word/document.xml", `<d><p><r><t>Dear </t></r><del><r><t>old</t></r></del><r><t>Ana</t></r></p><tr><tc><p><t>a</t></p></tc><tc><p/></tc><tc><p><t>c</t></p></tc></tr></d>`),
			"[document]\nDear Ana\na\t\tc\n",
		},
		"a cut UTF-8":   {"Grüße \xc3", "Grüße \uFFFD"},
		"a crashed log": {"up\n\x00\x00\x00again", "up\nagain"},
		"a word on PDF": {"It starts with %PDF-1.4", "It starts with %PDF-1.4"},
		"Word's formatting": {
			zipped(t, "word/_rels/document.xml.rels", `<R><Relationship Id="l" Target="https://example.com/a" TargetMode="External"/></R>`,
				"word/styles.xml", `<s><style styleId="gone"><rPr><vanish/></rPr></style></s>`,
				"word/document.xml", `<d><p><r><rPr><strike/></rPr><t>10</t></r><r><rPr><strike/></rPr><t>0</t></r><r><rPr><strike val="0"/></rPr><t>80</t></r>
				<r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><r><rPr><rStyle val="gone"/></rPr><t>hidden</t></r></p>
				<p><hyperlink id="l"><r><t>here</t></r></hyperlink><r><pic/></r></p>
				<tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>Total</t></r></p></tc><tc><p><r><t>50</t></r></p></tc></tr></d>`),
			"[document]\n~~100~~80^(2)\nhere <https://example.com/a>[picture, not read]\nTotal\t\t50\n",
		},
		"Word's lists": {
			zipped(t, "word/styles.xml", `<s><style styleId="clause"><pPr><numPr><numId val="1"/></numPr></pPr></style></s>`,
				"word/numbering.xml", `<n><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="3"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
				<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1.%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>
				<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num></n>`,
				"word/document.xml", `<d>`+strings.Repeat(`<p><pPr><pStyle val="clause"/></pPr><t>x</t></p><p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr><t>y</t></p>`, 2)+
					`<p><pPr><numPr><numId val="2"/></numPr></pPr><t>z</t></p></d>`),
			"[document]\nIII. x\n  III.a) y\nIV. x\n  IV.a) y\nI. z\n",
		},
		"PowerPoint": {
			zipped(t, "ppt/presentation.xml", `<p xmlns:r="r"><sldIdLst><sldId r:id="b"/><sldId r:id="a"/></sldIdLst></p>`,
				"ppt/_rels/presentation.xml.rels", `<R><Relationship Id="a" Target="slides/1.xml"/><Relationship Id="b" Target="/ppt/slides/2.xml"/></R>`,
				"ppt/slides/1.xml", `<s><p><t>End</t></p><chart/></s>`, "ppt/slides/2.xml", `<p><t>Start</t></p>`),
			"[slide 1]\nStart\n[slide 2]\nEnd\n[chart, not read]\n",
		},
	} {
		content, err := Read(t.Context(), []byte(c[0]))
		require.NoError(t, err, name)
		assert.Equal(t, c[1], content.Text, name)
		assert.Equal(t, name == "PDF", len(content.Images) == 1, name)
		assert.Equal(t, name == "Windows-1252" || name == "a cut UTF-8", !content.Caveat.IsZero(), name)
	}
}

func TestASheetKeepsItsDigitsAndFormulasAndHidesWhatIsHidden(t *testing.T) {
	const sheet = "Sheet1"
	book := excelize.NewFile()
	bold, err1 := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	_, err2 := book.NewSheet("Salaries")
	require.NoError(t, errors.Join(err1, err2,
		book.SetCellValue(sheet, "A2", "secret"), book.SetRowVisible(sheet, 2, false),
		book.SetSheetRow(sheet, "A3", &[]any{4006381333931, "secret"}), book.SetCellStyle(sheet, "A3", "A3", bold), book.SetColVisible(sheet, "B", false),
		book.SetCellFormula(sheet, "C3", "A3*2"), book.SetCellValue("Salaries", "A1", "secret"), book.SetSheetVisible("Salaries", false, true)))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	content, err := Read(t.Context(), saved.Bytes())
	require.NoError(t, err)
	_, rows, _ := strings.Cut(content.Text, "\n")
	assert.Equal(t, "3,4006381333931,,=A3*2 (not calculated)\n[cells in hidden rows or columns: 2, not read]\n[a hidden sheet, not read]\n", rows)
	assert.NotZero(t, content.Caveat)
}

func TestAPDFsFormsAndStampedScansAreSeen(t *testing.T) {
	for name, c := range map[string]struct {
		changes  []string
		text     string
		pictures int
	}{
		"a late header": {[]string{"%PDF", "\r\n%PDF"}, "Invoice 42\n[", 1},
		"a stamp":       {[]string{"Length 40", "Length 80", "Tj ET", "Tj ET BI /W 1 /H 1 /BPC 8 /CS /G ID x EI     "}, "Invoice 42\n(See", 2},
		"a form": {[]string{"/Catalog", "/Catalog/AcroForm<</Fields[6 0 R]>>", "/Contents", "/Annots[6 0 R]/Contents",
			"trailer", "6 0 obj <</Type/Annot/Subtype/Widget/FT/Tx/T(Name)/V(Ana)/Rect[0 0 90 20]>> endobj\ntrailer"}, `[form field "Name"] Ana`, 2},
	} {
		content, err := Read(t.Context(), []byte(strings.NewReplacer(c.changes...).Replace(aPDF(""))))
		require.NoError(t, err, name)
		assert.Contains(t, content.Text, c.text, name)
		assert.Len(t, content.Images, c.pictures, name)
	}
}

func TestALongScreenshotIsCutAndAnAnimationIsStilled(t *testing.T) {
	var long bytes.Buffer
	require.NoError(t, png.Encode(&long, image.NewGray(image.Rect(0, 0, 100, 3*longestSide))))
	const onePixel = "VP8L\x0e\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
	animation := "RIFF\x44\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02" + strings.Repeat("\x00", 9) + "ANMF\x26\x00\x00\x00" + strings.Repeat("\x00", 16) + onePixel
	for data, pictures := range map[string]int{long.String(): 3, animation: 1} {
		content, err := Read(t.Context(), []byte(data))
		require.NoError(t, err)
		assert.Len(t, content.Images, pictures)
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
