package peers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Chromium is a real browser that can reach only this machine.
type Chromium struct {
	t   testing.TB
	ctx context.Context
}

// StartChromium runs one, with no cookies, until the test ends.
func StartChromium(t testing.TB) *Chromium {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		Missing(t, "needs chromium on the PATH")
	}
	const patience = 2 * time.Minute // it only ends a test that would hang
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	c := &Chromium{t, ctx}
	c.do(chromedp.EmulateViewport(1200, 760))
	return c
}

func (c *Chromium) do(steps ...chromedp.Action[chromedp.Void]) {
	c.t.Helper()
	require.NoError(c.t, chromedp.Do(c.ctx, steps...))
}

// Open loads an address.
func (c *Chromium) Open(address string) { c.t.Helper(); c.do(chromedp.Navigate(address)) }

// Type fills in the input with a name.
func (c *Chromium) Type(name, text string) {
	c.t.Helper()
	c.do(chromedp.SendKeys(fmt.Sprintf("//*[@name=%q]", name), text))
}

// Press clicks the button with a label or value, and waits for the page that follows.
func (c *Chromium) Press(label string) {
	c.t.Helper()
	_, err := chromedp.RunResponse(c.ctx, chromedp.Click(fmt.Sprintf("//button[normalize-space()=%q or @value=%[1]q]", label)))
	require.NoError(c.t, err, "press %s", label)
}

// Await returns the page's text once it holds some words, also after a reload.
func (c *Chromium) Await(words string) string {
	c.t.Helper()
	for ticks := time.Tick(50 * time.Millisecond); ; <-ticks {
		text, _ := chromedp.Run(c.ctx, chromedp.Evaluate[string](fmt.Sprintf("document.body.innerText.includes(%q) ? document.body.innerText : ''", words))) // it fails during a reload
		if require.NoError(c.t, c.ctx.Err(), "waiting for %q", words); text != "" {
			return text
		}
	}
}

// Look checks that the page fits a phone. With ERRAND_SCREENSHOTS, it saves it there, wide and narrow.
func (c *Chromium) Look(name string) {
	c.t.Helper()
	for _, screen := range []struct {
		width  int64
		scheme string
	}{{390, "dark"}, {1200, "light"}} {
		c.do(chromedp.EmulateViewport(screen.width, 760))
		_, err := chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}})
		require.NoError(c.t, err)
		overflows, err := chromedp.Run(c.ctx, chromedp.Evaluate[bool]("document.documentElement.scrollWidth > innerWidth"))
		require.NoError(c.t, err)
		require.False(c.t, overflows, "%s scrolls sideways at %d px", name, screen.width)
		if folder := os.Getenv("ERRAND_SCREENSHOTS"); folder != "" {
			image, err := chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
			require.NoError(c.t, err)
			require.NoError(c.t, os.WriteFile(filepath.Join(folder, name+"-"+screen.scheme+".png"), image, 0o600))
		}
	}
}
