package peers

import (
	"net"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// listenIn makes the socket on a thread that has entered the namespace. Left locked, that thread serves nothing else.
func listenIn(namespace, address string) (listener net.Listener, err error) {
	file, err := os.Open("/run/netns/" + namespace)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = unix.Setns(int(file.Fd()), unix.CLONE_NEWNET); err == nil {
			listener, err = net.Listen("tcp4", address)
		}
	}()
	<-done
	return listener, err
}
