package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// headedRecord is a transcript whose first line has its id and folder.
type headedRecord struct {
	path         string
	conversation locks.Conversation
}

// headedRecords finds sessions/FOLDER/TIME_ID.jsonl, the layout that gjc shares with pi, once for each id.
func headedRecords(root, prefix string, files *locks.Reader) []headedRecord {
	if root == "" || prefix == "" {
		return nil
	}
	var found []headedRecord
	projects, _ := files.List(filepath.Join(root, "sessions"))
	for _, project := range projects {
		dir := filepath.Join(root, "sessions", project)
		names, _ := files.List(dir)
		for _, name := range names {
			if !strings.HasSuffix(name, ".jsonl") || !strings.Contains(name, "_"+prefix) {
				continue
			}
			record := headedRecord{filepath.Join(dir, name), readHeaded(filepath.Join(dir, name)).Conversation}
			id := record.conversation.SessionID
			record.conversation.Root = root
			switch i := slices.IndexFunc(found, func(r headedRecord) bool { return r.conversation.SessionID == id }); {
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

func readHeaded(path string) (s locks.Summary) {
	for line := range locks.Forwards(path, locks.MaxClaim) {
		header := gjson.ParseBytes(line)
		s.Conversation = locks.Conversation{SessionID: sessionID(header.Get("id").Str), Cwd: folder(header.Get("cwd").Str)}
		s.Activity.Name = locks.Excerpt(header.Get("title").Str)
		break
	}
	return s
}

func findHeaded(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	for _, record := range headedRecords(root, prefix, files) {
		found = append(found, record.conversation)
	}
	return found
}
