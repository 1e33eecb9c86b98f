package proc

import "golang.org/x/sys/unix"

// Channels lists the sockets and pipes of these processes.
func Channels(pids []int) (map[int][]Channel, error) {
	return xnuChannels(procInfo, pids, everyPID), nil
}

// ReadDetails reads a process's arguments, folder and signal handlers.
func ReadDetails(pid int) Details {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, argv, _ := parseProcArgs(block)
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return Details{Argv: argv, Cwd: Cwd(pid), HandlesTerm: err == nil && k.Proc.P_sigcatch&termBit != 0}
}

// Service names the launchd job that a process runs in, or is "". Children inherit it.
func Service(pid int) string {
	const variable = "XPC_SERVICE_NAME"
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, _, env := parseProcArgs(block)
	if name := parseEnv(env, map[string]bool{variable: true})[variable]; name != "0" {
		return name
	}
	return ""
}
