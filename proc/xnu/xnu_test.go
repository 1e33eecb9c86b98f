package xnu

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"syscall"
	"testing"
)

// openAs is a descriptor, with the kernel's answer about it.
type openAs struct {
	fdType uint32
	flavor int
	answer []byte
	err    error
}

func encode[T fileInfo | pipeInfo | socketInfo | tcpInfo | unixInfo | uniqueInfo](info T) []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, info)
	return raw
}

func file(flags uint32, dev int32, inode uint64) openAs {
	return openAs{fdType: typeFile, flavor: flavorFile, answer: encode(fileInfo{Flags: flags, Dev: dev, Inode: inode})}
}

func pipe(flags uint32, id, peer uint64) openAs {
	return openAs{fdType: typePipe, flavor: flavorPipe, answer: encode(pipeInfo{Flags: flags, ID: id, Peer: peer})}
}

func socket(info socketInfo, protocol []byte) openAs {
	copy(info.Protocol[:], protocol)
	return openAs{fdType: typeSocket, flavor: flavorSocket, answer: encode(info)}
}

// kernelWith answers for processes whose descriptors are numbered from 1.
func kernelWith(processes map[int][]openAs) Call {
	return func(call, pid, flavor int, fd uint64, buffer []byte) (int, error) {
		open := processes[pid]
		if call == callProcess {
			var list []byte
			for i, o := range open {
				list, _ = binary.Append(list, binary.LittleEndian, descriptor{FD: int32(i + 1), Type: o.fdType})
			}
			if buffer == nil {
				return len(list) + 160, nil
			}
			return copy(buffer, list), nil
		}
		if int(fd) > len(open) || open[fd-1].flavor != flavor {
			return 0, syscall.EBADF
		}
		return copy(buffer, open[fd-1].answer), open[fd-1].err
	}
}

func TestTheLockerIsNeitherAWatcherNorAChildThatInheritedTheFile(t *testing.T) {
	locked := file(openToWrite|wasLocked, -5, 7)
	kernel := kernelWith(map[int][]openAs{
		10: {file(openToRead, -5, 7)}, 20: {pipe(0, 1, 2), locked}, 21: {locked}, 30: {locked},
		40: {file(wasLocked, 6, 7), file(wasLocked, -5, 8)},
	})
	dev := int32(-5)
	for want, parents := range map[int][]map[int]int{20: {{10: 1, 20: 1, 21: 20, 40: 1}}, 0: {{10: 1, 40: 1}, {20: 1, 30: 1}}} {
		for _, among := range parents {
			if got := kernel.Locker(among, uint64(dev), 7); got != want {
				t.Errorf("among %v got %d, want %d", among, got, want)
			}
		}
	}
	if open, locked := kernel.Uses(10, uint64(dev), 7); !open || locked {
		t.Errorf("for the watcher, open is %v and locked is %v", open, locked)
	}
}

func TestAnOutputIsLostOnlyIfTheKernelSaysSo(t *testing.T) {
	for want, outputs := range map[Output][]openAs{
		Revoked:        {{flavor: flavorFile, err: syscall.ENOENT}},
		PipeUnread:     {pipe(openToWrite, 5, 0)},
		SocketDeserted: {socket(socketInfo{Kind: kindUnix, State: stateDisconnected}, nil)},
		Connected: {
			file(openToWrite, 1, 1), pipe(openToWrite, 5, 6), socket(socketInfo{Kind: kindUnix}, nil),
			{flavor: flavorFile, err: syscall.EPERM}, {flavor: flavorPipe, answer: pipe(0, 5, 6).answer[:168]},
		},
	} {
		for i, output := range outputs {
			if got := kernelWith(map[int][]openAs{9: {output}}).OutputOf(9); got != want {
				t.Errorf("output %d: got %d, want %d", i, got, want)
			}
		}
	}
}

func TestPipesAndSocketsAreDecoded(t *testing.T) {
	var server unixInfo
	copy(server.Path[:], "/tmp/s")
	server.Peer = 8
	kernel := kernelWith(map[int][]openAs{9: {
		pipe(openToRead, 6, 5), pipe(openToWrite, 5, 6),
		socket(socketInfo{ID: 1, Kind: kindTCP, Options: optionListens}, encode(tcpInfo{LocalPort: [4]byte{0x0b, 0xb8}})),
		socket(socketInfo{ID: 2, Kind: kindTCP}, encode(tcpInfo{
			Version: addressIsIPv4, Local: [16]byte{12: 127, 15: 1}, LocalPort: [4]byte{1, 0},
			Remote: [16]byte{12: 127, 15: 2}, RemotePort: [4]byte{0, 80},
		})),
		socket(socketInfo{ID: 3, Kind: kindUnix}, encode(server)), socket(socketInfo{ID: 4}, nil),
	}})
	if got := kernel.Pipes(9); !slices.Equal(got, []Pipe{{FD: 1, ID: 5, Reads: true}, {FD: 2, ID: 5, Writes: true}}) {
		t.Errorf("got %+v", got)
	}
	at := netip.MustParseAddrPort
	if got := kernel.Sockets(9); !slices.Equal(got, []Socket{
		{FD: 3, ID: 1, TCP: true, Listens: true, Local: at("[::]:3000"), Remote: at("[::]:0")},
		{FD: 4, ID: 2, TCP: true, Local: at("127.0.0.1:256"), Remote: at("127.0.0.2:80")},
		{FD: 5, ID: 3, Peer: 8, Path: "/tmp/s"},
	}) {
		t.Errorf("got %+v", got)
	}
}

func TestASignalFollowsAnExecAndNotAReusedPid(t *testing.T) {
	for name, c := range map[string]struct {
		becomes uniqueInfo
		want    error
	}{
		"no change": {uniqueInfo{ID: 70, Version: 1}, nil},
		"an exec":   {uniqueInfo{ID: 70, Version: 2}, nil},
		"a reuse":   {uniqueInfo{ID: 71, Version: 2}, syscall.ESRCH},
	} {
		now, delivered := uniqueInfo{ID: 70, Version: 1}, false
		kernel := Call(func(call, _, flavor int, _ uint64, buffer []byte) (int, error) {
			if call == callProcess {
				return copy(buffer, encode(now)), nil
			}
			// The change comes at the worst moment: after the last look.
			now = c.becomes
			var token auditToken
			if _, err := binary.Decode(buffer, binary.LittleEndian, &token); err != nil || token.PID != 9 || token.Version != now.Version {
				return 0, syscall.ESRCH
			}
			delivered = flavor == int(syscall.SIGTERM)
			return 0, nil
		})
		pinned, _ := kernel.Pin(9)
		if err := Signal(kernel, pinned, syscall.SIGTERM); !errors.Is(err, c.want) || delivered != (c.want == nil) {
			t.Errorf("%s: got %v, and delivered is %v", name, err, delivered)
		}
	}
}
