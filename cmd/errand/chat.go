package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"errand/bot/terminal"
	"errand/locales"
)

var exits = map[terminal.Standing]error{terminal.Waiting: exitWaiting, terminal.Failed: exitFailed}

func chatCommand() *cobra.Command {
	var email string
	command := &cobra.Command{Use: "chat [MESSAGE]", Short: lang.T("cli.chat"), RunE: wired(func(ctx context.Context, e *errand, args []string) error {
		view, err := e.viewOf(ctx, email)
		if err != nil {
			return err
		}
		if err := e.setup.CheckFixedModel(); err != nil {
			return err
		}
		runner := e.runner()
		chat := terminal.Open(runner, view.Person, &terminal.Screen{Out: os.Stdout, Lang: view.Lang(), Live: isTerminal(os.Stdout)})
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go runner.Run(ctx)
		go e.watcher.Run(ctx)
		go e.setup.Follow(ctx)
		if len(args) > 0 {
			return say(ctx, chat, strings.Join(args, " "))
		}
		if isTerminal(os.Stdin) {
			tell(locales.T("cli.chat_greeting", "Name", view.Person.Called()))
			if e.demo {
				tell(locales.T("cli.demo_greeting"))
			}
		}
		return converse(ctx, chat)
	}, syscall.SIGTERM)}
	return asFlag(command, &email)
}

// say lets Ctrl-C stop the answer, and a second one the program.
func say(ctx context.Context, chat *terminal.Chat, line string) error {
	interrupted, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	defer context.AfterFunc(interrupted, func() {
		stop()
		_ = chat.Stop(ctx) // if it fails, the answer goes on
	})()
	standing, err := chat.Say(ctx, line)
	if err != nil {
		return err
	}
	return exits[standing]
}

// converse ends with the last line's status, unless a person is typing.
func converse(ctx context.Context, chat *terminal.Chat) (last error) {
	const longestLine = 1 << 20
	lines, typed := bufio.NewScanner(os.Stdin), isTerminal(os.Stdin)
	lines.Buffer(nil, longestLine)
	for more := make(chan bool, 1); ; {
		if typed {
			last = nil
			fmt.Fprint(os.Stderr, "> ")
		}
		go func() { more <- lines.Scan() }()
		select {
		case <-ctx.Done():
			return last
		case ok := <-more:
			if !ok && lines.Err() != nil {
				return locales.E("manifest.unreadable", "Cause", lines.Err())
			} else if !ok {
				return last
			}
		}
		if line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\uFEFF")); line == "exit" || line == "quit" {
			return last
		} else if line != "" {
			if last = say(ctx, chat, line); last != nil && !errors.As(last, new(exit)) {
				return last
			}
		}
	}
}
