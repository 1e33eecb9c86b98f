package cli_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/proc/proctest"
)

// interruptions has every action, and every kind of write to the state folder that a command makes.
var interruptions = map[string]interruption{
	"the first write": {noAction, func(h home) trial {
		session := h.Claude(proctest.Claude{Args: []string{"--model", "opus"}})
		return trial{args: []string{"ls"}, finish: func() {
			session.Kill()
			h.expectResumable(session.ID)
		}}
	}},
	"a full history": {model.Unpin, func(h home) trial {
		id := h.withPast()
		// Blank space takes the log over its limit, so that the next event turns it into the old log.
		h.Write(stateDir+"history.jsonl", strings.Repeat(" ", 4<<20)+h.Read(stateDir+"history.jsonl"))
		return h.repeatable([]string{"unpin", id}, func() {
			if !proctest.Exists(h.Path(stateDir, "history.1.jsonl")) {
				h.run("pin", id).exits(0)
			}
			h.expectFile(h.Path(stateDir, "history.1.jsonl"), true)
		})
	}},
	"a new worktree": {noAction, home.noteWorktree},
	"usage":          {noAction, func(h home) trial { return h.countUsage(func() {}) }},
	"usage with a damaged index": {noAction, func(h home) trial {
		return h.countUsage(func() { h.Write(stateDir+"usage-1.index", "damage"+h.Read(stateDir+"usage-1.index")) })
	}},
	"stop": {model.Stop, func(h home) trial {
		session, tool := h.working()
		return trial{args: []string{"stop", session.ID, "--yes"}, finish: func() { h.finishStop(session, tool) }}
	}},
	"stop by pid": {model.Stop, func(h home) trial {
		session, tool := h.working()
		return trial{args: []string{"stop", "--pid", session.Number(), "--yes"}, finish: func() { h.finishStop(session, tool) }}
	}},
	"stop leftovers": {model.Stop, func(h home) trial {
		session, tool := h.working()
		session.Kill()
		return trial{args: []string{"stop", "--leftovers", "--yes"}, finish: func() { h.finishStop(session, tool) }}
	}},
	"stop one process": {model.StopProcess, func(h home) trial {
		session, tool := h.working()
		return h.stopPart(session, tool, "stop", session.ID, "--process", tool.Number(), "--yes")
	}},
	"stop a port": {model.StopProcess, func(h home) trial {
		h.withPast()
		port := freePort(h.t)
		session := h.Claude(proctest.Claude{Tool: "exec listen " + port + " ~/server.pid"})
		return h.stopPart(session, h.AwaitPID("server.pid"), "stop", "--port", port, "--yes")
	}},
	"reap": {model.Reap, func(h home) trial {
		files := h.deadFiles()
		return trial{args: []string{"reap", "--all", "--yes"}, finish: func() { h.expectUndone(files) }}
	}},
	"undo": {model.Undo, func(h home) trial {
		files := h.deadFiles()
		h.run("reap", "--all", "--yes").exits(0)
		return trial{args: []string{"undo", "--yes"}, finish: func() { h.expectUndone(files) }}
	}},
	"pin": {model.Pin, func(h home) trial {
		h.withPast()
		id, _ := h.dead("search", 1)
		return h.repeatable([]string{"pin", id}, func() { h.run("check", id, "--json").prints(`"flags":\["pinned"\]`) })
	}},
	"unpin": {model.Unpin, func(h home) trial {
		id := h.withPast()
		return h.repeatable([]string{"unpin", id}, func() { h.run("check", id, "--json").prints(`"flags":\[\]`) })
	}},
	"dismiss": {model.Dismiss, func(h home) trial {
		id := h.withPast()
		return h.repeatable([]string{"dismiss", id}, func() {
			h.run("check", id, "--json").prints(`"state":"ended"`)
			h.run("undo", "--yes").exits(0)
			h.run("check", id, "--json").prints(`"state":"down","flags":\["pinned"\]`)
		})
	}},
	"undo a dismissal": {model.Undo, func(h home) trial {
		id := h.withPast()
		h.run("dismiss", id).exits(0)
		return h.repeatable([]string{"undo", "--yes"}, func() { h.run("check", id, "--json").prints(`"state":"down","flags":\["pinned"\]`) })
	}},
	"resume": {model.Resume, func(h home) trial {
		proctest.Need(h.t, "tmux")
		session, tool := h.working()
		session.Kill()
		return trial{args: []string{"resume", session.ID, "--detach", "--yes"}, finish: func() { h.finishResume(session, tool) }}
	}},
	"resume in place of an owner": {model.Resume, func(h home) trial {
		proctest.Need(h.t, "tmux")
		session, tool := h.working()
		return trial{args: []string{"resume", session.ID, "--replace", "--detach", "--yes"}, finish: func() { h.finishResume(session, tool) }}
	}},
	"approve": {model.Approve, func(h home) trial { return h.answerOnce("approve", "allowed toolu_1\n") }},
	"deny":    {model.Deny, func(h home) trial { return h.answerOnce("deny", "denied toolu_1\n") }},
	"interrupt": {model.Interrupt, func(h home) trial {
		h.withPast()
		id := h.asker("busy")
		return trial{args: []string{"interrupt", id, "--yes"}, finish: func() {
			h.run("interrupt", id, "--yes")
			h.run("check", id, "--json").exits(0).prints(`"state":"idle"`)
		}}
	}},
	"send": {model.Send, func(h home) trial {
		h.withPast()
		id, text := h.asker("idle"), "run the tests"
		return trial{args: []string{"send", id, text, "--yes"}, finish: func() {
			// Text that was pasted and not sent is a draft, which only a person may send.
			if !h.recorded(id, text) && h.run("send", id, text, "--yes").code == 3 {
				h.Tmux("send-keys", "-t", "="+id+":", "Enter")
			}
			proctest.Eventually(h.t, "the prompt has arrived, once and whole", func() bool { return h.recorded(id, text) })
		}}
	}},
	"seen":           {act.Seen, home.lookAtFinishedTurn},
	"watch":          {noAction, home.watchADeath},
	"run":            {noAction, func(h home) trial { return h.runAgent(false) }},
	"run's guardian": {noAction, func(h home) trial { return h.runAgent(true) }},
}

