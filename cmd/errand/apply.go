package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/admin/manifest"
	"errand/bot/terminal"
	"errand/locales"
)

func applyCommand() *cobra.Command {
	var dryRun, acceptTools, yes bool
	var file *manifest.File
	command := &cobra.Command{
		Use: "apply FILE", Short: lang.T("cli.apply"), Args: positional(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			file, err = readManifest(args[0])
			return err
		},
		RunE: wired(func(ctx context.Context, e *errand, _ []string) error {
			options := e.applying()
			options.DryRun, options.AcceptTools = dryRun, acceptTools
			options.Proceed = func(consequences []locales.Text) error {
				return announce(consequences, !yes && !dryRun && isTerminal(os.Stdin) && isTerminal(os.Stderr))
			}
			report, err := manifest.Apply(ctx, file, options)
			if err == nil {
				printReport(report, dryRun)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, lang.T("cli.flag.dry_run"))
	command.Flags().BoolVar(&acceptTools, "accept-tools", false, lang.T("cli.flag.accept_tools"))
	command.Flags().BoolVar(&yes, "yes", false, lang.T("cli.flag.apply_yes"))
	return command
}

// announce says what other people will notice, and may ask whether to go on.
func announce(consequences []locales.Text, ask bool) error {
	for _, consequence := range consequences {
		tell(consequence)
	}
	if !ask {
		return nil
	}
	fmt.Fprint(os.Stderr, lang.T("cli.go_on"), " ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
	if !slices.Contains([]string{"y", "yes", "j", "ja"}, strings.ToLower(strings.TrimSpace(answer))) {
		return locales.E("cli.called_off")
	}
	return nil
}

func readManifest(path string) (*manifest.File, error) {
	if path == "-" {
		return manifest.Read("stdin", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, locales.E("manifest.unreadable", "Cause", err)
	}
	defer file.Close()
	return manifest.Read(path, file)
}

func printReport(report manifest.Report, dryRun bool) {
	for _, change := range report.Changes {
		fmt.Println(terminal.Printable(change.In(lang)))
	}
	for _, warning := range report.Warnings {
		tell(locales.T("cli.warning", "Text", warning))
	}
	if len(report.Changes) == 0 {
		fmt.Println(lang.T("cli.no_changes"))
	} else if dryRun {
		tell(locales.T("cli.dry_run"))
	}
}

func exportCommand() *cobra.Command {
	return &cobra.Command{Use: "export", Short: lang.T("cli.export"), Args: positional(0, 0), RunE: wired(func(ctx context.Context, e *errand, _ []string) error {
		return manifest.Export(e.store.Read(ctx, e.store.Home), os.Stdout)
	})}
}
