package agents

import (
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// ByArguments classifies and resumes an agent that writes no claim, so that only its arguments can name its session.
type ByArguments struct {
	// HelperCommands are the subcommands, of one or two words, that run no conversation.
	HelperCommands []string
	// Session reads the session's id from the arguments.
	Session func(args []string) string
	// ResumeCommand is followed by the session's id, and then by the flags to repeat.
	ResumeCommand []string
	Flags         cmdline.Table
}

// Classify is for Definition.Classify.
func (a ByArguments) Classify(p Process) (s Recognition, ok bool) {
	args := p.Args()
	twoWords := strings.Join(args[:min(2, len(args))], " ")
	if cmdline.OnlyInforms(args) || slices.Contains(a.HelperCommands, cmdline.First(args)) || slices.Contains(a.HelperCommands, twoWords) {
		return Recognition{Part: Helper}, true
	}
	// A process title that has replaced the arguments says nothing of the launch.
	retitled := p.Interpreted() && p.ScriptIndex() <= 0
	if a.ResumeCommand != nil && !retitled {
		s.Conversation = a.Flags.Launch(args)
	}
	if a.Session != nil {
		s.Conversation.SessionID = AsSessionID(a.Session(args))
	}
	return s, true
}

// Resume is for Definition.Resume.
func (a ByArguments) Resume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{Argv: a.Flags.Resume(c, append(slices.Clone(a.ResumeCommand), c.SessionID)...), Dir: c.Cwd}, nil
}
