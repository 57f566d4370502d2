package catalog

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/locales"
	"errand/models"
)

func TestTheHealthAddressIsPolled(t *testing.T) {
	inOffice(t, func(o *office) {
		var status atomic.Int32
		o.pages.HandleFunc("/health", func(w http.ResponseWriter, r *http.Request) {
			assert.Empty(o, r.URL.RawQuery, "it gets no credentials")
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "disk\x00 full\xff", int(status.Load()))
		})
		o.pages.HandleFunc("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		o.pages.HandleFunc("/moving", func(http.ResponseWriter, *http.Request) {
			assert.NoError(o, o.put(o.admin, func(i *models.Integration) { i.HealthURL = "" }))
		})
		poll := func(path string, answer int32, enabled bool) models.Check {
			status.Store(answer)
			require.NoError(o, o.put(o.admin, func(i *models.Integration) {
				i.Connection.URL, i.HealthURL, i.Enabled = o.desk.URL+"?api_key=k3y", "http://"+o.desk.Address+path, enabled
			}))
			require.NoError(o, o.pollAll(o.Context(), pollJob{}))
			return o.stored().Condition()
		}

		down := poll("/health", 503, true)
		assert.Equal(o, models.Failing, down.State)
		assert.Contains(o, down.Problem.In(locales.English), "answered 503")
		assert.Equal(o, "disk full\uFFFD\n", down.Answer)
		examined := o.examine(o.stored())
		assert.Equal(o, models.Failing, examined.State, "it counts although the tools can be listed")
		assert.Zero(o, examined.Remark())
		assert.Contains(o, poll("/health", 302, true).Problem.In(locales.English), "answered 302")
		assert.Equal(o, models.Healthy, poll("/health", 200, true).State)
		assert.Equal(o, models.Healthy, poll("/health", 503, false).State, "nobody asks while it is off")
		assert.Contains(o, poll("/cut", 0, true).Problem.In(locales.English), "could not be reached")
		poll("/moving", 0, true)
		assert.Zero(o, o.stored().LastPoll, "an old address does not speak for it")
	})
}

func TestAServerThatWantsAnAccountIsUnproven(t *testing.T) {
	inOffice(t, func(o *office) {
		o.desk.SetTokens("k3y")
		require.NoError(o, o.put(o.admin, func(i *models.Integration) { i.Connection.Auth = models.NewAuth(models.TokenAuth, "", nil) }))
		assert.Equal(o, models.Unproven, o.examine(o.stored()).State)
		assert.Equal(o, models.Unproven, o.stored().LastCheck.State)
		assert.Contains(o, o.examine(o.stored()).Remark().In(locales.English), "connect an account")
		_, err := o.Examine(o.Context(), o.builder, o.stored())
		assert.ErrorContains(o, err, "owner or an admin")
	})
}

func TestAHealthyPollHidesNoWrongAddress(t *testing.T) {
	inOffice(t, func(o *office) {
		o.pages.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/html") })
		page := "http://" + o.desk.Address + "/page"
		require.NoError(o, o.put(o.admin, func(i *models.Integration) { i.Connection.URL, i.HealthURL = page, page }))
		o.examine(o.stored())
		require.NoError(o, o.pollAll(o.Context(), pollJob{}))
		assert.Contains(o, o.stored().Condition().Problem.In(locales.English), "a web page, and no MCP server")
	})
}
