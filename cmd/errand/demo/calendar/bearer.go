package calendar

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

type grantKey struct{}

// signedIn lets through what carries a live access token, and tells everyone
// else where to get one.
func (p provider) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		var found *grant
		err := p.store.use(func(s *state) error {
			found = s.findGrant(func(g *grant) bool { return p.now().Before(g.Access[digest(token)]) })
			return nil
		})
		switch {
		case err != nil:
			refuse(w, err)
		case found == nil || !strings.EqualFold(scheme, "Bearer"):
			challenge := fmt.Sprintf("Bearer resource_metadata=%q, scope=%q", origin(r)+resourceMetadataPath, strings.Join(scopes, " "))
			if token != "" {
				challenge += fmt.Sprintf(", error=%q", invalidToken)
			}
			w.Header().Set("WWW-Authenticate", challenge)
			refuse(w, invalidToken)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), grantKey{}, found)))
		}
	})
}

func grantOf(ctx context.Context) *grant { return ctx.Value(grantKey{}).(*grant) }
