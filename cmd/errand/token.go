package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"errand/models"
	"errand/models/tokens"
)

func tokenCommand() *cobra.Command {
	var email, name string
	var scopes []string
	var days int
	command := &cobra.Command{Use: "token", Short: lang.T("cli.token"), Args: positional(0, 0), RunE: wired(func(ctx context.Context, e *errand, _ []string) error {
		view, err := e.viewOf(ctx, email)
		if err != nil {
			return err
		}
		var rights []models.Right
		for _, scope := range scopes {
			rights = append(rights, models.Right(strings.ToLower(strings.TrimSpace(scope))))
		}
		if rights == nil {
			rights = tokens.Rights
		}
		actor, secret := e.operator(), ""
		actor.Person = view.Person
		err = e.store.Configure(ctx, actor, func(tx *models.Tx) (err error) {
			secret, err = tokens.Make(tx, name, rights, days)
			return err
		})
		if err == nil {
			fmt.Println(secret)
		}
		return err
	})}
	command.Flags().StringVar(&name, "name", "cli", lang.T("cli.flag.token_name"))
	command.Flags().StringSliceVar(&scopes, "scopes", nil, lang.T("cli.flag.scopes"))
	command.Flags().IntVar(&days, "days", tokens.UsualDays, lang.T("cli.flag.days"))
	return asFlag(command, &email)
}
