package egress

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
)

// ruling applies the rules to a URL whose host resolved to an address. It connects to nothing.
func ruling(t *testing.T, allow, address, resolved string) error {
	guard, err := New(strings.Split(allow, ","))
	require.NoError(t, err)
	u, err := url.Parse(address)
	require.NoError(t, err)
	to, ok := destinationOf(u)
	require.True(t, ok)
	return guard.allowed.check(guard.allowed.clearanceOf(u, to), to.String(), netip.AddrPortFrom(netip.MustParseAddr(resolved), to.port))
}

var advice = regexp.MustCompile(`ERRAND_EGRESS_ALLOW=(\S+)`)

func TestReservedAddressesAreRefusedWithAdviceThatWorks(t *testing.T) {
	for resolved := range strings.FieldsSeq(`
		127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 255.255.255.255
		169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254
		::1 :: fc00::1 fe80::1 fe80::1%eth0 ff02::1
		::ffff:127.0.0.1 ::ffff:169.254.169.254 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1::1 2001::1`) {
		literal := &url.URL{Scheme: "https", Host: netip.AddrPortFrom(netip.MustParseAddr(resolved), 8443).String()}
		for _, address := range []string{"https://wiki.example/mcp", literal.String()} {
			err := ruling(t, "", address, resolved)
			require.ErrorIs(t, err, ErrRefused, resolved)
			assert.ErrorIs(t, err, kind.ErrNotSent)
			assert.NoError(t, ruling(t, advice.FindStringSubmatch(err.Error())[1], address, resolved))
		}
	}
}

func TestEntries(t *testing.T) {
	const public, private = "93.184.216.34", "10.2.3.4"
	for _, c := range []struct {
		allow, url, resolved string
		allowed              bool
	}{
		{"", "https://a.example:8443", public, true},
		{"", "https://a.example", "2606:4700::1", true},
		{"", "https://a.example", "::ffff:" + public, true},
		{"", "http://a.example", public, false},
		{"10.0.0.0/8", "http://a.example", public, false},

		{"10.2.0.0/16", "http://a.example:81", private, true},
		{"10.2.0.0/16", "https://a.example", "10.3.0.1", false},
		{"10.2.0.0/16:5432", "https://a.example:5432", private, true},
		{"10.2.0.0/16:5432", "https://a.example", private, false},
		{" other.example, 10.2.3.4:80 ,", "http://a.example", private, true},
		{"fd00::/8", "https://a.example", "fd00::1", true},
		{"fd00::/8:443", "https://a.example", "fd00::1", true},
		{"[fd00::]/8:444", "https://a.example", "fd00::1", false},
		{"[::1]:80", "http://localhost", "::1", true},
		{"::1", "http://localhost:81", "::1", true},

		{"A.example", "http://a.EXAMPLE.:81", private, true},
		{"a.example:443", "https://a.example", private, true},
		{"a.example:443", "http://a.example", private, false},
		{"a.example", "https://b.a.example", private, false},
		{"a.example", "https://a.example", "169.254.169.254", false},

		{"http://a.example", "http://a.example:80/any", private, true},
		{"http://a.example", "http://a.example.evil.example", private, false},
		{"http://a.example", "http://a.example@evil.example", private, false},
		{"http://a.example", "http://a.example:8080", private, false},
		{"https://a.example:81", "http://a.example:81", private, false},
		{"http://a.example/mcp/", "http://a.example/mcp?x=1", private, true},
		{"http://a.example/mcp", "http://a.example/mcp/v2", private, true},
		{"http://a.example/mcp", "http://a.example/mcp-admin", private, false},
		{"http://a.example/mcp", "http://a.example/mcp/../admin", private, false},
		{"http://a.example/mcp", "http://a.example/mcp/%2e%2e/admin", private, false},
		{"http://a.example/mcp", "http://a.example/mcp/%252e%252e/admin", private, false},
		{"http://a.example/mcp", "http://a.example/mcp/..;/admin", private, false},
	} {
		err := ruling(t, c.allow, c.url, c.resolved)
		assert.Equal(t, c.allowed, err == nil, "%+v: %v", c, err)
	}
}

func TestBadEntriesAreNamed(t *testing.T) {
	for _, entry := range []string{
		"*", "*.example.com", "10.0.0.0/33", "10.0.0", "10.0.0.256", "a.example:0", "a.example:http", "a.example:", ":80", "a.example/mcp",
		"a b", "ftp://a.example", "http://", "http://a.example:99999", "http://u@a.example", "http://a.example/?q", "https://*.example",
	} {
		_, err := New([]string{"fine.example", entry})
		assert.ErrorContains(t, err, `"`+entry+`"`)
	}
}

func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"10.2.0.0/16:5432", "[::1]:80", "http://a.example/mcp", "a.example", "fe80::1%eth0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		guard, err := New([]string{entry})
		if err != nil || strings.ContainsAny(entry, "/1") || strings.Contains(strings.ToLower(entry), "ffff") {
			return
		}
		u := &url.URL{Scheme: "https", Host: "1.example"}
		to, _ := destinationOf(u)
		err = guard.allowed.check(guard.allowed.clearanceOf(u, to), to.String(), netip.MustParseAddrPort("10.0.0.1:443"))
		assert.ErrorIs(t, err, ErrRefused, "an entry opened what it does not name")
	})
}
