package harness

import (
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"errand/admin/ui"
)

type webChatter struct {
	*Browser
	// chat is the address of their one conversation.
	chat, notes string
}

// WebChatter signs somebody in to the web chat, in a browser that runs no script.
func (o *Office) WebChatter(email string) Chatter {
	return &webChatter{Browser: o.BrowserOf(email), chat: o.URL + "/chat"}
}

// note keeps what a page says about a refusal.
func (c *webChatter) note(page Page) Page {
	if page.Status >= 400 {
		c.notes += page.Text + "\n"
	}
	return page
}

func (c *webChatter) Write(text string) func() {
	address, values := c.Open(c.chat).Form("Send")
	values.Set("text", text)
	send := func() {
		if page := c.note(c.Post(address, values)); page.Status < 400 {
			c.chat, _, _ = strings.Cut(page.URL, "#")
		}
	}
	send()
	return send
}

func (c *webChatter) General() (string, func() []Line) { return "", nil }
func (c *webChatter) Mention(string) func() []Line     { return nil }
func (c *webChatter) Notes() string                    { return c.notes }
func (c *webChatter) Throttle()                        {}

// controls returns the buttons below a node, each as its form or its link, by their action.
func controls(root *html.Node) map[string]*html.Node {
	found := map[string]*html.Node{}
	for _, node := range elements(root, "form", "a") {
		action := valuesOf(node).Get("action")
		if link, err := url.Parse(attribute(node, "href")); err == nil && link.Path == "/form" {
			action = link.Query().Get("action")
		}
		if action != "" && found[action] == nil {
			found[action] = node
		}
	}
	return found
}

func (c *webChatter) lines(address, tag string) (lines []Line) {
	page := c.Open(address)
	for _, page.root = range elements(page.root, tag) {
		line := Line{ID: attribute(page.root, "id"), Text: textOf(page.root), web: page}
		for action := range controls(page.root) {
			line.Actions = append(line.Actions, action)
		}
		if !strings.HasPrefix(line.Text, "You:") {
			lines = append(lines, line)
		}
	}
	return lines
}

func (c *webChatter) Lines() []Line     { return c.lines(c.chat, "article") }
func (c *webChatter) Reminders() []Line { return c.lines(c.office.URL+"/waiting", "main") }

func (c *webChatter) AwaitDraft(words string) {
	for events := c.Stream(c.chat + "/events"); events.Scan(); {
		if _, draft, _ := strings.Cut(events.Text(), `"draft":`); strings.Contains(draft, words) {
			return
		}
	}
	c.office.t.Fatalf("waited in vain for a draft with %q", words)
}

func (c *webChatter) Press(line Line, action string) { c.Follow(line, action) }

func (c *webChatter) Follow(line Line, action string) Page {
	control := controls(line.web.root)[action]
	require.NotNil(c.office.t, control, "no %s in: %s", action, line.Text)
	if control.Data == "a" {
		return c.note(c.Open(line.web.resolve(attribute(control, "href"))))
	}
	values := valuesOf(control)
	values.Set(ui.TokenField, c.Token())
	return c.note(c.Post(line.web.resolve(attribute(control, "action")), values))
}

func (c *webChatter) Fill(line Line, action string, values map[string]string) {
	var typed []string
	for name, value := range values {
		typed = append(typed, name, value)
	}
	c.note(c.Follow(line, action).Press("Save", typed...))
}
