package peers

import (
	_ "embed" // the script that draws a card
	"encoding/json"
	"fmt"

	"github.com/stretchr/testify/assert"
)

//go:embed cards.js
var drawCard string

// DrawCards fills the page with Adaptive Cards, and checks each with Microsoft's renderer.
func (c *Chromium) DrawCards(cards ...json.RawMessage) {
	c.t.Helper()
	c.Open("about:blank")
	style, _ := json.Marshal("<style>" + string(File(c.t, "adaptivecards/dist/adaptivecards.css")) + "</style>") // a text always encodes
	c.Until(fmt.Sprintf("%s;\n%s;\ndocument.head.innerHTML = %s; 'loaded'", File(c.t, "adaptivecards/dist/adaptivecards.min.js"), drawCard, style))
	for _, card := range cards {
		assert.Equal(c.t, "[]", c.Until(fmt.Sprintf("JSON.stringify(draw(%s))", card)), "%.300s", card)
	}
}
