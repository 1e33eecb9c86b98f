package act

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc/proctest"
)

// listed is the row that has a claim at this path, with that claim, without the path being named.
func (f *fixture) listed(path string) (Row, model.Claim) {
	for _, row := range f.rows() {
		for _, c := range row.Session.Claims {
			if c.Path == path {
				return row, c
			}
		}
	}
	return Row{}, model.Claim{}
}

func (f *fixture) lockFolder(name string, age time.Duration) string {
	proctest.Must(f.t, os.MkdirAll(f.Path(name), 0o700))
	return f.Age(f.Path(name), age)
}

func TestALockWithAnOwnerIsKeptWhileItLivesAndThenReapedAndPutBack(t *testing.T) {
	const owner = `{"pid":%d}`
	for _, c := range []struct{ lock, member, text string }{
		{"proj/.git/worktrees/topic/locked", "", "claude session topic (pid %d)\n"},
		{"proj/.git/worktrees/a1/locked", "", "claude agent agent-a1 (pid %d)"},
		{".claude/.update.lock", "", "%d"},
		{".gemini/tmp/p/memory/.extraction.lock", "", owner},
		{".qwen/tmp/session-writer-locks/s.lock", "", `{"schema_version":2,"state":"active","pid":%d}`},
		{".qwen/tmp/0a1b/scheduled_tasks.lock", "", owner},
		{".openclaw/agents/main/sessions/s.jsonl.lock", "", owner},
		{".gjc/agent/sdk/broker.lock", "owner.json", `{"version":1,"pid":%d}`},
		{".gjc/agent/sdk/sessions/index.jsonl.lock", "info", `{"pid":%d,"start_time":"unknown"}`},
		{".local/state/opencode/locks/0a1b.lock", "meta.json", owner},
		{".local/state/kilo/locks/0a1b.lock", "meta.json", owner},
	} {
		t.Run(c.lock, func(t *testing.T) {
			f := newFixture(t)
			f.Write(".claude.json", fmt.Sprintf(`{"projects":{%q:{}}}`, filepath.Dir(f.Write("proj/src/main.go", ""))))
			holder, path, record := f.Start("sleep", "600"), f.Path(c.lock), filepath.Join(c.lock, c.member)
			text := fmt.Sprintf(c.text, holder.PID)
			f.Write(record, text)
			f.expect(path, model.Live)
			f.refuses(model.Request{Action: model.Reap, Targets: []string{path}, Force: true}, model.CodeLive)

			holder.Kill()
			row, claim := f.listed(path)
			if claim.Status != model.Stale || claim.Blocks == "" || !strings.HasPrefix(row.Note(time.Now()), "blocks "+claim.Blocks) {
				t.Fatalf("the claim is %+v, and the note %q", claim, row.Note(time.Now()))
			}
			before, _ := locks.Read(path)
			f.do(reapAll)
			f.present(false, path)
			if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.aside")); len(left) > 0 {
				t.Fatalf("the reap left %v", left)
			}
			f.do(undo)
			if after, _ := locks.Read(path); f.Read(record) != text || after.Digest != before.Digest || !after.ModTime.Equal(before.ModTime) {
				t.Errorf("undo gave %+v, want %+v", after, before)
			}
		})
	}
}

func TestALockWithNoOwnerIsUnseenAtFirstAndThenExpiresButIsNeverStale(t *testing.T) {
	for _, name := range []string{
		".claude/.oauth_refresh.lock", ".claude.lock", ".claude.json.lock", ".claude/history.jsonl.lock", ".claude/tasks/list/.lock.lock",
		".gemini/projects.json.lock", ".pi/agent/auth.json.lock", ".factory/auth.v2.write.lock", ".gjc/agent/sdk/broker.lock",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			path := f.lockFolder(name, 0)
			if row, _ := f.listed(path); row.ID != "" {
				t.Errorf("a lock that was just taken has the row %s", row.ID)
			}
			f.refuses(reap(path), model.CodeInconclusive)
			for age, expired := range map[time.Duration]bool{time.Minute: false, 24 * time.Hour: true, -4 * time.Hour: true} {
				if _, c := f.listed(f.Age(path, age)); c.Status != model.Inconclusive || c.Expired != expired || c.Blocks == "" {
					t.Errorf("at the age of %s it is %+v", age, c)
				}
			}
			f.do(reap(f.Age(path, time.Hour)))
			f.present(false, path)
			f.do(undo)
			f.present(true, path)
		})
	}
}

