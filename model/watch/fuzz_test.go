package watch

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/locks/agents/builtin"
	"agentwall/model/scan"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
	"agentwall/proc/safetext"
)

// FuzzShownText puts one text everywhere that a marker and a pid file can hold text, and wants none of it shown raw.
func FuzzShownText(f *testing.F) {
	for _, seed := range []string{"plain", "\x1b]0;title\a", "two\nlines", "\u202egnp.exe", "\x9b2J"} {
		f.Add(seed)
	}
	home := f.TempDir()
	scope := scan.Scope{Home: home, UID: os.Getuid(), Confined: true, Dirs: []string{home}}
	sessions := filepath.Join(home, ".claude/sessions")
	f.Fuzz(func(t *testing.T, text string) {
		marker, _ := json.Marshal(map[string]string{
			"pid": "9", "sessionId": text, "cwd": "/" + text, "name": text, "status": "waiting", "waitingFor": text, "pidDomain": text,
		})
		marker = bytes.Replace(marker, []byte(`"pid":"9"`), []byte(`"pid":9`), 1)
		proctest.Must(t, errors.Join(
			os.MkdirAll(sessions, 0o700), os.WriteFile(filepath.Join(sessions, "9.json"), marker, 0o600),
			os.WriteFile(filepath.Join(home, "x.pid"), []byte(text), 0o600),
		))
		snapshot := New(fakekernel.New(), scope, builtin.All(), filepath.Join(home, "state")).Look(scan.Query{}).Snapshot()
		shown, _ := json.Marshal(snapshot)
		if len(snapshot.Sessions) == 0 {
			t.Fatal("the marker has no row")
		}
		checkClean(t, gjson.ParseBytes(shown))
	})
}

func checkClean(t *testing.T, value gjson.Result) {
	t.Helper()
	if value.IsObject() || value.IsArray() {
		value.ForEach(func(_, part gjson.Result) bool {
			checkClean(t, part)
			return true
		})
	} else if value.Str != safetext.Clean(value.Str) {
		t.Errorf("%q is not clean", value.Str)
	}
}