// withPast gives the state folder something to lose: a session that died and is pinned. It returns that one's id.
func (h home) withPast() string {
	id, _ := h.dead("billing", 0)
	h.run("pin", id).exits(0)
	return id
}

// repeatable is a command that is simply run again.
func (h home) repeatable(args []string, check func()) trial {
	return trial{args: args, finish: func() {
		h.run(args...).exits(0)
		check()
	}}
}

func (h home) expectFile(path string, there bool) {
	h.t.Helper()
	if proctest.Exists(path) != there {
		h.t.Errorf("%s is there: %v, want %v", path, !there, there)
	}
}

// working starts a session with a tool call, and lets agentwall see it.
func (h home) working() (proctest.Session, *proctest.Child) {
	h.withPast()
	session := h.Claude(proctest.Claude{Args: []string{"--model", "opus"}, Tool: "echo $$ >~/tool.pid; exec sleep 600"})
	tool := h.AwaitPID("tool.pid")
	h.run("ls").exits(0)
	return session, tool
}

func (h home) expectResumable(id string) {
	h.t.Helper()
	h.run("resume", id, "--dry-run").exits(0).prints(`claude --resume ` + id + ` --model opus`)
}

// finishStop wants a second stop to end what the first left running or suspended.
func (h home) finishStop(session proctest.Session, tool *proctest.Child) {
	h.t.Helper()
	// The owner may be on its way out, which refuses a stop. Its leftovers are then the next one's.
	for range 2 {
		if session.Running() || tool.Running() {
			h.run("stop", session.ID, "--yes")
		}
	}
	if session.Running() || tool.Running() {
		h.t.Errorf("the owner runs: %v, and its tool: %v", session.Running(), tool.Running())
	}
	h.expectResumable(session.ID)
}

// stopPart wants a second stop to end one process of a session, and to leave the agent alone.
func (h home) stopPart(session proctest.Session, part *proctest.Child, args ...string) trial {
	return trial{args: args, finish: func() {
		h.run(args...)
		part.Wait()
		h.run("check", session.ID, "--json").exits(0).prints(`"state":"(idle|working)"`)
	}}
}

// lookAtFinishedTurn runs next as a key binding of tmux does.
func (h home) lookAtFinishedTurn() trial {
	h.withPast()
	h.server("one")
	h.inPane("one", "ant", "idle")
	rows := decode[model.Snapshot](h.run("ls", "--json")).Sessions
	ant := rows[slices.IndexFunc(rows, func(row model.Session) bool { return row.Name == "ant" })]
	h.endTurn(ant.SessionID, ant.Cwd, "")
	h.run("check", ant.ID, "--json").prints(`"flags":\["finished"\]`)
	h.client("one")
	env := []string{"TMUX=" + ant.Pane.Socket + ",0,0"}
	return trial{args: []string{"next"}, env: env, finish: func() {
		again := h.command("next")
		again.Env = append(again.Env, env...)
		h.finish(again).exits(0)
		h.run("check", ant.ID, "--json").prints(`"flags":\[\]`)
	}}
}

