package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"errand/bot/web"
	"errand/locales"
	"errand/models"
)

// Question is a message to Errand.
type Question struct {
	Text string `json:"text" minLength:"1"`
	// Without a conversation, it starts one.
	Conversation models.ID `json:"conversation,omitempty" pattern:"^[0-9a-z]{1,64}$"`
	// Key makes it safe to send again: a repeat gets the first one's answer.
	Key string `json:"key,omitempty" maxLength:"200"`
}

type asking struct{ Body Question }

// Exchange is all that Errand said after a question.
type Exchange struct {
	Conversation models.ID `json:"conversation"`
	// Text is the last answer's, as Markdown.
	Text     string    `json:"text"`
	Messages []Message `json:"messages" nullable:"false"`
}

func (c *call) ask(q Question) (web.Sent, error) {
	sent, err := c.Chats.Say(c.ctx, c.actor, q.Conversation, q.Key, q.Text)
	return sent, at("text", err)
}

// await follows a question until Errand has nothing left to do in its conversation.
func (c *call) await(sent web.Sent, progress func(web.Update) bool) (Exchange, error) {
	exchange, seen, done := Exchange{Conversation: sent.Chat, Messages: []Message{}}, map[models.ID]int{}, false
	err := c.Chats.Follow(c.ctx, c.actor, sent.Chat, sent.After, func(u web.Update) bool {
		for _, line := range u.Lines {
			if at, known := seen[line.ID]; known {
				exchange.Messages[at] = c.messageOf(line)
			} else if !line.Said && line.Position > sent.After {
				seen[line.ID], exchange.Messages = len(exchange.Messages), append(exchange.Messages, c.messageOf(line))
			}
		}
		done = !u.Busy
		return progress(u) && !done
	})
	for _, m := range exchange.Messages {
		if m.Text != "" {
			exchange.Text = m.Text
		}
	}
	if err == nil && !done {
		err = withStatus(http.StatusServiceUnavailable, locales.E("api.answer_pending", "Conversation", sent.Chat))
	}
	return exchange, err
}

func sendMessage(c *call, in *asking) (Exchange, error) {
	sent, err := c.ask(in.Body)
	if err != nil {
		return Exchange{}, err
	}
	return c.await(sent, func(web.Update) bool { return true })
}

// Event is one of a stream's. Its name is its only field.
type Event struct {
	Conversation models.ID `json:"conversation,omitempty"`
	// Delta continues the answer. Reset takes back all deltas so far.
	Delta   string    `json:"delta,omitempty"`
	Reset   bool      `json:"reset,omitempty"`
	Working string    `json:"working,omitempty"`
	Done    *Exchange `json:"done,omitempty"`
	Error   *Problem  `json:"error,omitempty"`
}

func streamRoute(r *routes, name, pattern string, right models.Right) {
	const events = "text/event-stream"
	operation := r.operation(name, pattern, right)
	schema := r.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Event](), true, "")
	operation.Responses = map[string]*huma.Response{"200": {Description: http.StatusText(http.StatusOK), Content: map[string]*huma.MediaType{events: {Schema: schema}}}}
	huma.Register(r.huma, operation, func(ctx context.Context, in *asking) (*huma.StreamResponse, error) {
		c := callOf(ctx)
		sent, err := c.ask(in.Body)
		if err != nil {
			return nil, c.explain(err)
		}
		return &huma.StreamResponse{Body: func(response huma.Context) {
			response.SetHeader("Content-Type", events)
			response.SetHeader("X-Accel-Buffering", "no")
			c.stream(sent, response.BodyWriter().(http.ResponseWriter))
		}}, nil
	})
}

func (c *call) stream(sent web.Sent, out http.ResponseWriter) {
	var failure error
	write := func(text string) {
		_, err := io.WriteString(out, text)
		failure = errors.Join(failure, err, http.NewResponseController(out).Flush())
	}
	emit := func(name string, event Event) {
		data, _ := json.Marshal(event) // plain data always encodes
		write("event: " + name + "\ndata: " + string(data) + "\n\n")
	}
	var shown web.Draft
	show := func(now web.Draft) {
		if !strings.HasPrefix(now.Text, shown.Text) {
			emit("reset", Event{Reset: true})
			shown.Text = ""
		}
		if delta := now.Text[len(shown.Text):]; delta != "" {
			emit("delta", Event{Delta: delta})
		}
		if now.Working != "" && now.Working != shown.Working {
			emit("working", Event{Working: now.Working})
		}
		shown = now
	}
	emit("conversation", Event{Conversation: sent.Chat})
	exchange, err := c.await(sent, func(u web.Update) bool {
		if u.Idle {
			write(":\n\n")
		} else if u.Draft != (web.Draft{}) {
			show(web.Draft{Text: strings.TrimSpace(u.Draft.Text), Working: u.Draft.Working})
		}
		return failure == nil
	})
	if err != nil {
		emit("error", Event{Error: c.problemOf(err)})
		return
	}
	show(web.Draft{Text: exchange.Text}) // so that the deltas add up to it
	emit("done", Event{Done: &exchange})
}
