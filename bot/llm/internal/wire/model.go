// Package wire is what the model adapters share: the connection, retries,
// time-outs, readable errors, and a history that every API accepts. An adapter
// adds only its Dialect.
package wire

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"errand/bot/llm"
	"errand/locales"
)

const (
	defaultIdle = 2 * time.Minute
	attempts    = 3
	// patience bounds the waits between attempts, as a person is waiting too.
	patience = time.Minute
)

// A Dialect is one provider's way to write requests and streams.
type Dialect interface {
	// Request returns the body for a prompt, and a Reader for its one answer.
	Request(llm.Prompt) ([]byte, Reader, error)
}

// A Learner is a Dialect whose servers differ in what they accept.
type Learner interface {
	// Learn reports whether the next request will avoid what body was refused for.
	Learn(body []byte, refusal string) bool
}

// A Reader assembles a reply from the events of one stream.
type Reader interface {
	// Read takes an event's data. It returns any new text, and whether the event was the last.
	Read(data []byte) (text string, last bool, err error)
	// Reply returns ErrCut unless the stream has ended well.
	Reply() (llm.Reply, error)
}

type model struct {
	llm.Config
	endpoint Endpoint
	dialect  Dialect
	client   *http.Client
}

// New returns a model that speaks dialect at endpoint.
func New(config llm.Config, endpoint Endpoint, dialect Dialect) llm.Model {
	config.Key = strings.TrimSpace(config.Key)
	config.IdleTimeout = cmp.Or(max(config.IdleTimeout, 0), defaultIdle)
	return &model{Config: config, endpoint: endpoint, dialect: dialect, client: cmp.Or(config.Client, pooled)}
}

func (m *model) Stream(ctx context.Context, prompt llm.Prompt) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		if m.endpoint.URL == nil {
			yield(llm.Event{}, locales.E("llm.bad_url"))
			return
		}
		listening := true
		reply, err := m.retry(ctx, prompt, func(text string) bool {
			listening = yield(llm.Event{Text: text}, nil)
			return listening
		})
		switch {
		case !listening:
		case err == nil:
			yield(llm.Event{Reply: &reply}, nil)
		case ctx.Err() != nil:
			yield(llm.Event{}, context.Cause(ctx))
		default:
			yield(llm.Event{}, m.explain(err))
		}
	}
}

// retry asks again after a passing failure, but never once text has gone out.
func (m *model) retry(ctx context.Context, prompt llm.Prompt, emit func(string) bool) (llm.Reply, error) {
	spoken := false
	return backoff.Retry(ctx, func() (llm.Reply, error) {
		reply, err := m.ask(ctx, &prompt, func(text string) bool {
			spoken = true
			return emit(text)
		})
		if err == nil {
			return reply, nil
		}
		failure, ok := errors.AsType[*Failure](err)
		if !ok || spoken || !failure.passes() {
			return reply, backoff.Permanent(err)
		}
		if failure.retryAfter != nil {
			return reply, errors.Join(err, &backoff.RetryAfterError{Duration: *failure.retryAfter})
		}
		return reply, err
	}, backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(patience))
}

// ask sends the prompt, and again without any part that is refused and can be spared.
func (m *model) ask(ctx context.Context, prompt *llm.Prompt, emit func(string) bool) (llm.Reply, error) {
	for {
		body, reader, err := m.dialect.Request(*prompt)
		if err != nil {
			return llm.Reply{}, err
		}
		if err = m.exchange(ctx, body, reader, emit); err == nil {
			return Settle(reader)
		}
		failure, ok := errors.AsType[*Failure](err)
		if !ok || !failure.refusesBody() {
			return llm.Reply{}, err
		}
		learner, learns := m.dialect.(Learner)
		if learned := learns && learner.Learn(body, failure.Message); !learned && !spare(prompt, failure) {
			return llm.Reply{}, err
		}
	}
}

// Settle returns the reply, and makes sure that only a complete one holds calls, each with a name.
func Settle(reader Reader) (llm.Reply, error) {
	reply, err := reader.Reply()
	if err != nil {
		return llm.Reply{}, err
	}
	reply.Entry.Role = llm.Assistant
	if reply.End != llm.Complete {
		reply.Entry.Calls, reply.Entry.Raw = nil, nil
	}
	for i, call := range reply.Entry.Calls {
		if call.Name == "" {
			return llm.Reply{}, ErrNonsense
		}
		if strings.TrimSpace(call.Arguments) == "" {
			reply.Entry.Calls[i].Arguments = "{}"
		}
	}
	return reply, nil
}
