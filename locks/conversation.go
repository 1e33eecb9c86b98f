package locks

import (
	"cmp"
	"time"
)

// Conversation is what it takes to find a session's files and to resume it.
type Conversation struct {
	Agent     string `json:"agent"`
	SessionID string `json:"session_id,omitempty"`
	// Likely is a guess at the session of a process that gives no session id. It is shown, and never directs an action.
	Likely string `json:"likely,omitempty"`
	// Root is the agent's profile folder.
	Root string `json:"root,omitempty"`
	Cwd  string `json:"cwd,omitempty"`
	// Flags are the launch flags that a resume repeats, each with all its values. They are never shown unmasked.
	Flags []string `json:"flags,omitempty"`
	// CommandLine is set when the whole command line was seen. Without it, Flags may be only a part of the launch.
	CommandLine *CommandLine `json:"command_line,omitempty"`
	// Env and Terminal are set once a running owner has been seen.
	Env      *Environment `json:"environment,omitempty"`
	Terminal *Terminal    `json:"terminal,omitempty"`
	// Headless runs to completion with no person at a terminal.
	Headless bool `json:"headless,omitempty"`
	// Job is set for a worker that a supervisor would respawn.
	Job string `json:"job,omitempty"`
	// RunName is set when the agent runs under `agentwall run`.
	RunName string `json:"run_name,omitempty"`
	// Fenced is set when that run has a fence.
	Fenced bool `json:"fenced,omitempty"`
	// Container is set when the owner was seen running in one.
	Container *Container `json:"container,omitempty"`
}

// Fill takes from other whatever c does not know.
func (c *Conversation) Fill(other Conversation) {
	c.Agent = cmp.Or(c.Agent, other.Agent)
	c.SessionID = cmp.Or(c.SessionID, other.SessionID)
	c.Likely = cmp.Or(other.Likely, c.Likely)
	c.Root = cmp.Or(c.Root, other.Root)
	c.Cwd = cmp.Or(c.Cwd, other.Cwd)
	c.Job = cmp.Or(c.Job, other.Job)
	if c.RunName == "" {
		c.RunName, c.Fenced = other.RunName, other.Fenced
	}
	c.Container = cmp.Or(c.Container, other.Container)
	c.Headless = c.Headless || other.Headless
	if c.Flags == nil && c.CommandLine == nil {
		c.Flags, c.CommandLine = other.Flags, other.CommandLine
	}
	if c.Env == nil {
		c.Env, c.Terminal = other.Env, other.Terminal
	}
}

// WithoutLaunch is the conversation without what belonged to one process, such as its flags and environment.
func (c Conversation) WithoutLaunch() Conversation {
	return Conversation{Agent: c.Agent, SessionID: c.SessionID, Likely: c.Likely, Root: c.Root, Cwd: c.Cwd}
}

// Activity is what an agent's files say of its work. Its text is raw, and may hold secrets.
type Activity struct {
	Name  string
	State State
	Since time.Time
	// Doing is the open tool call, or what the session waits for.
	Doing string
	// Approval says that the session waits for a person to approve a call.
	Approval bool
	// Request is the call that waits for approval, if the agent lets it be told from any other.
	Request Request
	Model   string
	// Tokens of Window are in use.
	Tokens, Window int
	// OpenTurn says that the record stops in the middle of a turn.
	OpenTurn bool
	// LastWrite is when the agent last wrote its record.
	LastWrite time.Time

	// Trouble is what keeps a live agent from working. It clears at the next prompt or good reply.
	Trouble Trouble
	// Finished is when the last turn ended well. It is zero during a turn, and after one that failed or was interrupted.
	Finished time.Time
	// LastPrompt and LastReply are the start of what the person and the agent said last.
	LastPrompt, LastReply string
	// LastCalls are the latest tool calls, oldest first, each as Doing would give it.
	LastCalls []string
	// NoConversation says that nothing has been said in the session yet. It is set only where the agent's files prove that.
	NoConversation bool
}

// Trouble is why an agent is not getting on with its work.
type Trouble struct {
	Kind TroubleKind
	// Cause is in plain words, and never has a response's body or headers.
	Cause string
	// Since is when the trouble began, and ResetsAt when a limit ends. Either may be unknown.
	Since, ResetsAt time.Time
}

// TroubleKind tells troubles apart. The zero value is no trouble.
type TroubleKind int

// The kinds of trouble.
const (
	// TurnFailed says that the last turn ended in an error.
	TurnFailed TroubleKind = iota + 1
	// Limited says that a plan or rate limit holds the agent.
	Limited
	// Retrying says that the turn goes on, but its request to the model keeps failing.
	Retrying
)

// Fill takes from other whatever a does not know.
func (a *Activity) Fill(other Activity) {
	a.Name = cmp.Or(a.Name, other.Name)
	if a.Doing == "" {
		a.Doing, a.Approval = other.Doing, other.Approval
	}
	a.Request, a.Model = cmp.Or(a.Request, other.Request), cmp.Or(a.Model, other.Model)
	if a.LastCalls == nil {
		a.LastCalls = other.LastCalls
	}
	a.Tokens, a.Window = cmp.Or(a.Tokens, other.Tokens), cmp.Or(a.Window, other.Window)
	a.OpenTurn = a.OpenTurn || other.OpenTurn
	if a.State == "" {
		a.State, a.Since = other.State, other.Since
	}
	if a.LastWrite.IsZero() {
		a.LastWrite = other.LastWrite
	}
	a.Trouble, a.Finished = cmp.Or(a.Trouble, other.Trouble), cmp.Or(a.Finished, other.Finished)
	a.LastPrompt, a.LastReply = cmp.Or(a.LastPrompt, other.LastPrompt), cmp.Or(a.LastReply, other.LastReply)
	a.NoConversation = a.NoConversation || other.NoConversation
}

// Of is the activity of an owner that started at this time. A turn that an earlier owner left open counts as idle.
func (a Activity) Of(started time.Time) Activity {
	if a.OpenTurn && !a.Since.IsZero() && a.Since.Before(started) {
		a.State, a.Doing, a.Approval, a.Request, a.OpenTurn = Idle, "", false, Request{}, false
	}
	if a.Finished.Before(started) {
		a.Finished = time.Time{}
	}
	// A limit outlasts the owner that met it.
	if t := a.Trouble; !t.Since.IsZero() && t.Since.Before(started) && t.ResetsAt.IsZero() {
		a.Trouble = Trouble{}
	}
	return a
}

// State is what a live session is doing.
type State string

// The states that an agent's files can show.
const (
	Working State = "working"
	Waiting State = "waiting"
	Idle    State = "idle"
	Unknown State = "unknown"
)
