package world

import (
	"cmp"
	"path/filepath"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// Process is a process with what the agents make of its program.
type Process struct {
	proc.Process
	Program proc.Program

	// Agent is set if an agent recognises the program as its own. Recognition then says more. It is never nil.
	Agent       agents.Agent
	Recognition *agents.Recognition
	// Marks are the variables by which agents say that they started this process.
	Marks []Mark
	// Boundary is set for a program at which a session's tree ends.
	Boundary agents.Boundary

	// Ownership is read only for agents, marked processes, owners and a process that was named. It is zero for any other.
	Ownership
}

// Mark is one agent's mark on a process.
type Mark struct {
	Agent agents.Agent
	agents.Mark
}

// Ownership is whose a process is.
type Ownership struct {
	UID int
	// Ours is the caller's own process, and InScope one that has the scope's home as well.
	Ours, InScope bool
	// Nested is in another pid namespace, where the pids in its environment mean something else.
	Nested bool
	// Container is set for a process in a pid namespace below ours.
	Container *locks.Container
}

// Is reports that the process is recognised as this agent, whatever it does for it.
func (p *Process) Is(agent string) bool { return p.Agent != nil && p.Agent.Name() == agent }

// Plays reports that the process is an agent's, and does this for it.
func (p *Process) Plays(part agents.Part) bool { return p.Agent != nil && p.Recognition.Part == part }

// Claimless reports an agent's process that no claim file can be counted on to speak for.
func (p *Process) Claimless() bool {
	return p != nil && p.Agent != nil && (!p.Agent.Traits().WritesClaims || p.Recognition.MayNotClaim)
}

// Carries reports that the process has this mark too.
func (p *Process) Carries(mark Mark) bool {
	return slices.ContainsFunc(p.Marks, func(own Mark) bool { return own.Mark == mark.Mark })
}

// Name is safe to show. It never includes arguments, which can hold credentials.
func (p *Process) Name() string {
	switch {
	case p.Agent != nil:
		return p.Agent.Name()
	case p.Program.Script != "":
		return safetext.Summary(p.Program.Base() + " " + filepath.Base(p.Program.Script))
	}
	return safetext.Summary(p.Comm)
}

// Member is the process as a row or a plan lists it, with why it is there.
func (p *Process) Member(why string) model.Member {
	return model.Member{Identity: p.Identity, PPID: p.PPID, Name: p.Name(), Why: why}
}

// OldestFirst orders processes by their start.
func OldestFirst(a, b *Process) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.PID-b.PID) }

// TerminalVariables tell one terminal from another, and are inherited by all that runs in it.
var TerminalVariables = []string{
	"TMUX_PANE", "WINDOW", "ZELLIJ_PANE_ID", "SSH_TTY", "TERM_SESSION_ID", "KITTY_WINDOW_ID", "WEZTERM_PANE", "GNOME_TERMINAL_SCREEN",
}
