package claude

import (
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// The versions that run on Node.js, which go up to 2.1.112, write no marker or one with no status. Their transcripts
// have to tell which session a process has, and what it is doing.

// isRetitled knows the process title with which those versions replace their arguments.
func isRetitled(p proc.Program) bool {
	return p.Interpreted() && len(p.Argv) == 1 && strings.TrimSpace(cmdline.First(p.Argv)) == "claude"
}

// writtenSince lists the conversations of a folder that have had a message since a time.
func writtenSince(root, cwd string, since time.Time, files *locks.Reader) (written []locks.Written) {
	dir := filepath.Join(root, "projects", dashed(cwd))
	names, _ := files.List(dir)
	for _, name := range names {
		// A subagent's transcript lies in the same folder, under a name that is no UUID.
		id, isTranscript := strings.CutSuffix(name, ".jsonl")
		if !isTranscript || agents.AsUUID(id) == "" {
			continue
		}
		path := filepath.Join(dir, name)
		if file, err := locks.Stat(path); err != nil || file.ModTime.Before(since) {
			continue
		}
		s, _ := files.Summarise("span", path, func() locks.Summary { return readSpan(id, path) })
		if len(s.Written) > 0 && s.Written[0].Last.After(since) && s.Conversation.Cwd == cwd {
			written = append(written, s.Written...)
		}
	}
	return written
}

// readSpan goes by the times of messages, since a new process adds summaries to older transcripts.
func readSpan(id, path string) locks.Summary {
	span := locks.Written{SessionID: id}
	for line := range locks.Forwards(path, locks.MaxClaim) {
		if span.Began = messageTime(line); !span.Began.IsZero() {
			break
		}
	}
	for line := range locks.Backwards(path) {
		if span.Last = messageTime(line); !span.Last.IsZero() {
			break
		}
	}
	return locks.Summary{Conversation: locks.Conversation{Cwd: launchFolder(path)}, Written: []locks.Written{span}}
}

func messageTime(line []byte) time.Time {
	if !gjson.GetBytes(line, "message").IsObject() {
		return time.Time{}
	}
	return locks.Time(gjson.GetBytes(line, "timestamp"))
}

var permissionDialog = regexp.MustCompile(`Do you want to [^?]*\? (❯ )?1\. Yes`)

// inferState gives a state to a session whose marker has none. A transcript shows a call that waits like one that runs.
func inferState(s *locks.Summary, c locks.Conversation, look agents.Look) {
	a := &s.Activity
	switch {
	case a.State != "":
	case c.SessionID == "" && len(writtenSince(c.Root, c.Cwd, look.Owner.Started, look.Files)) > 0:
		// Any of those conversations may be this process's.
	case !a.OpenTurn:
		a.State, a.Since = locks.Idle, a.Finished
	case a.Doing == "":
		a.State = locks.Working
	default:
		a.State = locks.Working
		if screen := look.Screen(); screen == nil {
			agents.JudgeShellCall(s, look)
		} else if permissionDialog.MatchString(agents.ScreenText(screen)) {
			agents.AwaitApproval(a)
		}
	}
}
