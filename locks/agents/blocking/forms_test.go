package blocking

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/proc/proctest"
)

// onDisk writes a lock and reads it back. With a member, the lock is a folder that has the text in a file of that name.
func onDisk(t *testing.T, name, member, text string) locks.Content {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	proctest.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(path, member)), 0o700))
	proctest.Must(t, os.WriteFile(filepath.Join(path, member), []byte(text), 0o600))
	content, err := locks.Read(path)
	proctest.Must(t, err)
	return content
}

func TestALocksOwnerIsReadFromItsRecordAlone(t *testing.T) {
	for _, c := range []struct {
		member, text string
		pid          int
		flaw         string
		namedOnly    bool
	}{
		{"", "42\n", 42, "", false},
		{"", `{"pid":42}`, 42, "", false},
		{"", "42.1700000000000.a-b", 42, "", false},
		{"", "held", 0, "the file names no owner", false},
		{"meta.json", `{"pid":42}`, 42, "", false},
		{"info", `{"pid":42}`, 42, "", false},
		{"owner-1", "42", 42, "", false},
		{"heartbeat", "42", 0, "a folder, which names no owner", true},
	} {
		content := onDisk(t, "a.lock", c.member, c.text)
		claim, _ := held(content)
		if claim.PID != c.pid || claim.Flaw != c.flaw || (claim.Removal.NamedOnly != "") != c.namedOnly {
			t.Errorf("%+v is read as %+v", c, claim)
		}
		brief, briefIfLasting := briefWithOwner, time.Duration(0)
		if c.pid == 0 {
			brief, briefIfLasting = briefWithoutOwner, briefWithoutOwner
		}
		if long, _ := lasting(content); claim.Brief != brief || long.Brief != briefIfLasting {
			t.Errorf("%+v has no row for %s, or as a lasting lock for %s", c, claim.Brief, long.Brief)
		}
	}
}

func TestAnOwnersStartAndBootAreReadInEachForm(t *testing.T) {
	const boot = "11111111-1111-4111-8111-111111111111"
	ticks := locks.Start{Kind: locks.StartTicks, Value: 777}
	for fields, want := range map[string]struct {
		start  locks.Start
		origin locks.Origin
	}{
		`"hostname":"box"`:                       {origin: locks.Origin{Host: "box"}},
		`"procStart":null,"starttime":777`:       {start: ticks},
		`"incarnation":"linux:777"`:              {ticks, locks.Origin{OS: "linux"}},
		`"incarnation":"linux:` + boot + `:777"`: {ticks, locks.Origin{OS: "linux", Boot: boot}},
	} {
		if claim, _ := held(onDisk(t, "a.lock", "", `{"pid":42,`+fields+`}`)); claim.Start != want.start || claim.Origin != want.origin {
			t.Errorf("%s is read as %+v from %+v", fields, claim.Start, claim.Origin)
		}
	}
}

func TestAFileOfAnotherPurposeIsNoLock(t *testing.T) {
	const reason = "claude session topic (pid 42)"
	link := filepath.Join(t.TempDir(), "locked")
	proctest.Must(t, os.Symlink(reason, link))
	linked, err := locks.Read(link)
	proctest.Must(t, err)
	folder, owned, empty := onDisk(t, "a.lock", "x", ""), onDisk(t, "a.lock", "", "42"), onDisk(t, "a.lock", "", "")
	for what, c := range map[string]struct {
		read    func(locks.Content) (locks.Claim, bool)
		content locks.Content
		isLock  bool
	}{
		"a folder where only folders lock": {folderOnly, folder, true},
		"a file where only folders lock":   {folderOnly, owned, false},
		"a folder where files may lock":    {withOwner, folder, true},
		"a file that names an owner":       {withOwner, owned, true},
		"a file that names none":           {withOwner, empty, false},
		"an active lease":                  {qwenLease, onDisk(t, "s.lock", "", `{"pid":42,"state":"active"}`), true},
		"a sealed lease":                   {qwenLease, onDisk(t, "s.lock", "", `{"pid":42,"state":"sealed"}`), false},
		"Claude Code's lock on a worktree": {worktree, onDisk(t, "locked", "", reason), true},
		"a person's lock on a worktree":    {worktree, onDisk(t, "locked", "", "on my other disk"), false},
		"a link with the same words":       {worktree, linked, false},
	} {
		if claims := (lock{read: c.read}).place("agent", c.content.Path).Parse(c.content); (len(claims) > 0) != c.isLock {
			t.Errorf("%s gives %+v", what, claims)
		}
	}
}

func TestALeaseThatIsBeingTakenOverIsNeverRemoved(t *testing.T) {
	lease := onDisk(t, "s.lock", "", `{"pid":42}`)
	before, _ := qwenLease(lease)
	proctest.Must(t, os.WriteFile(lease.Path+".claim", nil, 0o600))
	if after, _ := qwenLease(lease); before.Removal.Never != "" || after.Removal.Never == "" {
		t.Errorf("it must stay for %q before, and for %q after", before.Removal.Never, after.Removal.Never)
	}
}

func TestOnlyARepositoryWithAWorkingFolderGivesItsLockOne(t *testing.T) {
	for repository, hasFolder := range map[string]bool{"project/.git": true, "bare.git": false} {
		onWorktree, _ := worktree(onDisk(t, repository+"/worktrees/topic/locked", "", "claude session topic (pid 42)"))
		onIndex, _ := projectIndex(onDisk(t, repository+"/index.lock", "", ""))
		for _, cwd := range []string{onWorktree.Conversation.Cwd, onIndex.Conversation.Cwd} {
			if (cwd != "") != hasFolder || hasFolder && !strings.HasSuffix(cwd, "/project") {
				t.Errorf("a lock in %s has the folder %q", repository, cwd)
			}
		}
	}
}
