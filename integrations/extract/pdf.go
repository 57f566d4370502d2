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

// pdf gives each document a sandbox of its own.
func pdf(ctx context.Context, data []byte) (Content, error) {
	pool, err := borrowEngine()
	if err != nil {
		return Content{}, err
	}
	defer returnEngine()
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
	var content Content
	var text bytes.Buffer
	for index := range count.PageCount {
		words, err := readPage(sandbox, requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: index}}, &content)
		fmt.Fprintf(&text, "[PDF page %d]\n%s\n", index+1, words)
		if err := cmp.Or(err, overfull(ctx, &text)); err != nil {
			return Content{}, err
		}
	}
	content.Text = text.String()
	return content, nil
}

// readPage returns a page's text. One without any is a scan, and is added as a picture.
func readPage(sandbox pdfium.Pdfium, page requests.Page, content *Content) (string, error) {
	words, err := sandbox.GetPageText(&requests.GetPageText{Page: page})
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(words.Text) != "":
		return words.Text, nil
	case len(content.Images) == mostScans:
		content.Unseen++
		return "(No text, and not shown.)", nil
	}
	drawn, err := sandbox.RenderPageInPixels(&requests.RenderPageInPixels{Page: page, Width: longestSide, Height: longestSide})
	if err != nil {
		return "", err
	}
	defer drawn.Cleanup()
	scan, err := shrink(drawn.Result.RenderedImage)
	content.Images = append(content.Images, scan)
	return "(No text: see its picture.)", err
}
