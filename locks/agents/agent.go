// Package agents says what agentwall needs to know of a coding agent: where its claims lie, how its processes look,
// what a session is doing, and how to stop and resume it. Each agent fills in a Definition, and package builtin lists
// them. Agents only read and describe. Package act carries out their commands.
package agents

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

// Agent answers the engine's questions about one program. New makes it from a Definition.
type Agent interface {
	// Name is the agent's name in rows and ids.
	Name() string
	// Traits are the executables and variables that the scanner must read for it.
	Traits() Traits
	// Root is the agent's profile folder under a home and an environment.
	Root(home string, env Env) string
	// Places are the folders that hold its claims.
	Places(site Site) []locks.Place
	// Recognise says whether a process is this agent, by its executable or script and never by a substring.
	Recognise(p proc.Program) (Recognition, bool)
	// Mark reads what the agent puts in its children's environment.
	Mark(env Env) (Mark, bool)
	// Describe reads a conversation's own record.
	Describe(c locks.Conversation, look Look) locks.Summary
	// Find lists the conversations on record in a profile whose id starts with a prefix.
	Find(root, prefix string, files *locks.Reader) []locks.Conversation
	// Calls lists the tool calls in a profile's records from a time on, sub-agents' included.
	Calls(root string, since time.Time) []Call
	// Stopper is the agent's own way to stop a session, or nil where a signal is right.
	// Daemon is the pid of the shared daemon that runs the session, or 0.
	Stopper(c locks.Conversation, daemon int, home string) (*Stopper, error)
	// Resume is the command that brings a conversation back.
	Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error)
	// Failure is the cause that the agent recorded for a resume that failed, or "".
	Failure(c locks.Conversation, files *locks.Reader) string
	// Control is how answers and messages reach a live session. It is empty for an agent that takes none.
	Control() Control
}

// Env is the allowed part of an environment.
type Env = map[string]string

// Traits is what the scanner reads on an agent's behalf.
type Traits struct {
	// Programs are executables whose arguments Recognise needs. Interpreters' are always read.
	Programs []string
	// NamedByVersion says that the executable may instead have a version number for its name.
	NamedByVersion bool
	// Settings are the variables that Root, Places and Recognise read, and Marks those that Mark reads.
	Settings, Marks []string
	// PathFolder is that of the Definition's Marks.
	PathFolder string
	// WritesClaims says that a running agent soon has a file, so a young process without one is only starting.
	WritesClaims bool
	// ExitTellsTerm is that of the Definition.
	ExitTellsTerm bool
	// Resumes says that the agent has a way to resume a session.
	Resumes bool
}

// NeedsArgs reports that Recognise needs the arguments of an executable with this name.
func (t Traits) NeedsArgs(base string) bool {
	return slices.Contains(t.Programs, base) || t.NamedByVersion && base != "" && base[0] >= '0' && base[0] <= '9'
}

// Site is everywhere that one user's claims of an agent may lie.
type Site struct {
	Home string
	UID  int
	// Env is the caller's own, and is empty under --home.
	Env Env
	// Roots are the agent's profiles, and Workspaces the known project folders.
	Roots, Workspaces []string
	// Temp is the user's temporary folder. It is "" under --home, which confines the search.
	Temp  string
	Files *locks.Reader
	// Silent, if set, reports a folder on a dead mount. Roots and Workspaces have been asked already.
	Silent func(dir string) bool
}

// IsSilent reports a folder that must not be read, since its file system does not answer.
func (s Site) IsSilent(dir string) bool { return s.Silent != nil && s.Silent(dir) }

// Part is the role of a recognised process.
type Part int

// The parts.
const (
	// Runner runs a conversation.
	Runner Part = iota
	// Server is a daemon that many conversations share.
	Server
	// Helper owns nothing: a wrapper, a client, a one-off command.
	Helper
)

// Recognition is what a recognised process does for its agent, and for which conversation.
type Recognition struct {
	Part Part
	// Private marks a Server that an app or a person started for their own use. It is not meant to outlive them.
	Private bool
	// Client marks a Helper that shows a session in its terminal. See TerminalReader.
	Client bool
	// LeavesNoMark says that nothing which this process starts has the agent's mark.
	LeavesNoMark bool
	// MayNotClaim marks a Runner of a version that may write no claim, though the agent's later versions do.
	MayNotClaim bool
	// Conversation has what the arguments and environment say. A claim file overrules its SessionID.
	Conversation locks.Conversation
}

// Mark is what a process's environment says of the agent that started it. Either field may be missing, or both.
type Mark struct {
	PID       int
	SessionID string
}

// Look is what the scan knows of a conversation's owner, for Describe to use.
type Look struct {
	// Now is the time of the scan. The zero value stands for the real clock.
	Now   time.Time
	Files *locks.Reader
	// Owner is the living owner, if there is one.
	Owner *proc.Process
	// Shared says that the owner is a daemon.
	Shared bool
	// MayNotClaim is that of the owner's Recognition.
	MayNotClaim bool
	// Alone says that no other process of this agent runs in the same folder.
	Alone bool
	// LatestTool is when the newest of the owner's running tools started.
	LatestTool time.Time
	// Title returns the title of the owner's tmux pane, or "".
	Title func() string
	// Screen returns what the owner's tmux pane shows, or nil. It runs tmux, so it is for what no file can tell.
	Screen func() []string
}

// Stopper is an agent's own way to stop a session: a command, or a request.
type Stopper struct {
	What, Why string
	Command   *proc.Command
	Request   func(ctx context.Context) error
	// OwnerStays says that the owner serves others too, and gets no signal.
	OwnerStays bool
}

// Reaches reports whether a folder that an agent's file names may be searched: under --home, it must lie inside that home.
func (s Site) Reaches(dir string) bool {
	if dir == "" || s.Temp != "" {
		return dir != ""
	}
	home, _ := filepath.EvalSymlinks(s.Home)
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && proc.Within(resolved, home)
}

// Obstacle is why an agent cannot do what was asked of it.
type Obstacle struct{ Reason, Hint string }

func (o *Obstacle) Error() string { return o.Reason }

// NeverPrompted is the refusal to resume a session that has no transcript.
func NeverPrompted(agent, program string) error {
	return &Obstacle{
		Reason: agent + " has no transcript of it, as when a session was never given a prompt",
		Hint:   "there is no conversation to bring back: start a new one with `" + program + "`",
	}
}

// RecordKeeper is an agent that writes no claim, but whose records say in which folder and when they were written.
type RecordKeeper interface {
	// WrittenSince lists the conversations of a folder that have had a message since a time.
	WrittenSince(root, cwd string, since time.Time, files *locks.Reader) []locks.Written
}

// RecordChecker is an agent whose records can be there and yet unreadable, so that Find's silence proves nothing.
type RecordChecker interface {
	// CheckRecords refuses if a conversation whose id has this prefix could lie in a record that cannot be read.
	CheckRecords(root, prefix string, files *locks.Reader) error
}
