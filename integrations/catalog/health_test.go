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
			return o.stored().LastCheck
		}

		down := poll("/health", 503, true)
		assert.Equal(o, models.Failing, down.State)
		assert.Contains(o, down.Problem.In(locales.English), "answered 503")
		assert.Equal(o, "disk full\uFFFD\n", down.Answer)
		assert.Equal(o, models.Failing, o.examine(o.stored()).State, "it counts although the tools can be listed")
		assert.Contains(o, poll("/health", 302, true).Problem.In(locales.English), "answered 302")
		assert.Equal(o, models.Healthy, poll("/health", 200, true).State)
		assert.Equal(o, models.Healthy, poll("/health", 503, false).State, "nobody asks while it is off")
		assert.Contains(o, poll("/cut", 0, true).Problem.In(locales.English), "could not be reached")
		assert.Zero(o, poll("/moving", 0, true), "an old address does not speak for it")
	})
}

func TestAServerThatWantsAnAccountIsUnproven(t *testing.T) {
	inOffice(t, func(o *office) {
		o.desk.SetTokens("k3y")
		require.NoError(o, o.put(o.admin, func(i *models.Integration) { i.Connection.Auth = models.NewAuth(models.TokenAuth, "", nil) }))
		assert.Equal(o, models.Unproven, o.examine(o.stored()).State)
		assert.Equal(o, models.Unproven, o.stored().LastCheck.State)
		_, err := o.Examine(o.Context(), o.builder, o.stored())
		assert.ErrorContains(o, err, "owner or an admin")
	})
}
