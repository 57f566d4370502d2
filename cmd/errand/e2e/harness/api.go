package harness

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Client calls the REST API with a token.
type Client struct {
	Token  string
	office *Office
}

// Answer is a response of the API.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// ClientOf returns one with a new token, made with some flags.
func (o *Office) ClientOf(email string, flags ...string) Client {
	return o.Client(strings.TrimSpace(o.Run(append([]string{"token", "--as", email}, flags...)...)))
}

// Client returns one with a given token.
func (o *Office) Client(token string) Client { return Client{token, o} }

// Send makes a request such as "POST /people", with at most one JSON body, and returns the response unread.
func (c Client) Send(route string, body ...string) *http.Response {
	t := c.office.t
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, c.office.URL+"/api/v1"+path, bytes.NewReader([]byte(cmp.Or(body...))))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	return response
}

// Do is Send, and reads the response.
func (c Client) Do(route string, body ...string) Answer {
	c.office.t.Helper()
	response := c.Send(route, body...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c.office.t, err)
	return Answer{response.StatusCode, response.Header, string(text)}
}

// Must is Do for a request that must succeed.
func (c Client) Must(route string, body ...string) Answer {
	c.office.t.Helper()
	answer := c.Do(route, body...)
	require.Less(c.office.t, answer.Status, http.StatusMultipleChoices, "%s: %s", route, answer.Body)
	return answer
}

// Get returns the text at a gjson path.
func (a Answer) Get(path string) string { return gjson.Get(a.Body, path).String() }
