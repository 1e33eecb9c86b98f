package locks

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func FuzzPlainFile(f *testing.F) {
	for name, text := range map[string]string{
		"app.pid": "\ufeff42\r\n", "wide.pid": "\xff\xfe4\x002\x00", "gc.pid": "42 box", "postmaster.pid": "-42\n/data\n1700000000\n",
		"LCK..ttyS0": "*\x00\x00\x00", "a.lock": "pid=42\nhost=box\n", "SingletonLock": "box-42", ".#notes": "me@box.42:17", "lock": "127.0.0.1:+42",
		"wlock": "box/effffffc:42", "b.json": `{"pid":"42","procStart":"9","pidDomain":"linux:m:pid:[7]","startedAt":1.7e12}`, "c.lock": `{"ppid":4294967297}`,
	} {
		f.Add(name, []byte(text), false)
		f.Add(name, []byte(text), true)
	}
	f.Fuzz(func(t *testing.T, name string, text []byte, link bool) {
		content := Content{File: proc.File{Path: "/run/" + name}, Bytes: text}
		if link {
			content.Mode = fs.ModeSymlink
		}
		for _, c := range parsePlain(content) {
			if (proc.CheckPID(int64(c.PID)) == nil) == (c.Flaw != "") {
				t.Errorf("want a valid pid or a flaw, got %d and %q", c.PID, c.Flaw)
			}
			v := Judge(c, Observation{})
			for _, shown := range append(v.Evidence, v.Reason, c.Kind) {
				if len(shown) > 2*maxExcerpt {
					t.Errorf("it keeps %d bytes of the file", len(shown))
				}
			}
		}
	})
}

func FuzzBackwards(f *testing.F) {
	f.Add([]byte("a\n\nbc\nd"), uint16(1))
	f.Add([]byte("a line that crosses a chunk\n"), uint16(5000))
	path := filepath.Join(f.TempDir(), "record")
	f.Fuzz(func(t *testing.T, text []byte, times uint16) {
		text = bytes.Repeat(text, min(int(times), 8*firstChunk/(len(text)+1)))
		proctest.Must(t, os.WriteFile(path, text, 0o600))
		got := slices.Collect(Backwards(path))
		slices.Reverse(got)
		want := slices.DeleteFunc(bytes.Split(text, []byte{'\n'}), func(line []byte) bool { return len(line) == 0 })
		if !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("got %d lines, want %d", len(got), len(want))
		}
	})
}