func TestFilesThatBlockNothingAreNotListed(t *testing.T) {
	f := newFixture(t)
	f.Write(".claude.json", fmt.Sprintf(`{"projects":{%q:{}}}`, f.Path("proj")))
	for name, text := range map[string]string{
		"proj/.git/worktrees/usb/locked":        fmt.Sprintf("on my other disk (pid %d)", proctest.DeadPID(0)),
		"proj/.git/worktrees/bare/locked":       "",
		".claude/tasks/list/.lock":              "",
		".qwen/tmp/session-writer-locks/s.lock": fmt.Sprintf(`{"schema_version":2,"state":"sealed","pid":%d}`, proctest.DeadPID(0)),
	} {
		if row, _ := f.listed(f.Age(f.Write(name, text), time.Hour)); row.ID != "" {
			t.Errorf("%s has a row", name)
		}
	}
}

func TestALockFolderStaysIfItHoldsDataOrGetsANewOwner(t *testing.T) {
	f := newFixture(t)
	dead := fmt.Sprintf(`{"pid":%d}`, proctest.DeadPID(0))
	record := f.Write(".gjc/agent/sdk/broker.lock/owner.json", dead)
	plan := f.Plan(reap(filepath.Dir(record)))
	f.Write(".gjc/agent/sdk/broker.lock/owner.json", fmt.Sprintf(`{"pid":%d}`, proctest.DeadPID(1)))
	if result := f.apply(plan); result.Code != model.CodeChanged {
		t.Errorf("the reap gave %+v", result)
	}
	data := f.Write(".gjc/agent/sdk/broker.lock/notes/mine", "data")
	f.refuses(model.Request{Action: model.Reap, Targets: []string{filepath.Dir(record)}, Force: true}, model.CodeNeverRemoved)
	f.present(true, record, data)
}

func TestASnapshotLockIsLiveWhileGitHasItOpen(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows who has a file open")
	}
	f := newFixture(t)
	path := f.Age(f.Write(".local/share/opencode/snapshot/p/w/index.lock", ""), time.Hour)
	proctest.Must(t, os.Symlink("/bin/sh", f.Path("git")))
	cmd := f.Command(f.Path("git"), "-c", `exec 3<"$0"; echo $$ >"$HOME/opened"; read line`, path)
	_, err := cmd.StdinPipe()
	proctest.Must(t, err)
	git := f.Home.Launch(cmd)
	f.AwaitPID("opened")
	f.refuses(reap(path), model.CodeLive)
	git.Kill()
	f.expect(path, model.Inconclusive)
	f.do(reap(path))
	f.present(false, path)
}

func TestANewerFormatIsNeverStaleOrReaped(t *testing.T) {
	dead := proctest.DeadPID(0)
	for _, c := range []struct{ name, text, says string }{
		{".qwen/sessions/7.json", `{"schemaVersion":2,"qwenVersion":"9.1.0","sessionId":"abcd","pid":%d}`, "schemaVersion is 2"},
		{".qwen/tmp/session-writer-locks/s.lock", `{"schema_version":3,"qwen_version":"9.1.0","pid":%d}`, "schema_version is 3"},
		{".claude/sessions/4194999.json", `{"version":"9.1.0","sessionId":"abcd","owner":{"pid":%d}}`, "pid is missing"},
	} {
		f := newFixture(t)
		path := f.Age(f.Write(c.name, fmt.Sprintf(c.text, dead)), time.Hour)
		_, claim := f.listed(path)
		if claim.Status != model.Inconclusive || claim.Expired || !strings.Contains(claim.Reason, c.says) || !strings.Contains(claim.Reason, "9.1.0") {
			t.Errorf("%s is %+v", c.name, claim)
		}
		f.refuses(model.Request{Action: model.Reap, Targets: []string{path}, Force: true}, model.CodeNeverRemoved)
	}
}
