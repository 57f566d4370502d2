package oauthfake

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"time"
)

// A fault handles one token request in the endpoint's place.
type fault func(w http.ResponseWriter, r *http.Request, endpoint http.HandlerFunc)

func (i *Issuer) withFaults(endpoint http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // the endpoint refuses an empty form
		var next fault
		i.change(func() {
			i.tokenRequests = append(i.tokenRequests, r.PostForm)
			if len(i.faults) > 0 {
				next, i.faults = i.faults[0], i.faults[1:]
			}
		})
		if next == nil {
			endpoint(w, r)
			return
		}
		next(w, r, endpoint)
	}
}

func (i *Issuer) inject(f fault) { i.change(func() { i.faults = append(i.faults, f) }) }

// FailNextToken answers the next token request with a bare HTTP status, and spends nothing.
func (i *Issuer) FailNextToken(status int) {
	i.inject(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		http.Error(w, http.StatusText(status), status)
	})
}

// RefuseNextToken answers the next token request with an OAuth error, and spends nothing.
func (i *Issuer) RefuseNextToken(status int, code, description string) {
	i.inject(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		sendJSON(w, status, refusal{code, description})
	})
}

// DropNextToken cuts the next token request's connection, and spends nothing.
func (i *Issuer) DropNextToken() {
	i.inject(func(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) })
}

// A Hold stops one token request, whether or not its client stays.
type Hold struct {
	issuer  *Issuer
	reached chan struct{}
	proceed chan bool
}

// HoldTokenBefore stops the next token request when it has arrived and spent nothing.
func (i *Issuer) HoldTokenBefore() *Hold {
	h := &Hold{i, make(chan struct{}), make(chan bool, 1)}
	i.inject(func(w http.ResponseWriter, r *http.Request, endpoint http.HandlerFunc) {
		h.pause()
		endpoint(w, r)
	})
	return h
}

// HoldTokenAfter stops the next token request when its code or token is spent, and it is not answered.
func (i *Issuer) HoldTokenAfter() *Hold {
	h := &Hold{i, make(chan struct{}), make(chan bool, 1)}
	i.inject(func(w http.ResponseWriter, r *http.Request, endpoint http.HandlerFunc) {
		answer := httptest.NewRecorder()
		endpoint(answer, r)
		h.pause()
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w) // the client may be gone
	})
	return h
}

// Wait returns once the request is held. Call it from the test's goroutine.
func (h *Hold) Wait() {
	h.issuer.t.Helper()
	select {
	case <-h.reached:
	case <-time.After(time.Minute):
		h.issuer.t.Fatal("oauthfake: gave up waiting for a token request")
	}
}

// Release lets the request go on. Call it, or Discard, at most once.
func (h *Hold) Release() { h.proceed <- true }

// Discard cuts the connection.
func (h *Hold) Discard() { h.proceed <- false }

func (h *Hold) pause() {
	close(h.reached)
	select {
	case proceed := <-h.proceed:
		if proceed {
			return
		}
	case <-h.issuer.stopped:
	}
	panic(http.ErrAbortHandler)
}
