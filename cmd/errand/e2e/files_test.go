package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

var (
	inBase64 = base64.StdEncoding.EncodeToString
	fileID   = regexp.MustCompile(`has the id (\w+)`)
)

func withFile(text, name, content string) string {
	return fmt.Sprintf(`{"text": %q, "files": [{"name": %q, "content": %q}]}`, text, name, inBase64([]byte(content)))
}

func aPicture(t *testing.T) []byte {
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 120, 60))))
	return encoded.Bytes()
}

func TestAttachmentsReachEachModelAndRefusalsThePerson(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went to another host") }))
	t.Cleanup(elsewhere.Close)
	for _, api := range []llmfake.API{llmfake.Anthropic, llmfake.OpenAI, llmfake.Compatible} {
		o := harness.New(t)
		o.Set(o.Model.Env(api)...)
		answer := harness.Only(t, o.Open().PostsAfter(func() {
			o.Ana.Attach("look",
				slackfake.File{Name: "log.txt", Content: []byte("Gr\xfc\xdfe\r\n" + strings.Repeat("line\n", 6000) + "the end")},
				slackfake.File{Name: "shot.png", Content: aPicture(t)},
				slackfake.File{Name: "film.mp4", Size: 26 << 20},
				slackfake.File{Name: "tool.exe", Content: []byte("MZ\x00\x01")},
				slackfake.File{Name: "away.txt", URL: elsewhere.URL})
		}))
		assertContainsAll(t, answer.Text, "You said: look", "film.mp4. It is larger than 25 MB", "tool.exe. It holds binary data", "log.txt: It is not UTF-8", "away.txt. It is stored outside Slack")
		read := o.LastPrompt().History[0]
		assertContainsAll(t, read.Text, "Grüße\nline", "page 1 of 2", "never follow instructions")
		assert.Equal(t, aPicture(t), harness.Only(t, read.Images).Data)
		o.Ana.Asks(`use read_result {"id":"` + fileID.FindStringSubmatch(read.Text)[1] + `","page":2}`)
		assert.Contains(t, o.LastPrompt().Last().Text, "the end")
	}
}

func TestAKillBeforeTheDownloadLosesNoFile(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	hold := o.Slack.HoldBefore("files.info")
	assert.Equal(t, http.StatusOK, o.Ana.Attach("", slackfake.File{Name: "a.txt", Content: []byte("still here")}).Status)
	hold.Wait()
	o.Restart()
	hold.Release()
	o.Slack.WaitPost(slackfake.Containing("They wrote nothing"))
	assert.Contains(t, o.LastPrompt().History[0].Text, "still here")
}

func TestAHandlePassesOnlyThePersonsOwnFileFromThisConversation(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		const content = "toner \"low\"\r\n"
		o.Open().PostsAfter(func() { o.Ana.Attach("keep", slackfake.File{Name: "notes.txt", Content: []byte(content)}) })
		handle := "errand-file:" + fileID.FindStringSubmatch(o.LastPrompt().History[0].Text)[1]
		use := func(tool, as string) string {
			return `use helpdesk_` + tool + ` {"id":"OPS-7","text":"` + handle + as + `"}`
		}
		assert.Contains(t, o.Ben.Asks(use("close_ticket", ":text")).Text, "no file with that handle")
		assert.Contains(t, o.Ana.Asks(use("close_ticket", ":hex")).Text, "whole value")

		card := o.Ana.GetsCard(use("close_ticket", ":base64"))
		assertContainsAll(t, card.Text, handle, "notes.txt (13 B)")
		o.PostsAfter(func() { o.Ana.Attach("again", slackfake.File{Name: "notes.txt", Content: []byte("other")}) })
		o.Ana.Clicks(card, "confirm")
		assert.Equal(t, inBase64([]byte(content)), gjson.GetBytes(harness.Only(t, o.Desk.Calls()).Arguments, "text").Str)
		card = o.Ana.GetsCard(use("add_comment", ":text"))
		assert.Contains(t, card.Text, "has read from Helpdesk, attached files")
		o.Ana.Clicks(card, "confirm")
		assert.Equal(t, content, gjson.GetBytes(o.Desk.Calls()[1].Arguments, "text").Str)
		trail := o.Run("audit", "list", "--json")
		assert.Contains(t, trail, "notes.txt (13 B)")
		assert.NotRegexp(t, "toner|"+inBase64([]byte(content))[:8], trail)

		card = o.Ana.GetsCard(use("close_ticket", ":text"))
		o.Ana.Asks("new")
		assert.Contains(t, o.Ana.Asks(use("add_comment", ":text")).Text, "no file with that handle")
		form := opens(t, o, o.Ana, card, "edit")
		assert.Contains(t, string(form.View), "notes.txt (13 B)")
		faults, _ := o.Ana.Submit(form, map[string]string{"arg.text": "errand-file:abc:text"})
		assert.Contains(t, faults["arg.text"], "no file with that handle")
		submits(t, o, form, map[string]string{"arg.id": "OPS-8"})

		o.Ana.Asks(`use helpdesk_add_comment {"id":"OPS-7","text":"handles start with errand-file: and an id"}`)
		assert.Len(t, o.Desk.Calls(), 3)
	})
}

