package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const mostPages, mostScans = 2000, 8

// engine is PDFium, compiled on first use and dropped when idle, as it takes much memory.
var engine struct {
	sync.Mutex
	pool  pdfium.Pool
	users int
	idle  *time.Timer
}

func borrowEngine() (pool pdfium.Pool, err error) {
	const memoryPages = 512 << 20 >> 16
	engine.Lock()
	defer engine.Unlock()
	if engine.pool == nil {
		pool, err := webassembly.Init(webassembly.Config{
			Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
			MaxTotal: cap(readers), Stdout: io.Discard, Stderr: io.Discard,
			FSConfig: wazero.NewFSConfig(), // by default, it would see the whole disk
			RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
				WithMemoryLimitPages(memoryPages).WithCloseOnContextDone(true),
		})
		if err != nil {
			return nil, err
		}
		engine.pool = pool
	}
	engine.users++
	return engine.pool, nil
}

func returnEngine() {
	const linger = 15 * time.Minute
	engine.Lock()
	defer engine.Unlock()
	if engine.users--; engine.idle != nil {
		engine.idle.Stop()
	}
	engine.idle = time.AfterFunc(linger, func() {
		engine.Lock()
		defer engine.Unlock()
		if engine.users == 0 && engine.pool != nil {
			_ = engine.pool.Close() // it holds nothing but memory
			engine.pool = nil
		}
	})
}

// readPDF starts the engine first, as that takes long on a busy machine and is not the document's fault.
func readPDF(ctx context.Context, data []byte) (Content, error) {
	pool, err := borrowEngine()
	if err != nil {
		return Content{}, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	defer returnEngine()
	return within(ctx, data, func(ctx context.Context, data []byte) (Content, error) { return pdf(ctx, pool, data) })
}

// pdf gives each document a sandbox of its own.
func pdf(ctx context.Context, pool pdfium.Pool, data []byte) (Content, error) {
	sandbox, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Content{}, err
	}
	spare := context.AfterFunc(ctx, func() { _ = sandbox.Kill() })
	defer func() {
		if spare() {
			_ = sandbox.Close()
		}
	}()
	opened, err := sandbox.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return Content{}, ErrLocked
	} else if err != nil {
		return Content{}, err
	}
	count, err := sandbox.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return Content{}, err
	}
	if count.PageCount > mostPages {
		return Content{}, ErrTooMuch
	}
	form, err := sandbox.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: opened.Document})
	if err != nil {
		return Content{}, err
	}
	var content Content
	var text bytes.Buffer
	for index := range count.PageCount {
		words, err := readPage(sandbox, requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: index}}, form.FormType != enums.FPDF_FORMTYPE_NONE, &content)
		fmt.Fprintf(&text, "[PDF page %d]\n%s\n", index+1, words)
		if err := cmp.Or(err, overfull(ctx, &text)); err != nil {
			return Content{}, err
		}
	}
	content.Text = text.String()
	return content, nil
}

// hasLatePDFHeader tells a PDF with something before its header from a text that speaks of one.
func hasLatePDFHeader(data []byte) bool {
	const reach = 1024
	return bytes.Contains(data[:min(len(data), reach)], []byte("%PDF-")) && bytes.HasSuffix(bytes.TrimRight(data, "\x00\r\n\t "), []byte("%%EOF"))
}

// readPage returns a page's text. A scan is added as a picture, and so is a form, whose fields' names may say nothing.
func readPage(sandbox pdfium.Pdfium, page requests.Page, hasForm bool, content *Content) (string, error) {
	const longestStamp = 200
	read, err := sandbox.GetPageText(&requests.GetPageText{Page: page})
	if err != nil {
		return "", err
	}
	words, fields := strings.TrimSpace(read.Text), ""
	scanned := words == ""
	if !scanned && len(words) <= longestStamp {
		scanned, err = holdsPicture(sandbox, page)
	}
	if hasForm && err == nil {
		fields, err = filledFields(sandbox, page)
	}
	switch words += fields; {
	case err != nil, !scanned && (fields == "" || len(content.Images) == mostScans):
		return words, err
	case len(content.Images) == mostScans:
		content.Unseen++
		return strings.TrimSpace(words + "\n(Its picture is not shown.)"), nil
	}
	drawn, err := sandbox.RenderPageInPixels(&requests.RenderPageInPixels{Page: page, Width: longestSide, Height: longestSide, RenderForm: hasForm, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT})
	if err != nil {
		return "", err
	}
	defer drawn.Cleanup()
	scan, err := shrink(drawn.Result.RenderedImage)
	content.Images = append(content.Images, scan)
	return strings.TrimSpace(words + "\n(See its picture.)"), err
}

// holdsPicture also counts a group of objects, and a drawing of very many.
func holdsPicture(sandbox pdfium.Pdfium, page requests.Page) (bool, error) {
	const many = 250
	objects, err := sandbox.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || objects.Count > many {
		return true, err
	}
	for index := range objects.Count {
		object, err := sandbox.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
		if err != nil {
			return false, err
		}
		is, err := sandbox.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || is.Type == enums.FPDF_PAGEOBJ_IMAGE || is.Type == enums.FPDF_PAGEOBJ_FORM {
			return true, err
		}
	}
	return false, nil
}

func filledFields(sandbox pdfium.Pdfium, page requests.Page) (string, error) {
	// Opening the form takes a pass over all its fields.
	if notes, err := sandbox.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page}); err != nil || notes.Count == 0 {
		return "", err
	}
	form, err := sandbox.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, field := range form.Fields {
		value := strings.Join(field.Values, ", ")
		switch {
		case field.IsChecked != nil && !*field.IsChecked:
		case field.Value != nil:
			value = cmp.Or(value, *field.Value)
		case field.IsChecked != nil:
			value = "checked"
		}
		if value != "" && lines.Len() <= mostText {
			fmt.Fprintf(&lines, "\n[form field %q] %s", cmp.Or(field.ToolTip, field.Name), value)
		}
	}
	return lines.String(), nil
}
