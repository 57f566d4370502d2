package harness

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// Browser keeps cookies, runs no script, and follows redirects only within Errand.
type Browser struct {
	office *Office
	client *http.Client
}

// Page is what a browser has loaded.
type Page struct {
	URL    string
	Status int
	Header http.Header
	// Text is what shows. Away is where a redirect leaves Errand.
	Text, Away string

	browser *Browser
	forms   []*html.Node
}

// NewBrowser returns one that has never been to Errand.
func (o *Office) NewBrowser() *Browser {
	jar, err := cookiejar.New(nil)
	require.NoError(o.t, err)
	return &Browser{o, &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != via[0].URL.Host {
			return http.ErrUseLastResponse
		}
		return nil
	}}}
}

// BrowserOf returns one that is signed in, and proved to be a person's.
func (o *Office) BrowserOf(email string) *Browser {
	b := o.NewBrowser()
	require.Contains(o.t, b.Open(strings.TrimSpace(o.Run("link", "--as", email))).Text, email)
	return b
}

// Open loads an address.
func (b *Browser) Open(address string) Page {
	b.office.t.Helper()
	return b.read(b.client.Get(address))
}

// Post sends a form as it is given, with a header's names and values.
func (b *Browser) Post(address string, form url.Values, header ...string) Page {
	b.office.t.Helper()
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(form.Encode()))
	require.NoError(b.office.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for at := 0; at < len(header); at += 2 {
		request.Header.Set(header[at], header[at+1])
	}
	return b.read(b.client.Do(request))
}

func (b *Browser) read(response *http.Response, err error) Page {
	b.office.t.Helper()
	require.NoError(b.office.t, err)
	defer response.Body.Close()
	root, err := html.Parse(response.Body)
	require.NoError(b.office.t, err)
	page := Page{URL: response.Request.URL.String(), Status: response.StatusCode, Header: response.Header, Text: textOf(root), Away: response.Header.Get("Location"), browser: b}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data == "form" {
			page.forms = append(page.forms, node)
		}
	}
	return page
}

func textOf(parent *html.Node) string {
	var words []string
	for node := range parent.Descendants() {
		if node.Type == html.TextNode {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// Form returns the address and the values that the first button with a label would send.
func (p Page) Form(label string) (string, url.Values) {
	t := p.browser.office.t
	t.Helper()
	for _, form := range p.forms {
		values, found := url.Values{}, false
		for node := range form.Descendants() {
			pressed := node.Data == "button" && textOf(node) == label
			if found = found || pressed; (pressed || node.Data == "input") && attribute(node, "name") != "" {
				values.Set(attribute(node, "name"), attribute(node, "value"))
			}
		}
		if found {
			base, _ := url.Parse(p.URL) // it was loaded
			target, err := base.Parse(attribute(form, "action"))
			require.NoError(t, err)
			return target.String(), values
		}
	}
	t.Fatalf("no button %q in: %s", label, p.Text)
	return "", nil
}

// Press sends a button's form, with inputs' names and values.
func (p Page) Press(label string, typed ...string) Page {
	p.browser.office.t.Helper()
	address, values := p.Form(label)
	for at := 0; at < len(typed); at += 2 {
		require.Contains(p.browser.office.t, values, typed[at])
		values.Set(typed[at], typed[at+1])
	}
	return p.browser.Post(address, values)
}