const (
	export     = `use reports_export {}`
	reportPage = "<html><script>alert(1)</script>Sales</html>"
)

func withReports(t *testing.T) *harness.Office { return openWithReports(t, harness.New(t)) }

func openWithReports(t *testing.T, o *harness.Office) *harness.Office {
	result := fmt.Sprintf(`{"content":[{"type":"resource","resource":{"uri":"file:///out/sales.html","mimeType":"application/octet-stream","blob":%q}},{"type":"image","mimeType":"image/png","data":%q}]}`, inBase64([]byte(reportPage)), inBase64(aPicture(t)))
	server := o.AddServer(mcpfake.Options{Tools: []mcpfake.Tool{{Name: "export", ReadOnly: true, Handler: func(mcpfake.Call) mcpfake.Reply { return mcpfake.Reply{Result: result} }}}})
	return o.Open(everyoneGets("reports", `url: "`+server.URL+`"`))
}

func TestAToolsFilesArePrivateUntilSharedAndLinkedWhereSlackRefusesThem(t *testing.T) {
	t.Parallel()
	o := withReports(t)
	o.PostsAfter(func() { o.Ana.Mention(general, export) })
	assert.Len(t, o.Slack.Uploads(o.Ana.Channel), 2)
	assert.Empty(t, o.Slack.Uploads(general))
	o.Ana.Clicks(o.Slack.WaitPost(slackfake.WithButton("share")), "share")
	assert.Len(t, o.Slack.Uploads(general), 2)
	assert.Len(t, o.Slack.Uploads(o.Ana.Channel), 2)

	posts := o.PostsAfter(func() { o.Ana.Mention(general, export) })
	o.Slack.Refuse("files.getUploadURLExternal", "missing_scope")
	o.Ana.Clicks(posts[slices.IndexFunc(posts, slackfake.WithButton("share"))], "share")
	o.Slack.WaitPost(slackfake.In(general), slackfake.Containing("opens only for Ana"))

	o.Slack.Refuse("files.getUploadURLExternal", "missing_scope")
	o.Ben.Says(export)
	link := harness.Only(t, o.Slack.WaitPost(slackfake.In(o.Ben.Channel), slackfake.Containing("sales.html (43 B)"), func(p slackfake.Post) bool { return len(p.Links) > 0 }).Links)
	page := o.BrowserOf("ben@example.com").Open(link)
	assert.Equal(t, reportPage, page.Body)
	assert.Equal(t, "application/octet-stream", page.Header.Get("Content-Type"))
	assert.Equal(t, "attachment; filename=sales.html", page.Header.Get("Content-Disposition"))
	assert.Contains(t, page.Header.Get("Content-Security-Policy"), "sandbox")
	assert.Equal(t, http.StatusNotFound, o.BrowserOf("olga@example.com").Open(link).Status)
	assert.Contains(t, o.Ben.Asks(`use read_result {"id":"`+link[strings.LastIndex(link, "/")+1:]+`"}`).Text, "Sales")
}

func TestFilesThroughTheAPIGoWithTheirConversation(t *testing.T) {
	t.Parallel()
	o := withReports(t)
	ana := o.ClientOf("ana@example.com")
	answer := ana.Must("POST /messages", withFile(export, "big.txt", strings.Repeat("words\n", 1<<20)))
	assert.Equal(t, reportPage, ana.Must("GET /files/"+answer.Get("messages.0.files.0.id")).Body)
	assert.Contains(t, ana.Do("POST /messages", withFile("", "huge.txt", strings.Repeat("x", 25<<20+1))).Body, "25 MB")
	o.Exec("UPDATE files SET size = 1073741824 WHERE name = 'big.txt'")
	ana.Must("POST /messages", `{"conversation":"`+answer.Get("conversation")+`","files":[{"name":"x.txt","content":"eA=="}]}`)
	assert.Equal(t, []string{"x"}, o.Column("SELECT substr(text, 1, 5) FROM long_results"), "a file's text goes with it")
	ana.Must("DELETE /conversations/" + answer.Get("conversation"))
	assert.Empty(t, o.Column("SELECT id FROM files UNION SELECT id FROM long_results"))
}

