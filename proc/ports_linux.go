package proc

import (
	"bufio"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Ports maps each of these processes to the TCP ports that it listens on.
func Ports(pids []int) map[int][]int {
	ports := map[int][]int{}
	var listeners map[uint64]int
	for _, pid := range pids {
		for _, link := range descriptors(pid) {
			if !strings.HasPrefix(link, "socket:[") {
				continue
			}
			if listeners == nil {
				listeners = listeningSockets()
			}
			if port, ok := listeners[socketInode(link)]; ok {
				ports[pid] = append(ports[pid], port)
			}
		}
	}
	return ports
}

func portInUse(port int) bool {
	return slices.Contains(slices.Collect(maps.Values(listeningSockets())), port)
}

// listeningSockets maps the inode of each to its port.
func listeningSockets() map[uint64]int {
	listeners := map[uint64]int{}
	readListeners("/proc/net/tcp", listeners)
	readListeners("/proc/net/tcp6", listeners)
	return listeners
}

// readListeners stops at the first connection, since the kernel lists listeners first.
func readListeners(path string, byInode map[uint64]int) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	const listening = "0A"
	lines := bufio.NewScanner(file)
	for lines.Scan(); lines.Scan(); {
		f := strings.Fields(lines.Text())
		if len(f) < 10 || f[3] != listening {
			return
		}
		_, hex, _ := strings.Cut(f[1], ":")
		port, _ := strconv.ParseUint(hex, 16, 16)
		inode, _ := strconv.ParseUint(f[9], 10, 64)
		byInode[inode] = int(port)
	}
}
