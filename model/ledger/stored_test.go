package ledger

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

func TestWhatAnEarlierReleaseLeftUnmaskedIsMaskedOnReading(t *testing.T) {
	dir := t.TempDir()
	const session = `"name":"my password is hunter22","doing":"mongosh -p hunter22"`
	for name, content := range map[string]string{
		"history.jsonl": `{"time":"2025-01-01T00:00:00Z","kind":"down","message":"my password is hunter22 is down","sessions":[{` + session + "}]}\n",
		fileName:        `{"a":{"name":"my password is hunter22","ending":{` + session + `}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	store := history.Open(dir)
	events, err := store.Events(time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	records, err := Open(store, proc.Native).file.Read()
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{fmt.Sprint(events), fmt.Sprint(records["a"].Name, records["a"].Ending.Doing)} {
		if strings.Contains(got, "hunter") || !strings.Contains(got, "mongosh -p ***") {
			t.Errorf("got %s", got)
		}
	}
}

func TestASessionThatIsLongOverIsForgottenUnlessItIsPinned(t *testing.T) {
	old := &Ending{Time: model.At(noon.Add(-keepRecords - time.Hour))}
	stored := toStore(Records{"running": {}, "old": {Ending: old}, "pinned": {Ending: old, Pinned: true}}, noon)
	if got := slices.Sorted(maps.Keys(stored)); !slices.Equal(got, []string{"pinned", "running"}) {
		t.Error(got)
	}
}

func FuzzDamagedLedger(f *testing.F) {
	for _, seed := range []string{`{"a":null,"b":{"owners":[{"pid":-1}]}}`, `{"next":{"ending":{"moved":true}}}`, "null", "[", "\x00\x00"} {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, damage []byte) {
		if err := os.WriteFile(filepath.Join(dir, fileName), damage, 0o600); err != nil {
			t.Fatal(err)
		}
		// Whatever the file held, what is written next is kept.
		book := Open(history.Open(dir), proc.Native)
		_, unwritten := book.Write(Pinned{Session{ID: "next"}})
		records, unread := book.Read()
		if err := errors.Join(unwritten, unread); err != nil || !records["next"].Pinned {
			t.Errorf("got %v and %+v", err, records)
		}
	})
}
