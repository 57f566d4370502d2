package google

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPeopleAreFound(t *testing.T) {
	d := newDesk(t)
	d.ana.AddContact("Bo Berg", "bo@berg.example", "+49 30 1234", "Berg AG")
	for i := range 31 {
		d.ana.AddContact(fmt.Sprint("Cy ", i), "cy@berg.example", "", "")
	}
	assert.JSONEq(t, `{"people":[{"name":"Bo Berg","emails":["bo@berg.example"],"phones":["+49 30 1234"],"company":"Berg AG"}]}`, d.ok("contacts_search", `{"query":"berg"}`).Raw)
	assert.True(t, d.ok("contacts_search", `{"query":"cy"}`).Get("more_with_a_longer_query").Bool())
	assert.JSONEq(t, `{"people":[{"name":"ana","emails":["ana@acme.example"],"job":"Buyer","department":"Purchasing"}]}`, d.ok("people_search", `{"query":"an"}`).Raw)
	assert.JSONEq(t, `{"people":[]}`, d.ok("people_search", `{"query":"an&readMask=x"}`).Raw)
}
