package harness

import (
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
)

// SpreadEvents has Slack deliver to some servers in turn, as a load balancer would.
func (o *Office) SpreadEvents(servers ...*Process) {
	var count atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		next := servers[int(count.Add(1))%len(servers)]
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(next.URL, "://")
	}})
	o.t.Cleanup(balancer.Close)
	o.Slack.DeliverTo(balancer.URL + "/slack/events")
}
