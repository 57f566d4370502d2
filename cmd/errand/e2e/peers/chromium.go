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
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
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
	const patience = 8 * time.Minute // it only ends a test that would hang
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

// Replace types over what the input with a name holds.
func (c *Chromium) Replace(name, text string) {
	c.t.Helper()
	c.act(fmt.Sprintf("//*[@name=%q]", name), "(node.focus(), node.select())")
	c.Keys(kb.Backspace + text)
}

// Upload gives a file to the input with a name.
func (c *Chromium) Upload(name, path string) {
	c.t.Helper()
	c.do(chromedp.SetUploadFiles(fmt.Sprintf("//*[@name=%q]", name), []string{path}))
}

// Keys types wherever the focus is.
func (c *Chromium) Keys(text string) { c.t.Helper(); c.do(chromedp.KeyEvent(text)) }

// Windows counts those that show a page.
func (c *Chromium) Windows() (count int) {
	targets, err := chromedp.Targets(c.ctx)
	require.NoError(c.t, err)
	for _, info := range targets {
		if info.Type == "page" && info.URL != "about:blank" {
			count++
		}
	}
	return count
}

// Choose picks a value in the list with a label.
func (c *Chromium) Choose(label, value string) {
	c.t.Helper()
	c.act(fmt.Sprintf("//select[@id=//label[normalize-space()=%q]/@for]", label), fmt.Sprintf("(node.value = %q, node.dispatchEvent(new Event('change', {bubbles: true})))", value))
}

// act waits for the last visible node at a path, and runs a script on it.
func (c *Chromium) act(path, script string) {
	c.t.Helper()
	c.Until(fmt.Sprintf(`(() => {
		const found = document.evaluate(%q, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
		const node = Array.from({length: found.snapshotLength}, (_, at) => found.snapshotItem(at)).findLast((node) => node.checkVisibility());
		return document.readyState === "complete" && node ? (%s, "done") : "";
	})()`, path, script))
}

// Click clicks a button, a link or a box where it shows, as a hand would. It waits for no page.
func (c *Chromium) Click(label string) {
	c.t.Helper()
	c.do(c.click(label))
}

func (c *Chromium) click(label string) chromedp.Action[chromedp.Void] {
	c.t.Helper()
	path := fmt.Sprintf("//*[self::button or self::a or self::summary or self::label][normalize-space()=%q or @value=%[1]q or @aria-label=%[1]q or (self::label or self::summary) and contains(., %[1]q)]", label)
	c.act(path, "(document.querySelector('[data-target]')?.removeAttribute('data-target'), node.dataset.target = '')")
	return chromedp.Click("//*[@data-target]")
}

// Press is Click, and waits for the page that follows.
func (c *Chromium) Press(label string) {
	c.t.Helper()
	_, err := chromedp.RunResponse(c.ctx, c.click(label))
	require.NoError(c.t, err, "press %s", label)
}

// Popup returns the window that a click opens.
func (c *Chromium) Popup(label string) *Chromium {
	c.t.Helper()
	opened := chromedp.WaitNewTarget(c.ctx, func(info *target.Info) bool { return info.Type == "page" })
	c.Click(label)
	ctx, cancel := chromedp.NewContext(c.ctx, chromedp.WithTargetID(<-opened))
	c.t.Cleanup(cancel)
	return &Chromium{c.t, ctx}
}

// Until returns what a script gives, once that is not empty.
func (c *Chromium) Until(script string) string {
	c.t.Helper()
	const patience = time.Minute // it only ends a test that would hang
	for ticks, began := time.Tick(25*time.Millisecond), time.Now(); ; <-ticks {
		if text, _ := chromedp.Run(c.ctx, chromedp.Evaluate[string](script)); text != "" { // it fails during a reload
			return text
		}
		if c.ctx.Err() != nil || time.Since(began) > patience {
			shown, _ := chromedp.Run(c.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			c.t.Fatalf("waited in vain for %s on: %s", script, shown)
		}
	}
}

// Await returns the page's text once it holds some words, also after a reload.
func (c *Chromium) Await(words string) string {
	c.t.Helper()
	return c.Until(fmt.Sprintf("document.body.innerText.includes(%q) ? document.body.innerText : ''", words))
}

const seriousIssues = `axe.run({resultTypes: ["violations"]}).then(({violations}) => window.issues = JSON.stringify(violations
	.filter(({impact}) => impact === "serious" || impact === "critical").map(({id, nodes}) => [id, nodes[0].html, nodes[0].failureSummary]))), window.issues = ""`

// Look checks that the page fits a phone, and that axe-core finds no serious issue.
// With ERRAND_SCREENSHOTS, it saves the page there, wide and narrow.
func (c *Chromium) Look(name string) {
	c.t.Helper()
	axe := File(c.t, "axe-core/axe.min.js")
	c.Until(`document.readyState === "complete" ? "loaded" : ""`)
	c.Until(string(axe) + `;"loaded"`)
	for _, screen := range []struct {
		width  int64
		scheme string
	}{{390, "dark"}, {1200, "light"}} {
		c.do(chromedp.EmulateViewport(screen.width, 760))
		_, err := chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}})
		require.NoError(c.t, err)
		overflows, err := chromedp.Run(c.ctx, chromedp.Evaluate[bool]("document.documentElement.scrollWidth > innerWidth"))
		require.NoError(c.t, err)
		assert.False(c.t, overflows, "%s scrolls sideways at %d px", name, screen.width)
		c.Until(seriousIssues + `, "begun"`)
		assert.Equal(c.t, "[]", c.Until("window.issues"), "%s, %s", name, screen.scheme)
		c.Save(name + "-" + screen.scheme)
	}
}

// Save puts a picture of the page into ERRAND_SCREENSHOTS, if that is set.
func (c *Chromium) Save(name string) {
	c.t.Helper()
	if folder := os.Getenv("ERRAND_SCREENSHOTS"); folder != "" {
		image, err := chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
		require.NoError(c.t, err)
		require.NoError(c.t, os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600))
	}
}
