package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// shellStart is how long an agent may take from recording a shell call to starting it.
const shellStart = 2500 * time.Millisecond

// DescribeCall says what a tool call does: a shell command as it is, any other tool with its subject.
func DescribeCall(tool string, input gjson.Result) string {
	if command := cmp.Or(input.Get("command").Str, input.Get("cmd").Str); command != "" {
		return locks.Excerpt(command)
	}
	for _, key := range []string{"file_path", "filePath", "path", "notebook_path"} {
		if path := input.Get(key).Str; path != "" {
			return locks.Excerpt(tool + " " + filepath.Base(path))
		}
	}
	subject := cmp.Or(input.Get("pattern").Str, input.Get("description").Str, input.Get("questions.0.question").Str)
	return locks.Excerpt(tool + " " + subject)
}

// Continues reports that a session was launched with one of these flags, which load an earlier conversation.
func Continues(c locks.Conversation, flags ...string) bool {
	isOne := func(flag locks.Omission) bool { return slices.Contains(flags, flag.What) }
	return c.CommandLine != nil && slices.ContainsFunc(c.CommandLine.Omitted, isOne)
}

// AwaitApproval marks an activity as waiting for a person to allow its open call.
func AwaitApproval(a *locks.Activity) {
	a.State, a.Approval = locks.Waiting, a.Doing != ""
}

// JudgeShellCall is for records that show a call awaiting approval as running: no process has started for it.
func JudgeShellCall(s *locks.Summary, look Look) {
	call := s.ShellCall
	overdue := call.After(look.Owner.Started) && look.Now.Sub(call) > shellStart
	noToolStarted := look.LatestTool.Before(call.Add(-time.Second))
	if overdue && noToolStarted {
		AwaitApproval(&s.Activity)
	}
}
