package fence

import (
	"slices"
	"testing"

	"agentwall/proc"
)

// member is a process of a made-up machine.
type member struct {
	name, parent string
	session      int
	marked       bool
	role         Role
}

// machine is a table whose pids are the places of its members, from 1.
type machine []member

func (m machine) named(name string) proc.Process {
	at := slices.IndexFunc(m, func(p member) bool { return p.name == name })
	if at < 0 {
		return proc.Process{}
	}
	return proc.Process{Identity: proc.Identity{PID: at + 1, Start: 1}, Comm: name, Session: m[at].session}
}

func (m machine) parent(p proc.Process) (proc.Process, bool) {
	parent := m.named(m[p.PID-1].parent)
	return parent, !parent.IsZero()
}

func (m machine) marked(p proc.Process) bool { return m[p.PID-1].marked }
func (m machine) role(p proc.Process) Role   { return m[p.PID-1].role }
func (m machine) gone(p proc.Process) bool   { return p.Comm == "just gone" || p.IsZero() }

var desk = machine{
	{"init", "", 1, false, NoAgent},
	{"tmux", "init", 2, false, NoAgent},
	{"neighbour", "tmux", 3, false, AgentProper},
	{"just gone", "", 0, false, NoAgent},
	{"guardian", "tmux", 4, false, NoAgent},
	{"supervisor", "guardian", 5, false, NoAgent},

	{"command", "guardian", 6, true, NoAgent},
	{"wrapper", "command", 6, true, NoAgent},
	{"loader", "wrapper", 6, true, AgentHelper},
	{"agent", "loader", 6, true, AgentProper},
	{"mcp server", "agent", 6, true, NoAgent},
	{"agent of the server", "mcp server", 6, true, AgentProper},
	{"call", "agent", 7, true, NoAgent},
	{"make", "call", 7, true, NoAgent},
	{"script", "make", 7, true, NoAgent},
	{"child", "script", 7, true, NoAgent},
	{"child with new limits", "call", 7, false, NoAgent},
	{"earlier server", "guardian", 8, true, NoAgent},
	{"sub-agent", "agent", 9, true, AgentProper},
	{"its tool", "sub-agent", 10, true, NoAgent},
	{"sandbox helper", "agent", 11, true, AgentHelper},
	{"sandboxed", "sandbox helper", 11, true, NoAgent},
	{"daemon", "init", 12, true, AgentProper},
	{"daemon's tool", "daemon", 13, true, NoAgent},
	{"daemon's other tool", "daemon", 14, true, NoAgent},
	{"its helper with new limits", "daemon's other tool", 14, false, NoAgent},
	{"loop a", "loop b", 15, false, NoAgent},
	{"loop b", "loop a", 15, false, NoAgent},
}

func TestWhoMaySignalWhom(t *testing.T) {
	r := rule{desk, desk.named("command").Identity}
	for _, tc := range []struct {
		sender  string
		targets []string
		want    Objection
	}{
		{"command", []string{"tmux"}, ""},
		{"loader", []string{"tmux"}, ""},
		{"agent", []string{"neighbour", "guardian", "command", "loader", "unknown"}, ""},
		{"wrapper", []string{"loader", "agent"}, ""},
		{"wrapper", []string{"tmux"}, Outside},

		{"script", []string{"script", "child", "make", "call", "mcp server", "earlier server", "child with new limits"}, ""},
		{"script", []string{"sub-agent", "agent of the server", "sandbox helper", "daemon"}, ""},
		{"script", nil, ""},
		{"script", []string{"just gone"}, ""},
		{"script", []string{"init"}, Outside},
		{"script", []string{"neighbour"}, Outside},
		{"script", []string{"guardian"}, Outside},
		{"script", []string{"supervisor"}, Outside},
		{"script", []string{"loop a"}, Outside},
		{"script", []string{"child", "just gone", "tmux"}, Outside},
		{"script", []string{"unknown"}, Unidentified},
		{"script", []string{"agent"}, TheAgent},
		{"script", []string{"loader"}, TheAgent},
		{"script", []string{"wrapper"}, TheAgent},
		{"script", []string{"command"}, TheAgent},
		{"mcp server", []string{"mcp server", "agent"}, TheAgent},
		{"earlier server", []string{"agent"}, TheAgent},
		{"earlier server", []string{"command"}, TheAgent},
		{"earlier server", []string{"script"}, ""},

		{"sub-agent", []string{"tmux"}, Outside},
		{"sub-agent", []string{"agent"}, TheAgent},
		{"agent of the server", []string{"tmux"}, Outside},
		{"its tool", []string{"sub-agent"}, TheAgent},
		{"sandboxed", []string{"sandbox helper"}, ""},

		{"daemon", []string{"daemon's tool"}, ""},
		{"daemon", []string{"tmux"}, Outside},
		{"daemon's tool", []string{"daemon's other tool", "its helper with new limits"}, ""},
		{"daemon's tool", []string{"daemon"}, TheAgent},
	} {
		var targets []proc.Process
		for _, name := range tc.targets {
			if targets = append(targets, desk.named(name)); desk.named(name).IsZero() != (name == "unknown") {
				t.Fatalf("there is no %s", name)
			}
		}
		culprit, got := r.judge(desk.named(tc.sender), slices.Values(targets))
		if got != tc.want || got != "" && culprit != targets[len(targets)-1] {
			t.Errorf("%s to %q: got %q for %q, want %q", tc.sender, tc.targets, got, culprit.Comm, tc.want)
		}
	}
}

func TestACommandThatResetItsLimitsStillHasItsTree(t *testing.T) {
	m := machine{{"command", "", 1, false, NoAgent}, {"a", "command", 1, false, NoAgent}, {"b", "command", 1, false, NoAgent}}
	if got := (rule{m, m.named("command").Identity}).objection(m.named("a"), m.named("b")); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestASendersAncestryEndsAtItsToolCall(t *testing.T) {
	r := rule{desk, desk.named("command").Identity}
	for sender, want := range map[string][]string{
		"script":         {"script", "make", "call"},
		"its tool":       {"its tool", "sub-agent"},
		"earlier server": {"earlier server"},
	} {
		var got []string
		for _, p := range r.toolCall(desk.named(sender)) {
			got = append(got, p.Comm)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
