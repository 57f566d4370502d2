package slackfake

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
)

// maxPage is below what Slack gives, which it may be, so that tests page.
const maxPage = 15

type entry struct {
	Type     string          `json:"type"`
	User     string          `json:"user"`
	BotID    string          `json:"bot_id,omitempty"`
	TS       string          `json:"ts"`
	Thread   string          `json:"thread_ts,omitempty"`
	Text     string          `json:"text"`
	Blocks   json.RawMessage `json:"blocks,omitempty"`
	Files    []File          `json:"files,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

type paging struct {
	Next string `json:"next_cursor"`
}

func (p Post) entry(withMetadata bool) entry {
	e := entry{Type: "message", User: p.author, TS: p.TS, Thread: p.Thread, Text: escape(p.Text)}
	if p.author == BotUser {
		e.BotID, e.Text, e.Blocks = BotID, p.Fallback, p.Blocks
	}
	if e.Files = p.files; withMetadata {
		e.Metadata = p.metadata
	}
	return e
}

func (s *Server) history(args url.Values) reply {
	found := s.entries(args, func(p *Post) bool { return p.Thread == "" })
	slices.Reverse(found)
	return s.page(args, found)
}

func (s *Server) replies(args url.Values) reply {
	root := args.Get("ts")
	if s.hasChannel(args.Get("channel")) && s.find(args.Get("channel"), root) == nil {
		return reply{Error: "thread_not_found"}
	}
	return s.page(args, s.entries(args, func(p *Post) bool { return p.TS == root || p.Thread == root }))
}

func (s *Server) entries(args url.Values, wanted func(*Post) bool) (found []entry) {
	oldest, _ := strconv.ParseFloat(args.Get("oldest"), 64)
	for _, post := range s.posts {
		ts, _ := strconv.ParseFloat(post.TS, 64)
		if post.Channel == args.Get("channel") && post.VisibleTo == "" && ts > oldest && wanted(post) {
			found = append(found, post.entry(isTrue(args.Get("include_all_metadata"))))
		}
	}
	return found
}

func (s *Server) page(args url.Values, all []entry) reply {
	if !s.hasChannel(args.Get("channel")) {
		return reply{Error: "channel_not_found"}
	}
	first, _ := strconv.Atoi(args.Get("cursor"))
	size, _ := strconv.Atoi(args.Get("limit"))
	if size <= 0 || size > maxPage {
		size = maxPage
	}
	answer := reply{Messages: all[min(first, len(all)):min(first+size, len(all))]}
	if answer.HasMore = first+size < len(all); answer.HasMore {
		answer.Paging.Next = strconv.Itoa(first + size)
	}
	return answer
}
