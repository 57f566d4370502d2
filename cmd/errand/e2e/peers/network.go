package peers

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Network is a network namespace of the test's own, as a company's network. Nothing outside reaches what listens in it.
type Network struct {
	// Gateway is the one address outside that it reaches.
	Gateway string

	t    testing.TB
	name string
}

// NewNetwork makes one, and removes it when the test ends.
func NewNetwork(t testing.TB) *Network {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("needs root on Linux, to make a network namespace")
	}
	if _, err := exec.LookPath("ip"); err != nil {
		Missing(t, "needs iproute2, to make a network namespace")
	}
	var random [2]byte
	rand.Read(random[:])
	address := func(host byte) string { return fmt.Sprintf("198.18.%d.%d", random[0], random[1]&^3+host) } // set aside for tests
	n := &Network{Gateway: address(1), t: t, name: "errand" + rand.Text()[:8]}
	ip := func(line string) (string, error) {
		said, err := exec.Command("ip", strings.Fields(strings.ReplaceAll(line, "NAME", n.name))...).CombinedOutput()
		return string(said), err
	}
	if said, err := ip("netns add NAME"); err != nil {
		t.Skipf("this machine allows no network namespace: %s", said)
	}
	t.Cleanup(func() {
		_, _ = ip("link delete NAME") // if it was made
		said, err := ip("netns delete NAME")
		require.NoError(t, err, said)
	})
	for _, line := range []string{
		"link add NAME type veth peer name inside netns NAME", "address add " + n.Gateway + "/30 dev NAME", "link set NAME up",
		"-n NAME address add " + address(2) + "/30 dev inside", "-n NAME link set inside up", "-n NAME link set lo up",
	} {
		said, err := ip(line)
		require.NoError(t, err, "ip %s: %s", line, said)
	}
	return n
}

// Prefix starts a command line that runs inside.
func (n *Network) Prefix() []string { return []string{"ip", "netns", "exec", n.name} }

// Offer has one of the test's servers answer at a port of the network's own loopback address.
func (n *Network) Offer(port int, server string) {
	n.t.Helper()
	listener, err := listenIn(n.name, fmt.Sprint("127.0.0.1:", port))
	require.NoError(n.t, err)
	n.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(near, server)
		}
	}()
}

func forward(near net.Conn, server string) {
	defer near.Close()
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, near) // any error is the end
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}
