package pi

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// Transcript is the file of a conversation. Its first line, the header, has the id and the folder.
type Transcript struct {
	Path         string
	Conversation locks.Conversation
}

// Transcripts finds sessions/FOLDER/TIME_ID.jsonl, once for each id. Forks of pi keep this layout.
func Transcripts(root, prefix string, files *locks.Reader) []Transcript {
	if root == "" || prefix == "" {
		return nil
	}
	var found []Transcript
	projects, _ := files.List(filepath.Join(root, "sessions"))
	for _, project := range projects {
		dir := filepath.Join(root, "sessions", project)
		names, _ := files.List(dir)
		for _, name := range names {
			if !strings.HasSuffix(name, ".jsonl") || !strings.Contains(name, "_"+prefix) {
				continue
			}
			record := Transcript{filepath.Join(dir, name), ReadHeader(filepath.Join(dir, name)).Conversation}
			id := record.Conversation.SessionID
			record.Conversation.Root = root
			switch i := slices.IndexFunc(found, func(r Transcript) bool { return r.Conversation.SessionID == id }); {
			case !strings.HasPrefix(id, prefix) || !strings.HasSuffix(name, "_"+id+".jsonl"):
			case i < 0:
				found = append(found, record)
			case strings.HasPrefix(project, "v2-"): // a legacy copy can lie beside the managed one
				found[i] = record
			}
		}
	}
	return found
}

// ReadHeader reads the first line of a transcript. Since is when the session was opened.
func ReadHeader(path string) (s locks.Summary) {
	for line := range locks.Forwards(path, locks.MaxClaim) {
		header := gjson.ParseBytes(line)
		s.Conversation = locks.Conversation{SessionID: agents.AsSessionID(header.Get("id").Str), Cwd: agents.AsFolder(header.Get("cwd").Str)}
		s.Activity.Name, s.Activity.Since = locks.Excerpt(header.Get("title").Str), locks.Time(header.Get("timestamp"))
		break
	}
	return s
}

// Find lists the conversations whose ids start with a prefix.
func Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	for _, record := range Transcripts(root, prefix, files) {
		found = append(found, record.Conversation)
	}
	return found
}
