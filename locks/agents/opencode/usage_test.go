package opencode

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

// usageDatabase has a session, two levels of subagents, a fork from minute 10, and two sessions that are each other's parent.
type usageDatabase struct {
	testing.TB
	path string
	db   *sql.DB
}

func atMinute(minute int) int { return 1772359200_000 + 60_000*minute }

func newUsageDatabase(t testing.TB) usageDatabase {
	path := filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	d := usageDatabase{t, path, db}
	d.exec(fmt.Sprintf(`PRAGMA synchronous = OFF;
		CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created);
		CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
		INSERT INTO session VALUES ('main', NULL, '/src', %d), ('sub', 'main', '/src/a', %[1]d), ('subsub', 'sub', '/src/b', %[1]d),
			('fork', NULL, '/src', %d), ('hen', 'egg', '/src', 0), ('egg', 'hen', '/src', 0)`, atMinute(0), atMinute(10)))
	return d
}

func (d usageDatabase) exec(query string, values ...any) {
	d.Helper()
	if _, err := d.db.Exec(query, values...); err != nil {
		d.Fatal(err)
	}
}

func (d usageDatabase) write(session string, created, updated int, data string) {
	d.Helper()
	d.exec(`REPLACE INTO message VALUES (?, ?, ?, ?, ?)`, fmt.Sprint(session, created), session, atMinute(created), atMinute(updated), data)
}

// replyOf has 10 tokens of output if its total says that the reasoning is apart, which is so at input+80.
func replyOf(input, total int) string {
	return fmt.Sprintf(`{"role":"assistant","modelID":"gpt","cost":0.25,`+
		`"tokens":{"total":%d,"input":%d,"output":6,"reasoning":4,"cache":{"read":50,"write":20}}}`, total, input)
}

func TestEachCallOfOpenCodeCountsOnce(t *testing.T) {
	d := newUsageDatabase(t)
	d.write("main", 0, 0, `{"role":"user"}`)
	d.write("main", 1, 1, replyOf(100, 180))
	d.write("subsub", 2, 2, replyOf(200, 280))
	d.write("main", 3, 3, replyOf(300, 376))
	d.write("fork", 1, 10, replyOf(100, 180))
	d.write("fork", 11, 11, replyOf(400, 480))
	before := agenttest.Digests(filepath.Dir(d.path))
	agenttest.WantCounted(t, Definition().Usage, d.path,
		"main /src gpt 100/10/50/20 $0.25", "main /src gpt 200/10/50/20 $0.25",
		"main /src gpt 300/6/50/20 $0.25", "fork /src gpt 400/10/50/20 $0.25")
	if agenttest.Digests(filepath.Dir(d.path)) != before {
		t.Error("counting changed the database's files")
	}
}

func TestOpenCodeIsCountedFromItsLastChange(t *testing.T) {
	d := newUsageDatabase(t)
	var position agents.UsagePosition
	wantRead := func(problems int, inputs ...int64) {
		t.Helper()
		var found agents.UsageFound
		var err error
		position, err = ReadUsage(d.path, position, &found, func() {})
		var got []int64
		for _, call := range found.Calls {
			got = append(got, call.Input)
		}
		if slices.Sort(got); err != nil || !slices.Equal(got, inputs) || len(found.Problems) != problems {
			t.Fatalf("got the inputs %v, %q and %v, want %v and %d problems", got, found.Problems, err, inputs, problems)
		}
	}
	d.write("main", 1, 1, replyOf(100, 180))
	d.write("main", 2, 2, `{"role":"assistant","tokens":{"input":0}}`)
	d.write("sub", 3, 3, `{"role":"assistant","tokens":`)
	d.write("sub", 5, 5, replyOf(300, 380))
	wantRead(1, 100, 300)
	d.write("main", 2, 9, replyOf(200, 280))
	wantRead(0, 200, 300)
	wantRead(0, 200)
	other := newUsageDatabase(t)
	other.write("main", 4, 4, replyOf(400, 480))
	if err := os.Rename(other.path, d.path); err != nil {
		t.Fatal(err)
	}
	wantRead(0, 400)
}

func FuzzOpenCodeUsage(f *testing.F) {
	f.Add(replyOf(100, 180))
	f.Add(`{"role":"assistant","cost":-1,"tokens":{"input":-5,"output":1e99,"reasoning":3}}`)
	d := newUsageDatabase(f)
	f.Fuzz(func(t *testing.T, data string) {
		usageDatabase{t, d.path, d.db}.write("main", 1, 1, data)
		agenttest.WantSoundUsage(t, agenttest.ReadUsage(t, usage, d.path))
	})
}
