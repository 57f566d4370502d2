package commands

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseTakesCommandsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]Command{
		"Help":                          {Verb: Help},
		"?":                             {Verb: Help},
		"/help":                         {Verb: Help},
		" STOP!!! ":                     {Verb: Stop},
		"Stopp.":                        {Verb: Stop},
		"`new`":                         {Verb: New},
		"Tools?":                        {Verb: Tools},
		"tools\u00a0close ticket":       {Tools, "close ticket"},
		"Run: desk_close\nid=7":         {Run, "desk_close\nid=7"},
		"```\nrun desk_close id=7\n```": {Run, "desk_close id=7"},
		"run desk_close id=`7`":         {Run, "desk_close id=`7`"},
		"Remember that I use `vim`":     {Remember, "I use `vim`"},
		"Remember: my region is EMEA":   {Remember, "my region is EMEA"},
		"stop please":                   {Verb: Stop},
		"Bitte stopp!":                  {Verb: Stop},
		"Merk dir: Region EMEA":         {Remember, "Region EMEA"},
		"Forget 2.":                     {Forget, "2"},
		"Vergiss alle!":                 {Forget, "all"},
		"Bestätigen":                    {Verb: Confirm},
	} {
		assert.Equal(t, want, Parse(typed), typed)
	}
}

func TestSentenceThatBeginsLikeACommandIsNone(t *testing.T) {
	for _, typed := range []string{
		"", "...", "help me find a ticket", "stop the deployment", "new ticket for Contoso", "more like that", "notes from Monday",
		"remember to call Ben", "remember the ticket from Monday?", "remember", "note that it is urgent", "forget it", "forget", "forget 1 and 2", "helpdesk",
		"Remember the ticket from Monday? Please close it", "Remember the printer ticket. Close it", "Note: the customer is waiting",
	} {
		assert.Zero(t, Parse(typed), typed)
	}
}
