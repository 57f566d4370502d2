// Package wiretest runs a dialect on written-out streams, without a server.
package wiretest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

var question = llm.Entry{Role: llm.User, Text: "Hello"}

// Read feeds the dialect a stream with one event on each line.
func Read(t testing.TB, dialect wire.Dialect, stream string) (llm.Reply, error) {
	_, reader, err := dialect.Request(llm.Prompt{History: []llm.Entry{question}})
	require.NoError(t, err)
	for line := range strings.Lines(strings.TrimSpace(stream)) {
		_, last, err := reader.Read([]byte(strings.TrimSpace(line)))
		if err != nil {
			return llm.Reply{}, err
		}
		if last {
			break
		}
	}
	return wire.Settle(reader)
}

// Replay returns the body of the request that follows a reply.
func Replay(t testing.TB, dialect wire.Dialect, reply llm.Reply) []byte {
	body, _, err := dialect.Request(llm.Prompt{History: []llm.Entry{question, reply.Entry}})
	require.NoError(t, err)
	return body
}

// Fuzz checks that any stream gives an error or a reply that can be stored and sent back.
func Fuzz(f *testing.F, dialect wire.Dialect, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		reply, err := Read(t, dialect, stream)
		if err != nil {
			return
		}
		seen := map[string]bool{"": true}
		for _, call := range reply.Entry.Calls {
			require.Equal(t, llm.Complete, reply.End)
			require.False(t, seen[call.ID], "a call id is empty or repeated")
			seen[call.ID] = true
		}
		_, err = json.Marshal(reply.Entry)
		require.NoError(t, err)
		require.True(t, json.Valid(Replay(t, dialect, reply)))
	})
}
