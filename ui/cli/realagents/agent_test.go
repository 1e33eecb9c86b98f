//go:build realagents

package realagents

import (
	"cmp"

	"agentwall/model"
	"agentwall/proc"
)

// agent is a real agent in a terminal.
type agent struct {
	terminal
	kind
	dir string
}

// start opens an agent in a folder. It does not wait, so that several can start at once.
func (b *box) start(k kind, dir string, args ...string) *agent {
	b.Helper()
	return &agent{b.terminal(dir, append([]string{k.name}, args...)...), k, dir}
}

// row waits until the agent's one row reads as wanted.
func (a *agent) row(want string) model.Session {
	a.b.Helper()
	return a.b.row(a.kind, a.dir, want)
}

// say types a task's prompt, and waits until the model has it.
func (a *agent) say(t *task) *task {
	a.b.Helper()
	a.see(a.ready)
	a.b.insist(a.name+" shows the prompt", func() { a.press("C-u"); a.press(t.prompt) }, func() bool { return a.shows(t.prompt) })
	a.b.insist(a.name+" sends the prompt", func() { a.press("Enter") }, func() bool { return t.request.Load() != nil })
	return t
}

// chat has one turn with no tool call.
func (a *agent) chat() *task {
	a.b.Helper()
	t := a.say(a.b.model.task(""))
	a.see(t.answer)
	return t
}

// ask leaves the agent at an approval prompt.
func (a *agent) ask() *task {
	a.b.Helper()
	t := a.say(a.b.model.task(guardedTool))
	a.see(a.asks)
	return t
}

// approve lets a task's tool run, and returns the tool's processes.
func (a *agent) approve(t *task) []proc.Identity {
	a.b.Helper()
	a.b.insist(a.name+" runs the tool", func() { a.press(cmp.Or(a.approveKey, "Enter")) }, func() bool { return len(t.processes()) > 0 })
	return a.b.tools(t)
}

// work leaves the agent in the middle of a tool call, and returns the tool's processes.
func (a *agent) work() []proc.Identity {
	a.b.Helper()
	return a.approve(a.ask())
}

// own lists every process of the agent's program, wrappers and daemons included, without asking agentwall.
func (k kind) own() []proc.Identity {
	return processes(`^(\S*node (-\S+ )*)?(\S*/)?(` + cmp.Or(k.program, k.name) + `)(\.exe|\.js)?( |$)`)
}

// servers lists the MCP servers that agents of this kind started.
func (k kind) servers() []proc.Identity { return processes(`mcp-server for-` + k.name + `$`) }

// tools waits for both processes of a task's tool.
func (b *box) tools(t *task) (ids []proc.Identity) {
	b.Helper()
	b.await("the tool of "+t.prompt+" runs", func() bool { ids = t.processes(); return len(ids) == 2 })
	return ids
}

// remembers checks that the agent sends an earlier task to the model along with a new one.
func (a *agent) remembers(earlier *task) {
	a.b.Helper()
	if !earlier.in(*a.chat().request.Load()) {
		a.b.Fatalf("%s has forgotten %s", a.name, earlier.prompt)
	}
}
