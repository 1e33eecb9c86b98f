package gjc

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/pi"
	"agentwall/proc"
)

// maxIndex is well above the 25,000 rows that gjc keeps.
const maxIndex = 64 << 20

// cache keeps what is too slow to find again at every scan.
type cache struct {
	mu          sync.Mutex
	indexes     map[string]workspaceIndex
	transcripts map[string]string
}

type workspaceIndex struct {
	file       proc.File
	workspaces []string
}

// workspaces are those in a profile's index: its log, and the snapshot that the log is emptied into.
func (m *cache) workspaces(root string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []string
	for _, name := range []string{"index.jsonl", "index.snapshot.json"} {
		path := filepath.Join(root, "sdk", "sessions", name)
		if file, _ := locks.Stat(path); file != m.indexes[path].file {
			m.indexes[path] = workspaceIndex{file, readIndex(path)}
		}
		all = append(all, m.indexes[path].workspaces...)
	}
	return all
}

// readIndex picks out the one key, so that a torn line or an indented snapshot loses nothing.
func readIndex(path string) []string {
	found := map[string]bool{}
	for line := range locks.Forwards(path, maxIndex) {
		for _, rest := range bytes.Split(line, []byte(`"stateRoot"`))[1:] {
			state := agents.AsFolder(gjson.ParseBytes(bytes.TrimLeft(rest, ": \t")).Str)
			if workspace, ok := strings.CutSuffix(state, "/.gjc/state"); ok && workspace != "" {
				found[strings.Clone(workspace)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// transcript searches once for a dead session, and for a live one until it has been written.
func (m *cache) transcript(c locks.Conversation, look agents.Look) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := filepath.Join(c.Root, c.SessionID)
	if path, known := m.transcripts[key]; !known || path == "" && look.Owner != nil {
		m.transcripts[key] = findTranscript(c.Root, c.SessionID, look.Files)
	}
	return m.transcripts[key]
}

func findTranscript(root, id string, files *locks.Reader) string {
	for _, record := range pi.Transcripts(root, id, files) {
		if record.Conversation.SessionID == id {
			return record.Path
		}
	}
	return ""
}

// describe gives a title and no state: gjc's heartbeats say "active" whatever a session does.
func (m *cache) describe(c locks.Conversation, look agents.Look) locks.Summary {
	path := m.transcript(c, look)
	s, _ := look.Files.Summarise("gjc", path, func() locks.Summary {
		header := pi.ReadHeader(path)
		s := locks.Summary{Conversation: header.Conversation, Activity: locks.Activity{Name: header.Activity.Name}}
		for line := range locks.Backwards(path) {
			if !bytes.Contains(line, []byte(`"header_patch"`)) || gjson.GetBytes(line, "type").Str != "header_patch" {
				continue
			}
			if title := cmp.Or(gjson.GetBytes(line, "patch.title").Str, gjson.GetBytes(line, "title").Str); title != "" {
				s.Activity.Name = locks.Excerpt(title)
				break
			}
		}
		return s
	})
	return s
}

// usageRecords leaves a profile of pi's to pi. One variable moves the profiles of both, and their transcripts look alike.
func usageRecords(root string) []string {
	_, noLogins := locks.Stat(filepath.Join(root, "auth.json"))
	if _, noBroker := locks.Stat(filepath.Join(root, "sdk")); noLogins == nil && noBroker != nil {
		return nil
	}
	return pi.Usage.Records(root)
}
