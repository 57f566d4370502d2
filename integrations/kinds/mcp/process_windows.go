package mcp

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

var inherited = []string{"PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// interruptGroup kills, as Windows has no signal that asks a program to end.
func interruptGroup(leader *os.Process) { killGroup(leader) }

func killGroup(leader *os.Process) {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() != nil {
		_ = leader.Kill() // fails when it is gone, which is the aim
	}
}

// killOrphans does nothing: the id of an ended process may already be another's.
func killOrphans(*os.Process) {}
