package proc

import (
	"net/netip"
	"slices"
	"testing"

	"agentwall/proc/xnu"
)

// socketsByPID stands in for macOS's kernel.
type socketsByPID map[int][]xnu.Socket

func (s socketsByPID) Sockets(pid int) []xnu.Socket { return s[pid] }
func (socketsByPID) Pipes(int) []xnu.Pipe           { return nil }

func TestOnMacOSAServersClientsAreFoundInOtherProcesses(t *testing.T) {
	at := netip.MustParseAddrPort
	server, client := at("127.0.0.1:3000"), at("127.0.0.1:50000")
	kernel := socketsByPID{
		10: {
			{ID: 1, TCP: true, Listens: true, Local: at("0.0.0.0:3000")}, {ID: 2, TCP: true, Local: server, Remote: client},
			{ID: 3, Listens: true, Path: "/tmp/s"}, {ID: 4, Path: "/tmp/s", Peer: 6},
			{ID: 7, TCP: true, Listens: true, Local: at("[::1]:3000")},
		},
		20: {{ID: 5, TCP: true, Local: client, Remote: server}, {ID: 6, Peer: 4, PeerPath: "/tmp/s"}},
	}
	var clients [][]uint64
	for _, c := range xnuChannels(kernel, []int{10}, func() []int { return []int{10, 20} })[10] {
		clients = append(clients, c.Clients)
	}
	if !slices.EqualFunc(clients, [][]uint64{{5}, {5}, {6}, {6}, nil}, slices.Equal) {
		t.Errorf("the clients are %v", clients)
	}
	if ports := xnuPorts(kernel, []int{10, 20}); !slices.Equal(ports[10], []int{3000}) || len(ports[20]) > 0 {
		t.Errorf("the ports are %v", ports)
	}
}