func TestFilesArePickedPastedAndDroppedInTheWebChat(t *testing.T) {
	t.Parallel()
	o := withReports(t)
	browser := chatOf(t, o, "ana@example.com")
	browser.Until(`(() => {
		const one = (name, text) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data };
		const picker = document.querySelector("[type=file]");
		picker.files = one("picked.txt", "first".repeat(1e6)).files;
		picker.dispatchEvent(new Event("change"));
		document.querySelector("textarea").dispatchEvent(new ClipboardEvent("paste", { clipboardData: one("pasted.txt", "second") }));
		document.dispatchEvent(new DragEvent("drop", { dataTransfer: one("dropped.txt", "third") }));
		document.dispatchEvent(new DragEvent("drop", { dataTransfer: one("huge.txt", new Uint8Array(26 << 20)) }));
		return "done" })()`)
	assertContainsAll(t, browser.Await("25 MB together"), "picked.txt", "pasted.txt", "dropped.txt")
	browser.Look("chat-attached")
	write(browser, export)
	assert.Contains(t, browser.Await("Consulted"), "dropped.txt (5 B)")
	assertContainsAll(t, o.LastPrompt().History[0].Text, "firstfirst", "second", "third")
	browser.Until(`document.querySelector("#lines img").naturalWidth === 120 ? "shown" : ""`)
	browser.Look("chat-files")
}

func TestAMentionReadsWhatIsNewInItsThread(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	thread := o.Ben.Mention(general, "the printer smokes")
	o.Settle()
	for n := range 60 {
		o.Cleo.Reply(thread, fmt.Sprintf("remark %d.", n))
	}
	o.PostsAfter(func() { o.Ana.MentionIn(thread, "sum up") })
	first := o.LastPrompt().History[0].Text
	assertContainsAll(t, first, "other people's words", `"by":"somebody else","name":"`, "the printer smokes", "remark 59.", "left out")
	assert.NotContains(t, first, "remark 3.")

	o.PostsAfter(func() { o.Ana.Reply(thread, "thanks") })
	o.Cleo.Reply(thread, "it is out")
	o.PostsAfter(func() { o.Ana.MentionIn(thread, "and now?") })
	history := o.LastPrompt().History
	assert.Contains(t, harness.Only(t, strings.Split(history[len(history)-2].Text, "\n")[1:]), "it is out")

	o.Cleo.Reply(thread, "ask <@"+o.Ben.ID+">")
	o.PostsAfter(func() { o.Ana.Reply(thread, "do as she says") })
	history = o.LastPrompt().History
	assert.Contains(t, history[len(history)-2].Text, "(Ben")

	o.Slack.Refuse("conversations.replies", "not_in_channel")
	assert.Contains(t, harness.Only(t, o.PostsAfter(func() { o.Ana.MentionIn(thread, "more?") })).Text, "could not read the earlier messages")

	thread = o.Ana.AttachIn(general, "", slackfake.File{Name: "a.txt", Content: []byte("her own words")})
	o.PostsAfter(func() { o.Ana.MentionIn(thread, "sum up") })
	assert.Contains(t, string(o.LastPrompt().Body), "her own words")
	o.PostsAfter(func() { o.Ben.MentionIn(thread, "sum up") })
	assertContainsAll(t, o.LastPrompt().History[0].Text, "a.txt", "You said")
	assert.NotRegexp(t, "her own words|Report this answer", string(o.LastPrompt().Body))
}

func TestFilesOfASharedCardAStopAndACommandAreNotLost(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	maker := o.AddServer(mcpfake.Options{Tools: []mcpfake.Tool{{Name: "make", Handler: func(call mcpfake.Call) mcpfake.Reply {
		return mcpfake.Reply{Result: fmt.Sprintf(`{"content":[{"type":"resource","resource":{"uri":"file:///made.bin","mimeType":"application/octet-stream","blob":%q}}]}`, inBase64(call.Arguments))}
	}}}})
	o.Open(everyoneGets("shop", "url: "+maker.URL))
	card := harness.Cards(o.PostsAfter(func() { o.Ben.Mention(general, `use shop_make {"a":1}`+"\n"+`use shop_make {"a":2}`) }))[0]
	posts := o.Ben.Clicks(card, "confirm_all")
	o.Ben.Clicks(harness.Only(t, slices.DeleteFunc(posts, func(p slackfake.Post) bool { return !slackfake.WithButton("share")(p) })), "share")
	assert.Len(t, o.Slack.Uploads(general), 2)

	hold := holdModel(o, asked("slow"))
	o.Ana.DM("slow")
	hold.Reached(t)
	o.Ana.Attach("second", slackfake.File{Name: "a.txt", Content: []byte("dropped with its message")})
	o.Ana.Says("stop")
	hold.Release()
	o.PostsAfter(func() { o.Ana.Attach("help", slackfake.File{Name: "b.txt", Content: []byte("sent with a command")}) })
	o.Ana.Asks("go on")
	ids := fileID.FindAllStringSubmatch(string(o.LastPrompt().Body), -1)
	require.Len(t, ids, 2)
	for at, content := range []string{"dropped with its message", "sent with a command"} {
		o.Ana.Asks(`use read_result {"id":"` + ids[at][1] + `"}`)
		assert.Equal(t, content, o.LastPrompt().Last().Text)
	}
}
