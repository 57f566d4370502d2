package mcp

import (
	"errors"
	"io"
	"os/exec"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"errand/locales"
)

const (
	// exitGrace is how long a program has for each step of ending.
	exitGrace = time.Second
	// stallTimeout is how long a program may leave its input unread.
	stallTimeout = 30 * time.Second
)

// A process is a running program. Reading it gives its messages, and writing feeds it.
type process struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *io.PipeReader
	stderr tail

	stopping sync.Once
	exited   chan struct{}
	// These are set before exited is closed.
	why       error
	overLimit bool
}

func startProcess(command, env []string) (*process, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), exited: make(chan struct{})}
	output, messages := io.Pipe()
	lines := &messageLines{to: messages, limit: maxMessageBytes, onHugeAnswer: func() { go p.stop() }}
	p.output = output
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = env, lines, &p.stderr
	p.cmd.SysProcAttr = ownGroup()
	p.cmd.WaitDelay = exitGrace // a child of the program may keep its output open
	var err error
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, locales.E("mcp.program_not_started", "Program", command[0], "Cause", err)
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it went
		killOrphans(p.cmd.Process)
		_, _ = lines.Write([]byte("\n")) // the last line may lack its end
		p.why, p.overLimit = p.explainExit(lines.sawHugeAnswer), lines.sawHugeAnswer
		close(p.exited)
		messages.Close()
	}()
	return p, nil
}

func (p *process) explainExit(overLimit bool) error {
	if overLimit {
		return locales.E("mcp.too_large", "Limit", maxMessageBytes>>20)
	}
	return p.withLastWords(locales.E("mcp.program_ended", "Program", p.cmd.Args[0], "Status", p.cmd.ProcessState))
}

func (p *process) withLastWords(failure error) error {
	if words := p.stderr.String(); words != "" {
		return locales.E("mcp.program_said", "Failure", failure, "Output", words)
	}
	return failure
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// errUnwritten means that the program did not get a whole message.
var errUnwritten = errors.New("message not written")

func (p *process) Write(message []byte) (int, error) {
	defer time.AfterFunc(stallTimeout, p.stop).Stop()
	n, err := p.input.Write(message)
	if err != nil && n < len(message)-len("\n") {
		err = errUnwritten
	}
	return n, err
}

// Close returns once the program has ended.
func (p *process) Close() error {
	p.stop()
	return nil
}

// stop closes the program's input, then asks its process group to end, then kills it.
func (p *process) stop() {
	p.stopping.Do(func() {
		p.input.Close()
		p.output.CloseWithError(transport.ErrTransportClosed)
		if !p.exitsSoon() {
			if interruptGroup(p.cmd.Process); !p.exitsSoon() {
				killGroup(p.cmd.Process)
			}
		}
		<-p.exited
	})
}

func (p *process) exitsSoon() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(exitGrace):
		return false
	}
}
