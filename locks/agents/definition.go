package agents

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// Definition is all that agentwall knows of one agent. Only Name is always needed. What the scanner reads for the agent,
// its Traits, is derived from the fields that do the matching, so the two cannot disagree.
type Definition struct {
	Name string

	// Profile is the folder of the agent's own files. Root takes its place where one variable cannot describe that folder.
	Profile Profile
	Root    func(home string, env Vars) string
	// Settings are the other variables that Root, Places and Classify may read.
	Settings []string

	// Places are the folders that hold its claims. WritesClaims says that a running agent soon has a claim there.
	Places       func(site Search) []locks.Place
	WritesClaims bool

	// Programs picks the processes that may be this agent. Classify says what such a process does, or that it is another program.
	Programs Programs
	Classify func(p Process) (Recognition, bool)
	// ExitTellsTerm says that the agent never exits with 0 after TERM, so that a 0 shows a clean exit.
	ExitTellsTerm bool
	// Marks are the variables that the agent sets for its children.
	Marks Marks

	// These read the agent's records. See the methods of Agent, RecordKeeper and RecordChecker with the same names.
	Describe     func(c locks.Conversation, look Look) locks.Summary
	Find         func(root, prefix string, files *locks.Reader) []locks.Conversation
	Calls        func(root string, since time.Time) []Call
	WrittenSince func(root, cwd string, since time.Time, files *locks.Reader) []locks.Written
	CheckRecords func(root, prefix string, files *locks.Reader) error

	// These are for an agent whose terminals are clients. See the methods of TerminalReader with the same names.
	StartDialog func(t Terminal) string
	Locate      func(sessions []Loaded, terminals []Terminal, files *locks.Reader) []Location

	// These stop and resume a session. See the methods of Agent with the same names.
	Stopper func(c locks.Conversation, daemon int, home string) (*Stopper, error)
	Resume  func(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error)
	Failure func(c locks.Conversation, files *locks.Reader) string
	// WhyNoResume replaces the usual refusal of an agent that has no Resume.
	WhyNoResume func(c locks.Conversation) *Obstacle

	// Control answers, interrupts and prompts a live session.
	Control Control

	// Usage counts the tokens of its model calls.
	Usage Usage

	// Flags and Variables say what a resume repeats of the agent's command line and of its environment.
	Flags     cmdline.Table
	Variables Variables
}

// Programs says which processes may be an agent. One match is enough.
type Programs struct {
	// Executables are file names, without their folders.
	Executables []string
	// VersionsFolder ends the path of a folder whose executables are named by their versions.
	VersionsFolder string
	// Packages are folders, such as npm packages, that hold the script which an interpreter runs.
	Packages []string
	// Interpreted is asked about every node, bun and python process.
	Interpreted func(p proc.Program) bool
}

func (m *Programs) isEmpty() bool {
	return len(m.Executables) == 0 && m.VersionsFolder == "" && len(m.Packages) == 0 && m.Interpreted == nil
}

func (m *Programs) match(p proc.Program) bool {
	switch {
	case len(m.Executables) > 0 && slices.Contains(m.Executables, p.Base()):
		return true
	case m.VersionsFolder != "" && strings.HasSuffix(filepath.Dir(p.Exe), "/"+m.VersionsFolder):
		return true
	case m.Interpreted != nil && p.Interpreted() && m.Interpreted(p):
		return true
	}
	return p.Script != "" && slices.ContainsFunc(m.Packages, func(name string) bool { return RunsPackage(p, name) })
}

// Process is a program that an agent's Programs matched. Its Env hides the map, so that only declared variables can be read.
type Process struct {
	proc.Program
	Env Vars
}

// Search is a Site as a Definition sees it. Its Env hides the map, so that only declared variables can be read.
type Search struct {
	Site
	Env Vars
}

// AlwaysHelper is Classify for a program whose processes own only what their claim files say.
func AlwaysHelper(Process) (Recognition, bool) { return Recognition{Part: Helper}, true }

// check refuses a definition with one half of a pair, where the other half would silently find nothing.
func (d Definition) check() error {
	hasRoot := d.Root != nil || d.Profile != Profile{}
	readsRecords := d.Find != nil || d.Calls != nil || d.WrittenSince != nil || d.CheckRecords != nil || d.Usage.Records != nil
	switch {
	case d.Name == "":
		return errors.New("it has no Name")
	case d.Programs.isEmpty() != (d.Classify == nil):
		return errors.New("it needs both Programs and Classify, or neither")
	case d.Places == nil && d.Classify == nil && len(d.Marks.names()) == 0:
		return errors.New("it has no Places, Programs or Marks, so nothing would find it")
	case d.WritesClaims && d.Places == nil:
		return errors.New("it has WritesClaims but no Places")
	case d.Root != nil && d.Profile != Profile{}:
		return errors.New("it has both Profile and Root")
	case readsRecords && !hasRoot:
		return errors.New("it reads records, but has no Profile or Root to find them in")
	case (d.Usage.Records == nil) != (d.Usage.Read == nil):
		return errors.New("its Usage needs both Records and Read, or neither")
	case d.Resume != nil && d.WhyNoResume != nil:
		return errors.New("it has both Resume and WhyNoResume")
	}
	return nil
}
