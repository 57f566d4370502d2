package slack

import (
	"context"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
	"errand/bot/surface"
)

const (
	maxViewBlocks = 100
	// homeChannel stands in a Ref where a post has its channel.
	homeChannel = "home"
)

var _ surface.Suggester = (*App)(nil)

func (a *App) publish(ctx context.Context, user string, page message.Message) (surface.Ref, error) {
	published, err := a.api.PublishViewContext(ctx, slackgo.PublishViewContextRequest{
		UserID: user, View: slackgo.HomeTabViewRequest{Type: slackgo.VTHomeTab, Blocks: slackgo.Blocks{BlockSet: homeBlocks(page)}},
	})
	if err == nil && !published.Ok {
		err = errNoResult
	}
	if refusal(err).Err == "not_enabled" {
		err = surface.ErrUndeliverable
	}
	return refTo(homeChannel, user), failure("views.publish", err)
}

// homeBlocks leaves out whole sections that find no room, so that no card shows its
// buttons without its arguments. The last one always shows, as it leads to the rest.
func homeBlocks(page message.Message) (blocks []slackgo.Block) {
	end := len(page.Sections) - 1
	if end < 0 {
		return nil
	}
	last := render(page.Sections[end]).blocks
	for _, section := range page.Sections[:end] {
		if more := render(section).blocks; len(blocks)+len(more)+1+len(last) <= maxViewBlocks {
			blocks = append(append(blocks, more...), slackgo.NewDividerBlock())
		}
	}
	return append(blocks, last...)
}

// Suggest fills the agent view's list of prompts. Other apps have none.
func (a *App) Suggest(ctx context.Context, to surface.Address, title string, suggestions []message.Suggestion) error {
	const mostPrompts = 4
	if !a.config.AgentView {
		return nil
	}
	prompts := slackgo.AssistantThreadsSetSuggestedPromptsParameters{ChannelID: to.Channel, Title: title}
	for _, s := range suggestions[:min(len(suggestions), mostPrompts)] {
		prompts.AddPrompt(shorten(oneLine(s.Title), maxButtonRunes), escape(s.Text))
	}
	return failure("assistant.threads.setSuggestedPrompts", a.api.SetAssistantThreadsSuggestedPromptsContext(ctx, prompts))
}
