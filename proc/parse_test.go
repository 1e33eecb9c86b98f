package proc

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// statLine has 0 in every field that is not given by its number in proc(5).
func statLine(name, state string, fields map[int]int64) []byte {
	line := fmt.Appendf(nil, "42 (%s) %s", name, state)
	for n := 4; n <= 54; n++ {
		line = fmt.Appendf(line, " %d", fields[n])
	}
	return append(line, '\n')
}

func TestParseStat(t *testing.T) {
	boot := time.Unix(1e9, 0)
	for _, name := range []string{"", "a b", ") Z 1 (", "a\nb", "\xff))"} {
		want := Process{
			Identity: Identity{PID: 42, Start: 1 << 36}, PPID: 7, Session: 8, TTY: 34816, Comm: name,
			Started: boot.Add(tick << 36), RSS: uint64(os.Getpagesize()) << 33, CPUTime: 3 * time.Second,
		}
		got, err := parseStat(statLine(name, "S", map[int]int64{4: 7, 6: 8, 7: 34816, 8: -1, 14: 100, 15: 200, 22: 1 << 36, 24: 1 << 33}), boot)
		if err != nil || got != (stat{Process: want}) {
			t.Errorf("%q: %+v, %v", name, got, err)
		}
	}
	for _, tc := range []struct {
		state  string
		fields map[int]int64
		want   [4]bool // zombie, stopped, kernel, thread
	}{
		{"Z", map[int]int64{20: 1}, [4]bool{0: true}}, {"Z", map[int]int64{20: 2}, [4]bool{}}, {"T", nil, [4]bool{1: true}},
		{"I", map[int]int64{9: 0x208040}, [4]bool{2: true}}, {"S", map[int]int64{38: -1}, [4]bool{3: true}},
	} {
		if s, err := parseStat(statLine("x", tc.state, tc.fields), boot); err != nil || [4]bool{s.Zombie, s.Stopped, s.Kernel, s.thread} != tc.want {
			t.Errorf("%+v: %+v, %v", tc, s, err)
		}
	}
	// Zeros are no refusal: a process has them in the middle of an exec.
	for address, private := range map[int64]bool{0: false, 1: true, 0x400000: false} {
		if s, _ := parseStat(statLine("x", "S", map[int]int64{26: address, 27: address}), boot); s.Private != private {
			t.Errorf("with its code at %#x: %+v", address, s)
		}
	}
	whole := statLine("x", "S", nil)
	for cut := range 70 {
		if _, err := parseStat(whole[:cut], boot); err == nil {
			t.Errorf("%q was accepted", whole[:cut])
		}
	}
}

func TestParseLocksSkipsWaitersAndLeases(t *testing.T) {
	got := parseLocks("1: FLOCK ADVISORY WRITE 5 fe:10:77 0 EOF\n1: -> FLOCK ADVISORY WRITE 6 fe:10:77 0 EOF\n" +
		"2: OFDLCK ADVISORY READ -1 00:2a:78 0 EOF\n3: LEASE ACTIVE READ 7 fe:10:79 0 EOF\n")
	if fmt.Sprint(got) != "map[77:[{5 254:16}] 78:[{-1 0:42}]]" {
		t.Error(got)
	}
}

func TestSharedFolders(t *testing.T) {
	ours := parseMounts(`1 0 8:1 / / rw shared:1 - ext4 /dev/a rw
2 1 0:5 / /net\040home rw - nfs4 s:/ rw
3 1 8:2 /src /bound rw - ext4 /dev/b rw
4 1 0:6 /@home /home rw - btrfs /dev/c rw,subvol=/@home
5 1 0:7 / /ssh rw - fuse.sshfs h: rw
6 1 0:8 / /covered rw - nfs s:/ rw
7 6 0:9 / /covered rw - tmpfs tmpfs rw
garbage -
`)
	for dir, want := range map[string]string{"/net home/a": "nfs4", "/ssh": "sshfs", "/bound/a": "container", "/net homely": "", "/home/a": "", "/covered": ""} {
		inside, outside := sharedReason(ours, dir, true), sharedReason(ours, dir, false)
		if !strings.Contains(inside, want) || (inside == "") != (want == "") || (outside == "") != (want == "" || want == "container") {
			t.Errorf("%s: %q in a container, %q outside", dir, inside, outside)
		}
	}
	theirs := parseMounts("9 0 8:2 /src/app /app rw - ext4 /dev/b rw\n")
	for dir, want := range map[string]bool{"/bound": true, "/bound/app/x": true, "/bound/apple": false, "/src/app": false} {
		if visibleIn(ours, theirs, dir) != want {
			t.Errorf("%s: want %v", dir, want)
		}
	}
	if !nested("a\nNSpid:\t9\t1\n") || nested("a\nNSpid:\t9\nb c\n") {
		t.Error("NSpid was misread")
	}
}

func TestMacRecords(t *testing.T) {
	got := kinfo{pid: 42, ppid: 1, tty: -1, state: 5, sec: 1700000000, usec: 7, comm: []byte("node\x00old")}.process()
	want := Process{Identity: Identity{PID: 42, Start: 1700000000000007}, PPID: 1, Comm: "node", Started: time.Unix(1700000000, 7000), Zombie: true}
	if got != want {
		t.Errorf("%+v", got)
	}
	if launchd, kernel := (kinfo{pid: 1, flag: 0x200}).process(), (kinfo{pid: 2, flag: 0x200, state: 4}).process(); launchd.Kernel || !kernel.Kernel || !kernel.Stopped {
		t.Error(launchd, kernel)
	}
	for err, want := range map[error]Presence{syscall.ESRCH: Absent, syscall.EPERM: Hidden, nil: Hidden} {
		if unreadPresence(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
	for block, want := range map[string]string{
		"\x03\x00\x00\x00/bin/x\x00\x00\x00x\x00\x00HOME=arg\x00KEY=k\x00HOME=/a\x00HOME=/b\x00": `"/bin/x" ["x" "" "HOME=arg"] map[HOME:/a]`,
		"\xff\xff\xff\xff/bin/x\x00x": `"/bin/x" ["x"] map[]`, "\x01": `"" [] map[]`,
	} {
		exe, argv, env := parseProcArgs([]byte(block))
		if got := fmt.Sprintf("%q %q %v", exe, argv, parseEnv(env, map[string]bool{"HOME": true})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
