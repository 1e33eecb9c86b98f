package agents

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
	"agentwall/proc"
)

// maxGjcIndex is well above the 25,000 rows that gjc keeps.
const maxGjcIndex = 64 << 20

// gjcMemory keeps what is too slow to find again at every scan.
type gjcMemory struct {
	mu          sync.Mutex
	indexes     map[string]gjcIndex
	transcripts map[string]string
}

type gjcIndex struct {
	file       proc.File
	workspaces []string
}

// workspaces are those in a profile's index: its log, and the snapshot that the log is emptied into.
func (m *gjcMemory) workspaces(root string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []string
	for _, name := range []string{"index.jsonl", "index.snapshot.json"} {
		path := filepath.Join(root, "sdk", "sessions", name)
		if file, _ := locks.Stat(path); file != m.indexes[path].file {
			m.indexes[path] = gjcIndex{file, readGjcIndex(path)}
		}
		all = append(all, m.indexes[path].workspaces...)
	}
	return all
}

// readGjcIndex picks out the one key, so that a torn line or an indented snapshot loses nothing.
func readGjcIndex(path string) []string {
	found := map[string]bool{}
	for line := range locks.Forwards(path, maxGjcIndex) {
		for _, rest := range bytes.Split(line, []byte(`"stateRoot"`))[1:] {
			state := folder(gjson.ParseBytes(bytes.TrimLeft(rest, ": \t")).Str)
			if workspace, ok := strings.CutSuffix(state, "/.gjc/state"); ok && workspace != "" {
				found[strings.Clone(workspace)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// transcript searches once for a dead session, and for a live one until it has been written.
func (m *gjcMemory) transcript(c locks.Conversation, look Look) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := filepath.Join(c.Root, c.SessionID)
	if path, known := m.transcripts[key]; !known || path == "" && look.Owner != nil {
		m.transcripts[key] = gjcTranscript(c.Root, c.SessionID, look.Files)
	}
	return m.transcripts[key]
}

func gjcTranscript(root, id string, files *locks.Reader) string {
	for _, record := range headedRecords(root, id, files) {
		if record.conversation.SessionID == id {
			return record.path
		}
	}
	return ""
}

func (gjc) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	return findHeaded(root, prefix, files)
}

// Describe gives a title and no state: gjc's heartbeats say "active" whatever a session does.
func (a gjc) Describe(c locks.Conversation, look Look) locks.Summary {
	path := a.memory.transcript(c, look)
	s, _ := look.Files.Summarise("gjc", path, func() locks.Summary {
		s := readHeaded(path)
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
