//go:build !linux

package peers

import (
	"errors"
	"net"
)

func listenIn(_, _ string) (net.Listener, error) { return nil, errors.ErrUnsupported }
