package proc

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const statTail = ") S 7 42 42 0 -1 4194304 0 0 0 0 1 2 0 0 20 0 1 0 9001 0 5 0 0 0 0 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"

func FuzzStat(f *testing.F) {
	for _, seed := range []string{"42 (sh" + statTail, "0 (x" + statTail, ") Z 1 (", "1 (a) S", "a\nb", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parseStat([]byte(text), time.Time{}); err == nil && CheckPID(int64(s.PID)) != nil {
			t.Errorf("got pid %d", s.PID)
		}
		// A process picks its own name, and must not pick its identity with it.
		s, err := parseStat([]byte("42 ("+text+statTail), time.Time{})
		if err != nil || s.Identity != (Identity{PID: 42, Start: 9001}) || s.PPID != 7 || s.Comm != text || s.Zombie || s.thread {
			t.Errorf("as a name it gave %+v, %v", s, err)
		}
	})
}

func FuzzMountinfo(f *testing.F) {
	for _, seed := range []string{"36 35 98:0 /a /b rw shared:1 - nfs4 host:/ rw\n", `my "disk"\040`, "- - - - - - -", "é\tx", ""} {
		f.Add(seed)
	}
	escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	f.Add("two\u00a0words")
	f.Add("caf\xe9")
	f.Fuzz(func(t *testing.T, text string) {
		mounts := parseMounts(text)
		if m, ok := mountOf(mounts, "/b/c"); ok && !Within("/b/c", m.point) || len(mounts) > strings.Count(text, "\n")+1 {
			t.Errorf("got %+v", mounts)
		}
		// Whatever its folder is called, a network mount is seen.
		point := "/mnt/" + text
		mounts = parseMounts("36 35 0:9 / " + escape.Replace(point) + " rw - nfs host:/ rw\n")
		if sharedReason(mounts, point, false) == "" {
			t.Errorf("%q was read as %+v", point, mounts)
		}
	})
}

func FuzzKernelLocks(f *testing.F) {
	for _, seed := range []string{"1: POSIX ADVISORY WRITE 9 fd:01:77 0 EOF", "1: -> FLOCK ADVISORY WRITE 9 0:1:2 0 EOF", "2: OFDLCK ADVISORY READ -1 ::", ""} {
		f.Add(seed, uint64(77))
	}
	f.Fuzz(func(t *testing.T, text string, inode uint64) {
		held := parseLocks(fmt.Sprintf("%s\n3: FLOCK  ADVISORY  WRITE 42 fd:0a:%d 0 EOF\n%s", text, inode, text))
		if !slices.Contains(held[inode], heldLock{pid: 42, device: "253:10"}) {
			t.Errorf("the holder is lost among %+v", held)
		}
	})
}

func FuzzProcArgs(f *testing.F) {
	for _, seed := range []string{"\x02\x00\x00\x00/bin/sh\x00\x00sh\x00-c\x00HOME=/h\x00", "\xff\xff\xff\xffx", "HOME=/other", ""} {
		f.Add(seed)
	}
	wanted := map[string]bool{"HOME": true}
	f.Fuzz(func(t *testing.T, text string) {
		_, _, block := parseProcArgs([]byte(text))
		for name := range parseEnv(block, wanted) {
			if !wanted[name] {
				t.Errorf("it kept %q", name)
			}
		}
		args := strings.Split("sh\x00"+text+"\x00end", "\x00")
		joined := strings.Join(args, "\x00") + "\x00"
		exe, argv, block := parseProcArgs(append(binary.LittleEndian.AppendUint32(nil, uint32(len(args))), "/bin/sh\x00\x00"+joined+"HOME=/h\x00"...))
		if exe != "/bin/sh" || !slices.Equal(argv, args) || !slices.Equal(parseArgv([]byte(joined)), args) || parseEnv(block, wanted)["HOME"] != "/h" {
			t.Errorf("got %q, %q and %q", exe, argv, block)
		}
	})
}

func FuzzParsePort(f *testing.F) {
	for _, seed := range []string{"80", " :3000\n", "0", "65536", "-1", "+1", "0x50"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if port, err := ParsePort(text); err == nil && (port < 1 || port > 65535 || !strings.Contains(text, fmt.Sprint(port))) {
			t.Errorf("got port %d", port)
		}
	})
}

func FuzzBootOffset(f *testing.F) {
	f.Add("monotonic 5 0", uint32(86400), uint32(5))
	f.Add("7 -1 x", uint32(0), uint32(0))
	f.Fuzz(func(t *testing.T, text string, seconds, nanoseconds uint32) {
		parseBootOffset(text)
		want := time.Duration(seconds)*time.Second + time.Duration(nanoseconds)
		if got, ok := parseBootOffset(fmt.Sprintf("monotonic 1 1\nboottime %d %d\n%s", seconds, nanoseconds, text)); !ok || got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func FuzzContainerPath(f *testing.F) {
	for _, seed := range []string{"/proc/42/root/home/dev", "/proc/42/root", "/proc/42/rooted/a", "/proc//root/", "/home"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if root, inside, ok := SplitContainerPath(path); ok && root+inside != path && root != path {
			t.Errorf("got %q and %q", root, inside)
		}
		if root, inside, _ := SplitContainerPath("/proc/42/root/" + path); root != "/proc/42/root" || inside != "/"+path {
			t.Errorf("inside a container it gave %q and %q", root, inside)
		}
	})
}
