package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
)

// The test binary doubles as a badly behaved server.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "unruly" {
		os.Exit(m.Run())
	}
	switch os.Args[2] {
	case "fail":
		fmt.Fprintln(os.Stderr, strings.Repeat("loading\n", 10_000), "DESK_TOKEN is not set")
		os.Exit(3)
	case "cling":
		signal.Ignore(syscall.SIGTERM)
		if conn, err := net.Dial("tcp", os.Args[3]); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	default:
		fmt.Println("Server starting…")
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			var r request
			if json.Unmarshal(lines.Bytes(), &r) == nil && r.ID != nil {
				fmt.Printf(`{%s,"jsonrpc":"2.0","id":%s}`+"\r\n", unrulyAnswer(r), r.ID)
			}
		}
	}
}

func unrulyAnswer(r request) string {
	text, flood := fmt.Sprint(os.Getpid()), func() string { return strings.Repeat("x", maxMessageBytes+1) }
	switch r.Method + r.Params.Name {
	case "initialize":
		if os.Args[2] == "stateless" {
			return refusalOfInitialize
		}
		return `"result":{"protocolVersion":"2024-11-05","capabilities":{}}`
	case "server/discover":
		return `"result":{"supportedVersions":["2026-07-28"],"capabilities":{}}`
	case "tools/callversion":
		text = r.Params.Meta.Version
	case "tools/callflood":
		fmt.Fprint(os.Stderr, flood())
		fmt.Println(flood())
		fmt.Println(`{"method":"notifications/message","params":{"error":"` + flood() + `"}}`)
		fmt.Print(strings.Repeat("\xff noise\n{broken\n", 10_000))
	case "tools/calllarge":
		text = strings.Repeat("x", 10<<20)
	case "tools/callhuge":
		text = flood()
	case "tools/callcrash":
		panic("out of paper")
	case "tools/callfreeze":
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	case "tools/callchange":
		fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case "tools/callspawn", "tools/callhang":
		var wanted struct{ Address string }
		_ = json.Unmarshal(r.Params.Arguments, &wanted)
		child := exec.Command(os.Args[0], "unruly", "cling", wanted.Address)
		child.Stdout = os.Stdout
		if child.Start() == nil && r.Params.Name == "hang" {
			signal.Ignore(syscall.SIGTERM)
			_ = child.Wait()
		}
	}
	return `"result":{"content":[{"type":"text","text":"` + text + `"}]}`
}

func unruly(t *testing.T, mode string) caller {
	return callerOf(t, []string{os.Args[0], "unruly", mode})
}

func TestAFloodBreaksNoCall(t *testing.T) {
	ana := unruly(t, "serve")
	assert.Equal(t, ana.call("flood", "{}").Text, ana.call("pid", "{}").Text)
	assert.Equal(t, 10<<20, len(ana.call("large", "{}").Text))
}

func TestAProgramIsRestartedAfterItsEnd(t *testing.T) {
	for tool, want := range map[string]string{"crash": "out of paper", "huge": "32 MiB"} {
		ana := unruly(t, "serve")
		before := ana.call("pid", "{}").Text

		_, err := ana.try(tool, "{}")

		assertUnknown(t, err)
		assert.ErrorContains(t, err, want)
		assert.NotEqual(t, before, ana.call("pid", "{}").Text)
	}
}

func TestAProgramThatNoLongerAnswersIsReplaced(t *testing.T) {
	ana := unruly(t, "serve")
	before := ana.call("pid", "{}").Text
	for timeouts := 0; timeouts < hungAfter; {
		ctx, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := ana.kind.Call(ctx, ana.conn, kind.Tool{Name: "freeze"}, nil)
		stop()
		require.ErrorIs(t, err, context.DeadlineExceeded)
		if !kind.Unrun(err) {
			timeouts++
		}
	}
	assert.NotEqual(t, before, ana.call("pid", "{}").Text)
}

