// Package world is what one scan saw: processes, and claims with their verdicts. It holds no session yet, does no
// I/O, and does not change once the scan has returned it.
package world

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

// World is the machine at one moment.
type World struct {
	Time    time.Time
	Machine proc.Machine
	// Home and UID are those of the scope, and Self is agentwall's own pid.
	Home      string
	UID, Self int
	Agents    Agents

	Processes
	// AgentProcesses are those that an agent recognises, and Marked those that carry an agent's mark. Both are oldest first.
	AgentProcesses, Marked []*Process
	// Abandoned are the servers that an agent started and no longer listens to.
	Abandoned []Abandoned
	// Cwd is the folder of each agent process, and Written what was written there since it started, for an agent with no claims.
	Cwd     map[int]string
	Written map[int][]locks.Written
	// PrivateRoots has the container path of the profile of each agent process that does not share it with us.
	PrivateRoots map[int]string
	// Dialogs has what each client terminal at a start-up dialog asks.
	Dialogs map[proc.Identity]string

	// Claims are there until they have been grouped. From then on they are found in the sessions.
	Claims []Claim
	// Runs has the content of each run's lock, by its path.
	Runs map[string]agents.RunLock
	// Fences has what each fenced run has refused, by the path of its lock.
	Fences map[string]model.Fence
	// UserNames has the users of the scope, the claims and their owners.
	UserNames map[int]string

	// Places are the folders that were read, Roots each agent's profiles in the scope, and Looked both as a person knows them.
	Places   []Place
	Roots    map[string][]string
	Looked   []string
	Problems []model.Problem
	// Silent are the folders that were left out because their file system does not answer. Nothing in them may be touched.
	Silent []string

	// SkipSession, if set, picks the sessions of the ledger that need no row, unless the world has something of them.
	SkipSession func(id string) bool

	// Watch is nil unless the scan is one of a series.
	Watch *Watch
}

// Abandoned is a server, with the name of the agent that started it.
type Abandoned struct {
	proc.Identity
	Agent string
}

// Claim is a claim with its verdict.
type Claim struct {
	locks.Claim
	// Outside says that it lies outside the scope, and is evidence only.
	Outside bool
}

// Place is a folder that a scan read.
type Place struct {
	locks.Place
	Agent  string
	Claims int
	// Shared is why claims there are inconclusive unless they say where they are from.
	Shared string
}

// Watch is what only a scanner that runs on can know.
type Watch struct {
	Began time.Time
	// Gap is the time before Began in which nobody watched.
	Gap history.Gap
	// Pause is the last time that the watcher was held up.
	Pause Pause
	// Exits are those that the kernel has reported lately.
	Exits map[proc.Identity]proc.Death
}

// Pause is a time in which a watcher did not run. It learns of all that happened then only afterwards, and all at once.
type Pause struct{ From, To time.Time }

// ExitOf is how a process ended, if a watcher saw that.
func (w *World) ExitOf(id proc.Identity) (proc.Death, bool) {
	if w.Watch == nil {
		return proc.Death{}, false
	}
	death, seen := w.Watch.Exits[id]
	return death, seen
}

// IsRunning reports that any process of an agent runs, whoever's it is.
func (w *World) IsRunning(agent string) bool {
	return slices.ContainsFunc(w.AgentProcesses, func(p *Process) bool { return p.Is(agent) })
}

// RootOf is the profile that an agent's process uses.
func (w *World) RootOf(p *Process) string {
	if root := w.PrivateRoots[p.PID]; root != "" {
		return root
	}
	return p.Agent.Root(cmp.Or(p.Program.Env["HOME"], w.Home), p.Program.Env)
}

// LaunchOf is what an agent's process shows of its conversation, by its arguments, folder and profile.
func (w *World) LaunchOf(p *Process) locks.Conversation {
	c := p.Recognition.Conversation
	c.Fill(locks.Conversation{Agent: p.Agent.Name(), Cwd: w.Cwd[p.PID], Root: w.RootOf(p)})
	return c
}

// Agents are the agents that a scanner knows.
type Agents []agents.Agent

// Named finds an agent. Plain files have one that can do nothing.
func (all Agents) Named(name string) agents.Agent {
	for _, agent := range all {
		if agent.Name() == name {
			return agent
		}
	}
	return agents.Plain{}
}
