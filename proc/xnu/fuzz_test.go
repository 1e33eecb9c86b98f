package xnu

import (
	"encoding/binary"
	"strings"
	"testing"
)

// FuzzAnswers gives every question about a descriptor the same answer, at the length that was asked for or cut short.
func FuzzAnswers(f *testing.F) {
	f.Add(socket(socketInfo{Kind: kindTCP, ID: 9}, encode(tcpInfo{Version: addressIsIPv4})).answer, false)
	f.Add(socket(socketInfo{Kind: kindUnix, State: stateDisconnected}, []byte(strings.Repeat("x", 500))).answer, false)
	f.Add(pipe(openToRead, 7, 3).answer, false)
	f.Add(file(wasLocked, 0, 0).answer, true)
	f.Fuzz(func(t *testing.T, answer []byte, short bool) {
		list, _ := binary.Append(nil, binary.LittleEndian, []descriptor{{FD: 1, Type: typeFile}, {FD: 2, Type: typePipe}, {FD: 3, Type: typeSocket}})
		kernel := Call(func(call, _, _ int, _ uint64, buffer []byte) (int, error) {
			if call == callProcess {
				copy(buffer, list)
				return len(list), nil
			}
			if copy(buffer, answer); short {
				return len(buffer) - 1, nil
			}
			return len(buffer), nil
		})
		sockets, pipes := kernel.Sockets(1), kernel.Pipes(1)
		open, locked := kernel.Uses(1, 0, 0)
		if short && (len(sockets)+len(pipes) > 0 || open || kernel.OutputOf(1) != Connected) {
			t.Error("an answer that was cut short was believed")
		}
		if locked && !open || !short && (len(pipes) != 1 || pipes[0].FD != 2) {
			t.Errorf("the file is open: %v, and locked: %v; the pipes are %+v", open, locked, pipes)
		}
		for _, s := range sockets {
			if s.FD != 3 || s.TCP != s.Local.IsValid() || strings.ContainsRune(s.Path+s.PeerPath, 0) {
				t.Errorf("got %+v", s)
			}
		}
	})
}
