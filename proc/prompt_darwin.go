package proc

import "golang.org/x/sys/unix"

func environBlock(pid int) []byte {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, _, env := parseProcArgs(block)
	return env
}

// foregroundGroup is the process group that has a process's terminal.
func foregroundGroup(pid int) int {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(k.Eproc.Tpgid)
}
