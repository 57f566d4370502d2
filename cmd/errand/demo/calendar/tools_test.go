package calendar

import (
	"encoding/json"
	"testing"
	"time"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (v *visit) connect(email string) *mcpclient.Client {
	calendar, err := mcpclient.NewStreamableHttpClient(v.endpoint, transport.WithHTTPBasicClient(v.Client(v.t.Context(), v.signIn(email))))
	require.NoError(v.t, err)
	v.t.Cleanup(func() { _ = calendar.Close() })
	require.NoError(v.t, calendar.Start(v.t.Context()))
	_, err = calendar.Initialize(v.t.Context(), mcp.InitializeRequest{})
	require.NoError(v.t, err)
	return calendar
}

func (v *visit) call(calendar *mcpclient.Client, tool, arguments string) (text string, failed bool) {
	result, err := calendar.CallTool(v.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}})
	require.NoError(v.t, err)
	return mcp.GetTextFromContent(result.Content[0]), result.IsError
}

func TestListingIsAReadAndCreatingAnAction(t *testing.T) {
	listed, err := newVisit(t).connect(ana).ListTools(t.Context(), mcp.ListToolsRequest{})
	require.NoError(t, err)
	reads := map[string]bool{}
	for _, tool := range listed.Tools {
		reads[tool.Name] = *tool.Annotations.ReadOnlyHint
	}
	assert.Equal(t, map[string]bool{"list_events": true, "create_event": false}, reads)
}

func TestEachUserHasACalendarOfTheirOwn(t *testing.T) {
	v := newVisit(t)
	anas, bens := v.connect(ana), v.connect(ben)
	v.call(anas, "create_event", `{"title":"Dentist","day":"tomorrow","time":"8:15"}`)

	events, _ := v.call(anas, "list_events", `{"day":"2030-04-01"}`)
	assert.JSONEq(t, `[
		{"title":"Dentist","day":"2030-04-01","time":"08:15","minutes":30},
		{"title":"One-to-one with Ben","day":"2030-04-01","time":"11:00","minutes":30}]`, events)
	events, _ = v.call(bens, "list_events", `{}`)
	assert.Contains(t, events, "Fabrikam")
	assert.NotContains(t, events, "Dentist")
	events, _ = v.call(bens, "list_events", `{"day":"2031-01-01"}`)
	assert.Equal(t, "[]", events)

	v.pass(10 * 24 * time.Hour)
	events, _ = v.call(v.connect(ana), "list_events", `{}`)
	assert.Contains(t, events, `"Support stand-up","day":"2030-04-10"`)
	assert.NotContains(t, events, "Dentist")
}

func TestABadEventSaysWhatIsWrong(t *testing.T) {
	v := newVisit(t)
	calendar := v.connect(ana)
	for arguments, want := range map[string]string{
		`{"title":" ","day":"today","time":"10:00"}`:              "title",
		`{"title":"A","day":"2030-02-30","time":"10:00"}`:         "2030-03-31",
		`{"title":"A","day":"today","time":"3pm"}`:                "14:30",
		`{"title":"A","day":"today","time":"10:00","minutes":-5}`: "minutes",
	} {
		text, failed := v.call(calendar, "create_event", arguments)
		assert.True(t, failed, arguments)
		assert.Contains(t, text, want)
	}
}