// finishResume wants exactly one new owner, with the old one's flags, after the old one and its tool have gone.
func (h home) finishResume(session proctest.Session, tool *proctest.Child) {
	h.t.Helper()
	if session.Running() {
		h.finishStop(session, tool)
	}
	h.expectOneResume(session.ID, 1)
	if session.Running() || tool.Running() || !strings.Contains(h.Read("launches"), "--resume "+session.ID+" --model opus\n") {
		h.t.Errorf("the old owner runs: %v, and its tool: %v; the launches are %q", session.Running(), tool.Running(), h.Read("launches"))
	}
}

// deadFiles leaves claims to reap, and describes each by its path.
func (h home) deadFiles() map[string]string {
	h.withPast()
	_, marker := h.dead("search", 1)
	key := h.Write(strings.TrimPrefix(strings.TrimSuffix(marker, "json"), h.Dir)+"0a1b.key", `{"peerToken":"made-up"}`)
	files := map[string]string{}
	for _, path := range []string{marker, key, h.stalePIDFile(), h.Path(".claude/sessions", strconv.Itoa(proctest.DeadPID(0))+".json")} {
		proctest.Must(h.t, os.Chmod(path, 0o640))
		files[path] = describeFile(h.Age(path, time.Hour))
	}
	return files
}

func describeFile(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	content, _ := os.ReadFile(path)
	return fmt.Sprint(info.Mode(), " ", info.ModTime(), " ", string(content))
}

// expectUndone wants one undo to leave every file as it was, and its session down.
func (h home) expectUndone(files map[string]string) {
	h.t.Helper()
	h.run("undo", "--yes").exits(0)
	for path, was := range files {
		if is := describeFile(path); is != was {
			h.t.Errorf("%s was %s, and is %s", path, was, is)
		}
	}
	h.run("ls").prints(`search .* down`).prints(`billing .* down`)
}

// noteWorktree has one worktree that only the state folder still knows, and one that is new.
func (h home) noteWorktree() trial {
	h.Write("billing/.git/HEAD", "ref: refs/heads/main\n")
	h.Write("billing/.git/objects/info/packs", "")
	workIn := func(name string) {
		h.Write("billing/.git/worktrees/"+name+"/HEAD", "ref: refs/heads/"+name+"\n")
		h.Write("trees/"+name+"/.git", "gitdir: "+h.Path("billing/.git/worktrees", name)+"\n")
		h.Claude(proctest.Claude{Name: name, Dir: h.Path("trees", name)}).Kill()
	}
	workIn("ant")
	h.run("ls").exits(0)
	proctest.Must(h.t, os.RemoveAll(h.Path("trees/ant")))
	workIn("bee")
	return h.repeatable([]string{"ls"}, func() {
		proctest.Must(h.t, os.RemoveAll(h.Path("trees/bee")))
		h.run("ls").prints(`^ant +billing `).prints(`^bee +billing `)
	})
}

// countUsage has one call that only the index still knows, and one that is new.
func (h home) countUsage(meanwhile func()) trial {
	h.withPast()
	old := proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/api", Input: 1}
	h.spend(old)
	h.run("usage").exits(0)
	proctest.Must(h.t, os.Remove(h.Path(proctest.Transcript(".claude", old.Cwd, old.Session))))
	h.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/web", Input: 10})
	meanwhile()
	return trial{args: []string{"usage"}, finish: func() {
		// The first count may append to half an entry, which the second then finds and mends.
		for range 2 {
			if got := decode[model.UsageReport](h.run("usage", "--json").exits(0)).Totals; got.InputTokens != 11 {
				h.t.Errorf("the calls add up to %+v, want 11 tokens of input", got)
			}
		}
	}}
}

// answerOnce wants one answer to reach the agent, though the command is given again and the agent asks again.
func (h home) answerOnce(command, want string) trial {
	h.withPast()
	id := h.asker("make")
	args := []string{command, id, "--request", "toolu_1", "--yes"}
	return trial{args: args, finish: func() {
		h.run(args...)
		proctest.Eventually(h.t, "an answer has arrived", func() bool { return h.Read("answers-"+id) != "" })
		if got := h.Read("answers-" + id); got != want {
			h.t.Errorf("the agent got %q, want %q", got, want)
		}
	}}
}
