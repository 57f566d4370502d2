//go:build unix

package mcp

import (
	"os"
	"syscall"
)

var inherited = []string{"PATH", "HOME", "TMPDIR"}

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Signalling fails when the group is gone, which is the aim.

func interruptGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

func killOrphans(leader *os.Process) { killGroup(leader) }