func TestAFailedStartIsExplained(t *testing.T) {
	ana := unruly(t, "fail")
	_, err := ana.try("find", "{}")
	require.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorContains(t, err, "exit status 3")
	assert.ErrorContains(t, err, "DESK_TOKEN is not set")
	assert.Less(t, len(err.Error()), 2*tailBytes)

	ana.kind.restarts.of(ana.conn).pauses.InitialInterval = time.Hour
	_, _ = ana.try("find", "{}")
	_, err = ana.try("find", "{}")
	require.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorContains(t, err, "keeps failing")
	_, err = ana.as("ben").try("find", "{}")
	assert.NotContains(t, err.Error(), "keeps failing")

	_, err = callerOf(t, []string{"errand-no-such-program", "x"}).try("find", "{}")
	assert.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorIs(t, err, exec.ErrNotFound)
}

func TestPausesBetweenRestartsGrow(t *testing.T) {
	h := newRestarts().of(kind.Conn{})
	synctest.Test(t, func(t *testing.T) {
		for _, seconds := range []time.Duration{0, 1, 2, 4, 8, 16, 32, 60, 60} {
			h.failed(errors.New("down"))
			if seconds > 0 {
				assert.ErrorContains(t, h.mayStart(), fmt.Sprintf("in %d s", seconds))
			}
			time.Sleep(seconds * time.Second)
			assert.NoError(t, h.mayStart())
		}
		h.worked()
		h.failed(errors.New("down"))
		assert.NoError(t, h.mayStart())
	})
}

func TestClosingEndsTheWholeProcessGroup(t *testing.T) {
	for _, tool := range []string{"spawn", "hang"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		ana := unruly(t, "serve")
		ana.call("pid", "{}")
		ctx, stop := context.WithCancel(t.Context())
		returned := make(chan error)
		go func() {
			_, err := ana.kind.Call(ctx, ana.conn, kind.Tool{Name: tool}, fmt.Appendf(nil, `{"address":%q}`, listener.Addr()))
			returned <- err
		}()
		child, err := listener.Accept()
		require.NoError(t, err)
		defer child.Close()
		stop()
		assert.False(t, kind.Unrun(<-returned))

		ana.kind.Close()

		_, err = child.Read(make([]byte, 1))
		assert.Error(t, err, "the child's connection ends with it")
	}
}

func TestAProgramReportsChanges(t *testing.T) {
	ana := unruly(t, "stateless")
	changes := ana.watching()
	assert.Equal(t, "2026-07-28", ana.call("version", "{}").Text)
	ana.call("change", "{}")
	<-changes
}

func TestOnlyListedProgramsRun(t *testing.T) {
	k := newKind(t, "npx -y some-server", `"/opt/my tools/run" --safe`, "", "sh; true", `node "open`)
	for _, command := range [][]string{{"npx", "-y", "some-server"}, {"npx", "-y", "some-server", "/data"}, {"/opt/my tools/run", "--safe"}} {
		assert.NoError(t, k.Allows(command))
	}
	for _, command := range [][]string{nil, {"npx"}, {"npx", "-y", "some-server-2"}, {"npx -y some-server"}, {"./npx", "-y", "some-server"}, {"sh"}, {"node"}} {
		assert.ErrorContains(t, k.Allows(command), "ERRAND_PROGRAMS", command)
	}

	ana := unruly(t, "serve")
	ana.conn.Env = []string{"NODE_OPTIONS=--require ./other.js"}
	_, err := ana.try("pid", "{}")
	assert.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorContains(t, err, "NODE_OPTIONS")

	ana.kind, ana.conn.Env = k, nil
	_, err = ana.try("pid", "{}")
	assert.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorContains(t, err, "ERRAND_PROGRAMS")
}

func FuzzMessageLines(f *testing.F) {
	f.Add([]byte("log\n  {\"a\":1}\r\n\n{\"result\":\"0123456789012345678901234567890\"}\n{}\n"), uint8(3))
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		const limit = 32
		var want, got bytes.Buffer
		for line := range bytes.Lines(output) {
			if line = bytes.TrimLeft(line, " \t\r"); len(line) > 1 && len(line) <= limit && line[0] == '{' && line[len(line)-1] == '\n' {
				want.Write(line)
			}
		}
		lines := messageLines{to: &got, limit: limit, onHugeAnswer: func() {}}
		for chunk := range slices.Chunk(output, int(size)+1) {
			_, _ = lines.Write(chunk)
			assert.LessOrEqual(t, len(lines.line), limit)
		}
		assert.Equal(t, want.String(), got.String())
	})
}
