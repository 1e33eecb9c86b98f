//go:build realagents

package realagents

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"agentwall/model"
	"agentwall/proc"
)

// worker is an agent in the middle of a tool call.
type worker struct {
	*agent
	// first is its first task, which it must remember after every resume.
	first *task
	tools []proc.Identity
	id    string
}

// busy takes agents through idle and an approval prompt to work, and checks their rows at each step.
func busy(agents ...*agent) (workers []*worker) {
	for _, a := range agents {
		w := &worker{agent: a, first: a.chat()}
		w.id = a.sessionID(a.row("live idle"))
		job := a.ask()
		a.row("live waiting")
		w.tools = a.approve(job)
		a.b.lists(a.row("live working").Processes, w.tools...)
		workers = append(workers, w)
	}
	return workers
}

// sessionID is what a person would pass to resume. Gemini and OpenCode do not tie theirs to a process, so it comes from their files.
func (a *agent) sessionID(row model.Session) (id string) {
	a.b.Helper()
	place, unclaimed := map[string]struct{ glob, pattern string }{
		gemini.name:   {".gemini/tmp/*/chats/*.jsonl", `"sessionId":"([^"]+)"`},
		opencode.name: {".local/share/opencode/log/*.log", `session\.id=(ses_\w+)`},
	}[a.name]
	if !unclaimed {
		return row.SessionID
	}
	a.b.await(a.name+" has recorded its session", func() bool {
		paths, _ := filepath.Glob(filepath.Join(home, place.glob))
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			if match := regexp.MustCompile(place.pattern).FindSubmatch(content); match != nil {
				id = string(match[1])
			}
		}
		return id != ""
	})
	return id
}

// resume brings the conversation back in its old pane, or in a new one if something still runs there.
func (w *worker) resume() {
	w.b.Helper()
	w.wipe()
	w.terminal = w.reusedOr(func() { w.b.act("resume", w.id, "--detach") })
	// Gemini takes a prompt before it has loaded the conversation, and then answers without it.
	w.see(`task\d+`)
	w.remembers(w.first)
	if row := w.row("live idle"); row.SessionID != w.id {
		w.b.Fatalf("%s came back as %s", w.id, row.ID)
	}
}

// crash kills the agent, cleans up after it, and puts it back to work.
func (w *worker) crash() {
	b := w.b
	servers := w.servers()
	b.kill(w.own()...)
	// The detached child survives every agent, and the foreground one most.
	if !slices.ContainsFunc(w.tools, proc.Running) {
		b.Fatalf("%s left nothing to clean up", w.name)
	}
	var claims []model.Claim
	if w.kind != gemini && w.kind != opencode {
		claims = w.row("stale down leftovers").Claims
	}
	b.act("stop", "--leftovers")
	b.gone("the leftovers of "+w.name, append(servers, w.tools...)...)
	b.act("reap", "--all")
	b.removed(claims)
	w.resume()
	w.tools = w.work()
}

// stop stops the agent and leaves it live and idle: resumed, unless it is a thread that its daemon keeps.
func (w *worker) stop() {
	b, own := w.b, w.own()
	b.act("stop", w.row("live working").ID)
	b.gone("the tools of "+w.name, w.tools...)
	if w.shared() {
		w.row("live idle")
		return
	}
	b.await(w.name+" has gone", func() bool { return !slices.ContainsFunc(own, proc.Running) })
	w.resume()
}

// spares checks that the other agents work on through an action.
func (w *worker) spares(all []*worker, action func()) {
	var theirs []proc.Identity
	others := slices.DeleteFunc(slices.Clone(all), func(other *worker) bool { return other == w })
	for _, other := range others {
		theirs = slices.Concat(theirs, other.own(), other.servers(), other.tools)
	}
	action()
	w.b.running("the neighbours of "+w.name, theirs...)
	for _, other := range others {
		other.row("live working")
	}
}

// exercise crashes and stops each agent in turn, while the rest work.
func exercise(all []*worker, subjects ...*worker) {
	for _, w := range subjects {
		w.b.Log("crash and stop", w.name)
		w.spares(all, w.crash)
		w.spares(all, w.stop)
		w.tools = w.work()
	}
}

// shared reports that a daemon runs the agent's conversation.
func (w *worker) shared() bool { return w.kind == codex && len(codexDaemon()) > 0 }

func codexDaemon() []proc.Identity { return processes(`codex app-server .*--managed-daemon`) }

func TestAllFiveTogether(t *testing.T) {
	scenario(t, func(b *box) {
		var agents []*agent
		for _, k := range kinds {
			agents = append(agents, b.start(k, project))
		}
		all := busy(agents...)
		b.running("Codex's daemon", codexDaemon()...)
		exercise(all, all...)
		for _, k := range kinds {
			if rows := b.rows(k); len(rows) != 1 || reading(rows[0]) != "live working" {
				b.Errorf("want %s once, at work, got %+v", k.name, rows)
			}
		}
	})
}

func TestCodexWithNoDaemon(t *testing.T) {
	scenario(t, func(b *box) {
		all := busy(b.start(codex, project, "--no-daemon"), b.start(claude, project))
		exercise(all, all[0])
		if len(codexDaemon()) > 0 {
			b.Error("resume dropped --no-daemon")
		}
	})
}

func TestTwoCodexTerminalsOnOneDaemon(t *testing.T) {
	scenario(t, func(b *box) {
		// The daemon is a child of the first terminal, which is why that one is stopped.
		first := busy(b.start(codex, project))[0]
		second := busy(b.start(codex, elsewhere))[0]
		if daemons := codexDaemon(); len(daemons) != 1 {
			b.Fatalf("want one daemon, got %v", daemons)
		}
		first.spares([]*worker{second}, first.stop)
		// The second turn is still whole: it ends with its answer when its command does.
		b.kill(second.tools...)
		second.row("live idle")
		second.remembers(second.first)
	})
}
