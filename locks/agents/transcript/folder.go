package transcript

import (
	"path/filepath"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// Store is for an agent that writes no claim, and keeps each project's transcripts in a folder of their own.
type Store struct {
	Format
	// Folder is where a project's transcripts lie, and Path finds the transcript of a session, or gives "".
	Folder func(root, cwd string) string
	Path   func(root, sessionID string, files *locks.Reader) string
	// Header reads a transcript's first line. It gives no session id for a subagent's transcript.
	// Its Activity may have a Name, and in Since the time at which the session was opened.
	Header func(path string) locks.Summary
}

// WrittenSince is for Definition.WrittenSince.
func (s Store) WrittenSince(root, cwd string, since time.Time, files *locks.Reader) (written []locks.Written) {
	dir := s.Folder(root, cwd)
	names, _ := files.List(dir)
	for _, name := range names {
		if !strings.HasSuffix(name, ".jsonl") {
			continue
		}
		path := filepath.Join(dir, name)
		header := s.header(path, files)
		// Two projects can share a folder's name, and a file's time is coarser than a message's.
		if c := header.Conversation; c.SessionID == "" || c.Cwd != cwd || header.Activity.LastWrite.Before(since.Add(-time.Second)) {
			continue
		}
		if read, _ := s.Format.Describe(path, files); len(read.Written) > 0 && read.Written[0].Last.After(since) {
			w := read.Written[0]
			if w.SessionID = header.Conversation.SessionID; !header.Activity.Since.IsZero() {
				w.Began = header.Activity.Since
			}
			written = append(written, w)
		}
	}
	return written
}

func (s Store) header(path string, files *locks.Reader) locks.Summary {
	header, _ := files.Summarise("header", path, func() locks.Summary { return s.Header(path) })
	return header
}

// Describe is for Definition.Describe. It also gives the transcript's path, or "".
// A process with no session id is shown the latest conversation of its folder, if no other of its agent runs there.
func (s Store) Describe(c locks.Conversation, look agents.Look) (summary locks.Summary, path string) {
	id := c.SessionID
	switch {
	case id != "":
	case look.Owner == nil:
		id = c.Likely
	default:
		written := s.WrittenSince(c.Root, c.Cwd, look.Owner.Started, look.Files)
		// A tool that runs with nothing on record shows that the transcript is kept elsewhere, or not at all.
		if len(written) == 0 && look.LatestTool.IsZero() && !c.Headless {
			return locks.Summary{Activity: locks.Activity{State: locks.Idle, NoConversation: true}}, ""
		}
		if look.Alone {
			id = latest(written).SessionID
		}
	}
	if id == "" {
		return summary, ""
	}
	path = s.Path(c.Root, id, look.Files)
	summary, found := s.Format.Describe(path, look.Files)
	if !found {
		return summary, ""
	}
	header := s.header(path, look.Files)
	summary.Conversation = locks.Conversation{Cwd: header.Conversation.Cwd, Likely: id}
	if header.Activity.Name != "" {
		summary.Activity.Name = header.Activity.Name
	}
	if summary.Activity.State == "" {
		summary.Activity.State = locks.Idle
	}
	return summary, path
}

func latest(written []locks.Written) (last locks.Written) {
	for _, w := range written {
		if w.Last.After(last.Last) {
			last = w
		}
	}
	return last
}

// Calls is for Definition.Calls. Sessions is the folder above those of the projects.
func (s Store) Calls(sessions string, since time.Time) (calls []agents.Call) {
	for path := range agents.RecordsSince(sessions, since) {
		if id := s.Header(path).Conversation.SessionID; id != "" {
			calls = append(calls, s.Format.Calls(path, id, since)...)
		}
	}
	return calls
}
