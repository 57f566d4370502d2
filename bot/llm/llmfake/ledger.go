package llmfake

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"errand/bot/llm"
)

// ledger remembers the signed turns that the server has sent.
type ledger struct {
	mu     sync.Mutex
	calls  int
	signed []signedTurn
}

type signedTurn struct {
	api       API
	signature string
	firstCall string
	prefix    [sha256.Size]byte
}

// prefix identifies everything in front of the entry at index i.
func (r Request) prefix(i int) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%#v", []any{r.System, r.Tools, r.History[:i], r.Signatures[:i]}))
}

// thought is the reasoning that a signature signs.
func thought(signature string) string { return "A thought <signed> with " + signature }

// record fills in a reply's defaults and notes its signature.
func (l *ledger) record(r Request, reply Reply) Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	reply.End = cmp.Or(reply.End, llm.Complete)
	reply.Usage = cmp.Or(reply.Usage, llm.Usage{Input: int64(len(r.Body) / 4), Output: int64(len(reply.Text)/4 + 1)})
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		l.calls++
		reply.Calls[i].ID = cmp.Or(call.ID, fmt.Sprintf("call_%d", l.calls))
	}
	if reply.Signature != "" {
		l.signed = append(l.signed, signedTurn{r.API, reply.Signature, firstCall(reply.Calls), r.prefix(len(r.History))})
	}
	return reply
}

// check demands that signed turns come back as they were. Anthropic binds them
// to their prefix: after a change there, they must come back unsigned.
func (l *ledger) check(r Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, entry := range r.History {
		if entry.Role != llm.Assistant {
			continue
		}
		var known, bound, owed bool
		for _, turn := range l.signed {
			if turn.api != r.API || turn.firstCall != firstCall(entry.Calls) {
				continue
			}
			valid := r.API != Anthropic || turn.prefix == r.prefix(i)
			same := turn.signature == r.Signatures[i]
			known, bound, owed = known || same, bound || same && valid, owed || valid && turn.firstCall != ""
		}
		switch {
		case r.Signatures[i] == "" && owed:
			return fmt.Errorf("entry %d: the call is missing its signature", i)
		case r.Signatures[i] != "" && !known:
			return fmt.Errorf("entry %d: invalid signature", i)
		case known && !bound:
			return fmt.Errorf("entry %d: the thinking block is bound to a different conversation", i)
		}
	}
	return nil
}

func firstCall(calls []llm.Call) string {
	if len(calls) == 0 {
		return ""
	}
	return calls[0].ID
}
