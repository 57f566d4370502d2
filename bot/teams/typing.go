package teams

import (
	"context"
	"sync/atomic"
	"time"

	"errand/bot/surface"
)

// follower runs beside a turn that has turned out to be slow.
type follower struct {
	timer        *time.Timer
	ended        atomic.Bool
	ending, idle chan struct{}
}

func follow(after time.Duration, run func(ending <-chan struct{})) *follower {
	f := &follower{ending: make(chan struct{}), idle: make(chan struct{})}
	f.timer = time.AfterFunc(after, func() {
		defer close(f.idle)
		run(f.ending)
	})
	return f
}

// end reports whether the follower has started and must be waited for. It does so once.
func (f *follower) end() bool {
	if f.ended.Swap(true) || f.timer.Stop() {
		return false
	}
	close(f.ending)
	return true
}

// rest reports whether to go on.
func rest(wait time.Duration, ending <-chan struct{}) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ending:
		return false
	}
}

// Typing shows that Errand is at work in a group chat or a thread, where Teams has no streams.
func (a *App) Typing(at surface.Address) (stop func()) {
	f := follow(a.pace*2/3, func(ending <-chan struct{}) {
		if in, err := a.chatAt(context.Background(), at); err == nil {
			a.keepTyping(in, ending)
		}
	})
	return func() { f.end() }
}

// keepTyping gives up at the first failure.
func (a *App) keepTyping(in chat, ending <-chan struct{}) {
	for more := true; more; {
		more = a.signTyping(context.Background(), in) == nil && rest(2*a.pace, ending)
	}
}

func (a *App) signTyping(ctx context.Context, in chat) error {
	if !a.signs.Allow() {
		return nil
	}
	_, err := a.post(ctx, in, outgoing{Type: "typing"})
	return err
}
