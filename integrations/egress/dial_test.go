package egress

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDial(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	address := "localhost:" + port

	for entry, allows := range map[string]bool{"": false, address: true, "127.0.0.0/8:" + port: true, "localhost:1": false, "http://" + address: false} {
		guard, err := New([]string{entry})
		require.NoError(t, err)
		conn, err := guard.Dial(t.Context(), "tcp4", address)
		if allows {
			require.NoError(t, err, entry)
			conn.Close()
		} else {
			require.ErrorIs(t, err, ErrRefused, entry)
		}
		_, err = guard.Dial(t.Context(), "udp", address)
		require.ErrorIs(t, err, ErrRefused)
	}
	_, err = PublicDial(t.Context(), "tcp4", address)
	require.ErrorIs(t, err, ErrRefused)
}
