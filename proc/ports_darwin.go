package proc

import "slices"

// Ports maps each of these processes to the TCP ports that it listens on.
func Ports(pids []int) map[int][]int { return xnuPorts(procInfo, pids) }

// portInUse knows only the sockets of the processes that this user may inspect.
func portInUse(port int) bool {
	for _, ports := range Ports(everyPID()) {
		if slices.Contains(ports, port) {
			return true
		}
	}
	return false
}
