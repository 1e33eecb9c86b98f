package proc

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/net"
	"golang.org/x/sys/unix"
)

// Channels lists the TCP sockets of these processes, and their Unix sockets that have a path, which are a server's.
// Pipes, and the peers of Unix sockets, are not known on macOS.
func Channels(pids []int) (map[int][]Channel, error) {
	channels := map[int][]Channel{}
	if len(pids) == 0 {
		return channels, nil
	}
	connections, tcpErr := net.Connections("tcp")
	idOf := func(c net.ConnectionStat) uint64 { return uint64(c.Pid)<<32 | uint64(c.Fd) }
	var sockets []tcpSocket
	for _, c := range connections {
		sockets = append(sockets, tcpSocket{id: idOf(c), local: endpointOf(c.Laddr), remote: endpointOf(c.Raddr), listens: c.Status == "LISTEN"})
	}
	paired := pairTCP(sockets)
	local, unixErr := net.Connections("unix")
	for _, c := range append(connections, local...) {
		if pid := int(c.Pid); slices.Contains(pids, pid) {
			channel := paired[idOf(c)]
			if strings.HasPrefix(c.Laddr.IP, "/") {
				channel.Listens, channel.Path = true, c.Laddr.IP
			}
			channel.FD, channel.ID, channel.Reads, channel.Writes = int(c.Fd), idOf(c), true, true
			channels[pid] = append(channels[pid], channel)
		}
	}
	return channels, errors.Join(tcpErr, unixErr)
}

// endpointOf reads an address of lsof's, where * stands for every address.
func endpointOf(a net.Addr) netip.AddrPort {
	addr, err := netip.ParseAddr(strings.Trim(a.IP, "[]"))
	if err != nil {
		addr = netip.IPv6Unspecified()
	}
	return endpoint(addr, uint16(a.Port))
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
