package locks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/proc/proctest"
)

// put writes a file, or a symlink for content that starts with "->".
func put(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if target, link := strings.CutPrefix(content, "->"); link {
		proctest.Must(t, os.Symlink(target, path))
	} else {
		proctest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return path
}

func only(t *testing.T, dir string) Claim {
	t.Helper()
	claims, _ := new(Reader).Claims(PlainDir(dir))
	if len(claims) != 1 {
		t.Fatalf("want one claim, got %+v", claims)
	}
	return claims[0]
}

func TestPlainForms(t *testing.T) {
	const sweep, named, never = "sweep", "named", "never"
	for _, tc := range []struct {
		name, content string
		pid           int
		host, terms   string
	}{
		{"bare.pid", "42", 42, "", sweep},
		{"crlf.PID", " \t0042 \r\n\r\n", 42, "", sweep},
		{"bom.pid", "\xef\xbb\xbf42\n", 42, "", sweep},
		{"le.pid", "\xff\xfe4\x002\x00\r\x00\n\x00", 42, "", sweep},
		{"be.pid", "\xfe\xff\x004\x002", 42, "", sweep},
		{"quoted.pid", `"42"`, 42, "", sweep},
		{"empty.lock", "", 0, "", sweep},
		{"minus.pid", "-1", 0, "", sweep},
		{"overflow.pid", "4294967338", 0, "", sweep},
		{"LCK..ttyS0", "        42 minicom dev\n", 42, "", sweep},
		{"LCK..ttyS1", "\x2a\x01\x00\x00", 298, "", sweep},
		{"postmaster.pid", "-42\r\n/data\r\n1700000000\r\n5432\r\n", 42, "", never},
		{"SingletonLock", "->my-box-42", 42, "my-box", sweep},
		{"lock", "->127.0.1.1:+42", 42, "", sweep},
		{"far.lock", "->192.0.2.77:42", 42, "192.0.2.77", sweep},
		{".#notes", "->dev@box.example.org.42:1700000000", 42, "box.example.org", sweep},
		{"wlock", "->box/effffffc:42", 42, "box", never},
		{"loop.pid", "->loop.pid", 0, "", named},
		{"zero.pid", "->/dev/zero", 0, "", named},
		{"gc.pid", "42 box", 42, "box", sweep},
		{"index.lock", "42", 0, "", never},
		{"kv.lock", "PID = '42'\r\nhost=\"box\"\r\n", 42, "box", named},
		{"twice.lock", "pid=1\npid=2", 0, "", named},
		{"a.json", "\xef\xbb\xbf" + `{"pid":"42","hostname":"box"}`, 42, "box", named},
		{"ide.json", `{"ppid":42,"host":"listen","port":80}`, 42, "", named},
		{"dup.lock", `{"pid":1,"pid":2}`, 0, "", named},
		{"deep.lock", strings.Repeat(`{"a":`, 200000), 0, "", named},
		{"huge.pid", "42" + strings.Repeat(" ", MaxClaim), 0, "", never},
		{"crush.lock", `{"pid":42}`, 42, "", never},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir := t.TempDir()
			put(t, dir, tc.name, tc.content)
			c, terms := only(t, dir), sweep
			if c.Removal.Never != "" {
				terms = never
			} else if c.Removal.NamedOnly != "" {
				terms = named
			}
			if c.PID != tc.pid || (c.Flaw != "") != (tc.pid == 0) || c.Origin.Host != tc.host || terms != tc.terms {
				t.Errorf("pid %d, flaw %q, host %q, terms %s", c.PID, c.Flaw, c.Origin.Host, terms)
			}
			if (c.HoldFile == ".parentlock") != (tc.name == "lock") || (c.Origin.Namespace == 0xeffffffc) != (tc.name == "wlock") ||
				(c.Role == Editor) != (tc.name == ".#notes" || tc.name == "ide.json") || (c.Written.Unix() == 1700000000) != (tc.name == "postmaster.pid") {
				t.Errorf("%+v", c)
			}
		})
	}
}

func TestOtherFilesAreNeitherClaimsNorProblems(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"Cargo.lock": "42", "package.json": `{"pid":42}`, "yarn.lock": strings.Repeat("#", MaxClaim+1), "notes.txt": "42",
		"data.json": `{"a":1}`, "new-tool.lock": "a\nb\nc\nd\n", filepath.Base(asideName("x")): "42",
	} {
		put(t, dir, name, content)
	}
	for _, place := range []Place{PlainDir(dir), PlainFile(filepath.Join(dir, "Cargo.lock"))} {
		if claims, problems := new(Reader).Claims(place); len(claims)+len(problems) > 0 {
			t.Error(claims, problems)
		}
	}
}

func TestSpecialFilesAreNotRead(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	fifo := filepath.Join(dir, "a.pid")
	proctest.Must(t, syscall.Mkfifo(fifo, 0o600))
	if c := only(t, dir); !strings.Contains(c.Flaw, "FIFO") || c.Removal.Never == "" {
		t.Errorf("%+v", c)
	}
	for _, path := range []string{fifo, "/dev/zero"} {
		if _, err := Read(path); err == nil || Slurp(path) != nil || slices.Collect(Backwards(path)) != nil {
			t.Errorf("%s was read", path)
		}
	}
	proctest.Must(t, os.Mkdir(filepath.Join(other, "a.lock"), 0o700))
	if c := only(t, other); c.PID != 0 || c.Removal.NamedOnly == "" {
		t.Errorf("%+v", c)
	}
}

func TestTornReadIsRetried(t *testing.T) {
	dir := t.TempDir()
	place := PlainDir(dir)
	place.Parse = func(c Content) []Claim {
		put(t, dir, "a.pid", "42")
		return parsePlain(c)
	}
	// A pause of this test's own can age the file past the retry, so it has several goes.
	for range 20 {
		put(t, dir, "a.pid", "")
		if claims, _ := new(Reader).Claims(place); len(claims) == 1 && claims[0].PID == 42 {
			return
		}
	}
	t.Error("the half-written file was never read again")
}

func TestTimeSpellings(t *testing.T) {
	for _, raw := range []string{
		`1700000000`, `1700000000.0`, `"1700000000000"`, `1700000000000000`, `1700000000000000000`, `"2023-11-14T22:13:20.000Z"`,
		`"2023-11-14 23:13:20+01:00"`, `"2023-11-14T23:13:20+0100"`, `"2023-11-14 22:13:20 UTC"`, `"Tue, 14 Nov 2023 22:13:20 GMT"`,
	} {
		if got := Time(gjson.Parse(raw)); !got.Equal(time.Unix(1700000000, 0)) {
			t.Errorf("%s: %v", raw, got)
		}
	}
	for _, raw := range []string{`"2023-11-14T22:13:20"`, `12345`, `"NaN"`, `null`, `-1700000000`} {
		if got := Time(gjson.Parse(raw)); !got.IsZero() {
			t.Errorf("%s: %v", raw, got)
		}
	}
}

func TestBackwardsAcrossChunkEdges(t *testing.T) {
	for _, size := range []int{1, firstChunk - 2, firstChunk - 1, firstChunk, firstChunk + 1, 3 * firstChunk, maxTail} {
		long := strings.Repeat("x", size)
		want := []string{"z", long, "b", "a"}
		if size == maxTail {
			want = want[:1]
		}
		var got []string
		for line := range Backwards(put(t, t.TempDir(), "log", "a\n\nb\n"+long+"\nz")) {
			got = append(got, string(line))
		}
		if !slices.Equal(got, want) {
			t.Errorf("a line of %d bytes: got %.5q", size, got)
		}
	}
}
