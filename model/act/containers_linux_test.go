package act

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

const privateHome = `mount -t tmpfs none "$HOME"; mkdir ~/proj; cd ~/proj; `

// contain runs a script as the first process of a container, and waits until the session of the id in $1 is live and on record.
func (f *fixture) contain(script string) Row {
	f.t.Helper()
	id := proctest.UUID()
	f.Start(proctest.Need(f.t, "unshare"), "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-ec", script, "sh", id)
	proctest.Eventually(f.t, "the contained session has a marker", func() bool { return f.row("claude:" + id).Filed() })
	proctest.Must(f.t, f.Record(f.Look(scan.Query{Depth: scan.Fresh})))
	return f.row("claude:" + id)
}

func (f *fixture) warnings(request model.Request) (text string) {
	for _, step := range f.Plan(request).Steps {
		if step.Verb == model.Warn {
			text += step.What + "\n"
		}
	}
	return text
}

func TestAnAgentInAContainerIsJudgedAndStoppedFromTheHost(t *testing.T) {
	for name, home := range map[string]string{"shared": "", "private": privateHome} {
		t.Run(name, func(t *testing.T) {
			if !proctest.InNamespace(t) {
				return
			}
			f := newFixture(t)
			const script = `claude --session-id "$1" & wait`
			killed := f.contain(home + script)
			if !strings.HasPrefix(killed.Container, "unshare (pid ") || killed.Conversation.HasPrivateHome() != (home != "") {
				t.Errorf("it is in %q, with the profile %s", killed.Container, killed.Conversation.Root)
			}
			f.refuses(model.Request{Action: model.Resume, Targets: []string{killed.ID}, Replace: true}, model.CodeInContainer)
			proctest.Must(t, proc.Signal(killed.Owners[0], syscall.SIGKILL))
			proctest.Eventually(t, "it has gone", func() bool { return !proc.Running(killed.Owners[0]) })
			f = f.restart()
			if row := f.row(killed.ID); row.Status != model.Stale || row.State != model.Down || row.Container != killed.Container {
				t.Fatalf("after KILL: %+v", row.Session)
			}
			f.refuses(resume(killed.ID), model.CodeInContainer, killed.Container)

			second := f.contain(home + script)
			if second.Conversation.Container.PID != killed.Conversation.Container.PID {
				t.Fatal("the second container has other pids")
			}
			f.expect(killed.ID, model.Stale)
			if text := f.warnings(stop(second.ID)); !strings.Contains(text, second.Container+" may end") {
				t.Errorf("the plan warns: %q", text)
			}
			f.do(stop(second.ID))
			if proc.Running(second.Owners[0]) {
				t.Error("it runs on")
			}
			f.refuses(resume(second.ID), model.CodeInContainer)
		})
	}
}

func TestAStopSaysThatTheWholeContainerEnds(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	other := proctest.UUID()
	first := f.contain(`STANDIN_NAME=neighbour claude --session-id ` + other + ` & exec claude --session-id "$1"`)
	proctest.Eventually(t, "the neighbour is live", func() bool { return f.row("claude:" + other).Filed() })
	if text := f.warnings(stop(first.ID)); text != "the whole container "+first.Container+" ends\nneighbour ends too\n" {
		t.Errorf("the plan warns: %q", text)
	}
}

func TestNoLinkLeadsOutOfAPrivateHome(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	secret := f.Write("host/secret.json", "the host's\n")
	row := f.contain(privateHome + `echo own >~/own; ln -s ~/own ~/near; ln -s ~/host ~/absolute; ln -s ~/host/secret.json ~/file; ` +
		`ln -s "../../../../../../../../..$HOME/host" ~/relative; claude --session-id "$1" & wait`)
	home := proc.RootFolder(row.Owners[0].PID) + f.Dir
	if text, _ := os.ReadFile(home + "/file"); string(text) != "the host's\n" {
		t.Fatalf("a plain read does not reach %s, so this test shows nothing", secret)
	}
	if text := string(locks.Slurp(home + "/near")); text != "own\n" {
		t.Errorf("a link that stays inside gives %q", text)
	}
	files := &locks.Reader{}
	for _, path := range []string{"/file", "/absolute/secret.json", "/relative/secret.json"} {
		content, _ := locks.Read(home + path)
		_, found := files.Summarise("", home+path, func() locks.Summary { return locks.Summary{} })
		lines := slices.Collect(locks.Backwards(home + path))
		if found || len(lines) > 0 || locks.Slurp(home+path) != nil || content.Mode.IsRegular() && content.Size > 0 {
			t.Errorf("%s leads out", path)
		}
	}
	for _, dir := range []string{"/absolute", "/relative"} {
		if names, err := files.List(home + dir); err == nil {
			t.Errorf("%s lists %v", dir, names)
		}
	}
}

func TestABarePidInAContainerIsJudgedByWhoCanHaveWrittenIt(t *testing.T) {
	for name, home := range map[string]string{"shared": "", "private": privateHome} {
		t.Run(name, func(t *testing.T) {
			if !proctest.InNamespace(t) {
				return
			}
			f := newFixture(t)
			owner := f.contain(home + `claude --session-id "$1" & pid=$!; mkdir -p ~/.claude; sleep 0.1; ` +
				`echo "{\"pid\":$pid}" >~/.claude/daemon.lock; wait`).Owners[0]
			proctest.Eventually(t, "the lock is its process's", func() bool {
				return slices.ContainsFunc(f.rows(), func(row Row) bool { return row.Lock && slices.Contains(row.Owners, owner) })
			})
		})
	}
}

func TestAnAgentsOwnStopCommandIsNotRunOnTheHost(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	worker := f.contain(`STANDIN_FIELDS=',"kind":"bg"' claude --session-id "$1" & wait`)
	f.refuses(stop(worker.ID), model.CodeInContainer)
}
