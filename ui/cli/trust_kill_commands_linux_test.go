package cli_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// interruptions has every action, and every kind of write to the state folder that a command makes.
var interruptions = map[string]interruption{
	"the first write": func(h home) ([]string, func()) {
		session := h.Claude(proctest.Claude{Args: []string{"--model", "opus"}})
		return []string{"ls"}, func() {
			session.Kill()
			h.expectResumable(session.ID)
		}
	},
	"a full history": func(h home) ([]string, func()) {
		id := h.withPast()
		// Blank space takes the log over its limit, so that the next event turns it into the old log.
		h.Write(stateDir+"history.jsonl", strings.Repeat(" ", 4<<20)+h.Read(stateDir+"history.jsonl"))
		return h.repeatable([]string{"unpin", id}, func() {
			if !proctest.Exists(h.Path(stateDir, "history.1.jsonl")) {
				h.run("pin", id).exits(0)
			}
			h.expectFile(h.Path(stateDir, "history.1.jsonl"), true)
		})
	},
	"usage": func(h home) ([]string, func()) { return h.countUsage(func() {}) },
	"usage with a damaged index": func(h home) ([]string, func()) {
		return h.countUsage(func() { h.Write(stateDir+"usage-1.index", "damage"+h.Read(stateDir+"usage-1.index")) })
	},
	"stop": func(h home) ([]string, func()) {
		session, tool := h.working()
		return []string{"stop", session.ID, "--yes"}, func() { h.finishStop(session, tool) }
	},
	"stop by pid": func(h home) ([]string, func()) {
		session, tool := h.working()
		return []string{"stop", "--pid", session.Number(), "--yes"}, func() { h.finishStop(session, tool) }
	},
	"stop leftovers": func(h home) ([]string, func()) {
		session, tool := h.working()
		session.Kill()
		return []string{"stop", "--leftovers", "--yes"}, func() { h.finishStop(session, tool) }
	},
	"stop one process": func(h home) ([]string, func()) {
		session, tool := h.working()
		args := []string{"stop", session.ID, "--process", tool.Number(), "--yes"}
		return args, func() {
			h.run(args...)
			tool.Wait()
			h.run("check", session.ID).exits(0)
		}
	},
	"reap": func(h home) ([]string, func()) {
		files := h.deadFiles()
		return []string{"reap", "--all", "--yes"}, func() { h.expectUndone(files) }
	},
	"undo": func(h home) ([]string, func()) {
		files := h.deadFiles()
		h.run("reap", "--all", "--yes").exits(0)
		return []string{"undo", "--yes"}, func() { h.expectUndone(files) }
	},
	"pin": func(h home) ([]string, func()) {
		h.withPast()
		id, _ := h.dead("search", 1)
		return h.repeatable([]string{"pin", id}, func() { h.run("check", id, "--json").prints(`"flags":\["pinned"\]`) })
	},
	"unpin": func(h home) ([]string, func()) {
		id := h.withPast()
		return h.repeatable([]string{"unpin", id}, func() { h.run("check", id, "--json").prints(`"flags":\[\]`) })
	},
	"dismiss": func(h home) ([]string, func()) {
		id := h.withPast()
		return h.repeatable([]string{"dismiss", id}, func() {
			h.run("check", id, "--json").prints(`"state":"ended"`)
			h.run("undo", "--yes").exits(0)
			h.run("check", id, "--json").prints(`"state":"down","flags":\["pinned"\]`)
		})
	},
	"undo a dismissal": func(h home) ([]string, func()) {
		id := h.withPast()
		h.run("dismiss", id).exits(0)
		return h.repeatable([]string{"undo", "--yes"}, func() { h.run("check", id, "--json").prints(`"state":"down","flags":\["pinned"\]`) })
	},
	"resume": func(h home) ([]string, func()) {
		proctest.Need(h.t, "tmux")
		session, tool := h.working()
		session.Kill()
		return []string{"resume", session.ID, "--detach", "--yes"}, func() { h.finishResume(session, tool) }
	},
	"resume in place of an owner": func(h home) ([]string, func()) {
		proctest.Need(h.t, "tmux")
		session, tool := h.working()
		return []string{"resume", session.ID, "--replace", "--detach", "--yes"}, func() { h.finishResume(session, tool) }
	},
	"approve": func(h home) ([]string, func()) { return h.answerOnce("approve", "allowed toolu_1\n") },
	"deny":    func(h home) ([]string, func()) { return h.answerOnce("deny", "denied toolu_1\n") },
	"interrupt": func(h home) ([]string, func()) {
		h.withPast()
		id := h.asker("busy")
		return []string{"interrupt", id, "--yes"}, func() {
			h.run("interrupt", id, "--yes")
			h.run("check", id, "--json").exits(0).prints(`"state":"idle"`)
		}
	},
	"send": func(h home) ([]string, func()) {
		h.withPast()
		id, text := h.asker("idle"), "run the tests"
		return []string{"send", id, text, "--yes"}, func() {
			// Text that was pasted and not sent is a draft, which only a person may send.
			if !h.recorded(id, text) && h.run("send", id, text, "--yes").code == 3 {
				h.Tmux("send-keys", "-t", "="+id+":", "Enter")
			}
			proctest.Eventually(h.t, "the prompt has arrived, once and whole", func() bool { return h.recorded(id, text) })
		}
	},
}

// withPast gives the state folder something to lose: a session that died and is pinned. It returns that one's id.
func (h home) withPast() string {
	id, _ := h.dead("billing", 0)
	h.run("pin", id).exits(0)
	return id
}

// repeatable is a command that is simply run again.
func (h home) repeatable(args []string, check func()) ([]string, func()) {
	return args, func() {
		h.run(args...).exits(0)
		check()
	}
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

// countUsage has one call that only the index still knows, and one that is new.
func (h home) countUsage(meanwhile func()) ([]string, func()) {
	h.withPast()
	old := proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/api", Input: 1}
	h.spend(old)
	h.run("usage").exits(0)
	proctest.Must(h.t, os.Remove(h.Path(proctest.Transcript(".claude", old.Cwd, old.Session))))
	h.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/web", Input: 10})
	meanwhile()
	return []string{"usage"}, func() {
		// The first count may append to half an entry, which the second then finds and mends.
		for range 2 {
			if got := decode[model.UsageReport](h.run("usage", "--json").exits(0)).Totals; got.InputTokens != 11 {
				h.t.Errorf("the calls add up to %+v, want 11 tokens of input", got)
			}
		}
	}
}

// answerOnce wants one answer to reach the agent, though the command is given again and the agent asks again.
func (h home) answerOnce(command, want string) ([]string, func()) {
	h.withPast()
	id := h.asker("make")
	args := []string{command, id, "--request", "toolu_1", "--yes"}
	return args, func() {
		h.run(args...)
		proctest.Eventually(h.t, "an answer has arrived", func() bool { return h.Read("answers-"+id) != "" })
		if got := h.Read("answers-" + id); got != want {
			h.t.Errorf("the agent got %q, want %q", got, want)
		}
	}
}
