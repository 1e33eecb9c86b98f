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
