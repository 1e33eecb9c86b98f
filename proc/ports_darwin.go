package proc

import (
	"slices"

	"github.com/shirou/gopsutil/v4/net"
)

// Ports maps each of these processes to the TCP ports that it listens on.
func Ports(pids []int) map[int][]int {
	ports := map[int][]int{}
	if len(pids) == 0 {
		return ports
	}
	connections, _ := net.Connections("tcp")
	for _, c := range connections {
		if pid := int(c.Pid); c.Status == "LISTEN" && slices.Contains(pids, pid) {
			ports[pid] = append(ports[pid], int(c.Laddr.Port))
		}
	}
	return ports
}

// portInUse knows only the sockets that lsof shows to this user.
func portInUse(port int) bool {
	connections, _ := net.Connections("tcp")
	return slices.ContainsFunc(connections, func(c net.ConnectionStat) bool { return c.Status == "LISTEN" && int(c.Laddr.Port) == port })
}
