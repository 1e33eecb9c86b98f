package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWhatAnEarlierReleaseLeftUnmaskedIsMaskedOnReading(t *testing.T) {
	dir := t.TempDir()
	const session = `"name":"my password is hunter22","doing":"mongosh -p hunter22"`
	for name, content := range map[string]string{
		"history.jsonl": `{"time":"2025-01-01T00:00:00Z","kind":"down","message":"my password is hunter22 is down","sessions":[{` + session + "}]}\n",
		ledgerFile:      `{"a":{"name":"my password is hunter22","ending":{` + session + `}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	store := Open(dir)
	events, err := store.Events(time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	ledger, err := store.Ledger()
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{fmt.Sprint(events), fmt.Sprint(ledger["a"].Name, ledger["a"].Ending.Doing)} {
		if strings.Contains(got, "hunter") || !strings.Contains(got, "mongosh -p ***") {
			t.Errorf("got %s", got)
		}
	}
}
