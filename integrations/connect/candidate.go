package connect

import (
	"context"
	"errors"
	"slices"

	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/kind"
	"errand/integrations/oauth"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
)

// candidate is an account that is not usable yet. An attempt holds it sealed.
type candidate struct {
	Credentials accounts.Credentials `json:"credentials"`
	Request     oauth.Request        `json:"request,omitzero"`
	AppKey      models.ID            `json:"app_key,omitempty"`
	Token       *oauth.Token         `json:"token,omitempty"`
	// Verdict and Health are what its test found.
	Verdict  locales.Text  `json:"verdict,omitzero"`
	Health   models.Health `json:"health,omitzero"`
	MayWrite bool          `json:"may_write,omitempty"`
}

// try tests a candidate. Only a refusal of its credentials is an error: an outage is not their fault.
func (f Flow) try(ctx context.Context, i Invitation, c *candidate) error {
	line, err := f.Try(i.Of, c.Credentials, c.Token, i.Person)
	if err != nil {
		return err
	}
	offer, err := f.Prove(ctx, i.Of, line)
	switch broken, isBroken := errors.AsType[*accounts.Broken](err); {
	case err == nil:
		c.Verdict, c.MayWrite = summary(offer, c.Token), line.MayWrite
		return f.learn(ctx, i.Of, offer)
	case isBroken && broken.Health.Fault == models.ScopeMissing:
		c.Verdict, c.Health = broken.Health.Cause, broken.Health
	case errors.Is(err, kind.ErrProbeFailed) && i.SignsIn():
		return err
	case errors.Is(err, kind.ErrProbeFailed):
		return i.blame(err)
	case isBroken && i.SignsIn():
		return locales.E("connect.sign_in_refused", "Integration", i.Of.Title)
	case isBroken && i.Of.IsDatabase():
		return i.blame(&locales.Error{Text: broken.Health.Cause})
	case isBroken:
		return i.blame(locales.E("connect.key_refused", "Integration", i.Of.Title))
	default:
		c.Verdict = locales.T("connect.not_tested", "Cause", err)
	}
	return nil
}

// summary counts only the tools for which a sign-in has the scopes.
func summary(offer kind.Offer, token *oauth.Token) locales.Text {
	all := len(offer.Tools)
	offer.Tools = slices.DeleteFunc(slices.Clone(offer.Tools), func(tool kind.Tool) bool { return token != nil && !kind.Covers(token.Scopes, tool.Scopes) })
	if hidden := all - len(offer.Tools); hidden > 0 {
		return locales.Join(offer.Summary(), locales.T("connect.tools_hidden", "Count", hidden))
	}
	return offer.Summary()
}

// learn keeps an integration's first tools. Later ones come from its own
// discovery, as one person's account may see fewer than the others.
func (f Flow) learn(ctx context.Context, of *models.Integration, offer kind.Offer) error {
	if of.ToolsRevision > 0 {
		return nil
	}
	return f.Store.Write(ctx, models.Actor{Workspace: of.WorkspaceID}, func(tx *models.Tx) error {
		if err := tx.LockSetUp(); err != nil {
			return err
		}
		if now, err := models.Get[models.Integration](tx.Scope, of.ID); err != nil || now.ToolsRevision > 0 {
			return err
		}
		_, err := catalog.Record(tx, of.ID, offer.Tools, false)
		return err
	})
}

// admit makes a candidate the account that a prompt asked for, and says so.
func admit(tx *models.Tx, prompt models.ID, c candidate) (result locales.Text, err error) {
	if err := tx.LockSetUp(); err != nil {
		return result, err
	}
	i, err := invitation(tx.Store(), tx.Scope, prompt)
	if err != nil {
		return result, err
	}
	if i.SignsIn() != (c.Token != nil) || i.SignsIn() && c.AppKey != i.Of.SignIn.AppKey {
		return result, locales.E("accounts.card_outdated")
	}
	held, change, err := accounts.Put(tx, i.Of, i.Name, c.Credentials, c.Token)
	if err != nil {
		return result, err
	}
	if _, err := accounts.Note(tx, held, c.Health); err != nil {
		return result, err
	}
	if err := accounts.NoteRights(tx, held, c.MayWrite); err != nil {
		return result, err
	}
	result = locales.Join(held.Greeting(), c.Verdict)
	if obstacle := held.Hindrance(); obstacle.Need == models.NeedConfirmation {
		result = locales.Join(result, obstacle.Cause)
	} else if change.None() { // the same key again, which now works
		err = accounts.Ready(tx, held, result)
	} else if i.Name.Owner == nil && change.Created {
		next := locales.T("connect.share_next", "Handle", held.Handle())
		if i.Prompt.Place == models.AsLink { // not in chat, where that command works
			next = locales.T("connect.unshared")
		}
		result, i.Prompt.AccountID = locales.Join(result, next), held.ID
		err = models.Save(tx, i.Prompt, "account_id")
	}
	return result, errors.Join(err, prompts.Finish(tx, i.Prompt, result))
}

// ProposesSharing reports whether a prompt has ended with a new company account.
func ProposesSharing(prompt *models.Prompt) bool {
	return prompt.State == models.PromptDone && prompt.Company && prompt.Need == models.NeedAccount && prompt.AccountID != ""
}

// EnterKey connects an account with what its person typed into a form of their own chat app.
func (f Flow) EnterKey(ctx context.Context, actor models.Actor, prompt models.ID, typed map[string]string) error {
	i, err := f.Invite(ctx, actor, prompt)
	if err != nil {
		return err
	}
	if i.SignsIn() {
		return locales.E("accounts.card_outdated")
	}
	var c candidate
	if c.Credentials, err = i.read(typed); err != nil {
		return err
	}
	if err := f.try(ctx, i, &c); err != nil {
		return err
	}
	return f.Store.Write(ctx, actor, func(tx *models.Tx) error {
		_, err := admit(tx, prompt, c)
		return err
	})
}
