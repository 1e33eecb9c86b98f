package gemini

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// maxWholeChat is the size of the largest chat that is read in one piece.
const maxWholeChat = 64 << 20

// usage reads the chats. Lines that take messages back, after a rewind or a compression, are ignored: the tokens were spent.
var usage = agents.Usage{Records: listUsageRecords, Read: readUsage}

var (
	readChatLines = agents.UsageLines([]string{`kens":{`, `kens": {`, `Hash"`}, readUsageEntry)
	readWholeChat = agents.UsageSource(readUsageDocument)
)

func listUsageRecords(root string) (paths []string) {
	for _, records := range []string{root, sandboxRecords(root)} {
		for _, dir := range agents.InSubfolders(filepath.Join(records, "tmp"), "chats") {
			paths = append(paths, agents.FilesUnder(dir, ".jsonl", ".json")...)
		}
	}
	return paths
}

// readUsage also reads the chats of older versions, which are one document each. A resume copies one into lines with the same ids.
func readUsage(path string, from agents.UsagePosition, found *agents.UsageFound, flush func()) (agents.UsagePosition, error) {
	if strings.HasSuffix(path, ".json") {
		return readWholeChat(path, from, found, flush)
	}
	return readChatLines(path, from, found, flush)
}

// usageState is what a chat's header says.
type usageState struct {
	Session, Folder string
	// Started is when the chat began, in epoch milliseconds. Earlier messages were imported with --session-file.
	Started int64
}

func readUsageDocument(path string, _ *struct{}, found *agents.UsageFound) error {
	if file, err := locks.Stat(path); err != nil {
		return err
	} else if !file.Mode.IsRegular() || file.Size > maxWholeChat {
		return fmt.Errorf("it is not a regular file of at most %d MiB", maxWholeChat>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	if !gjson.Valid(text) {
		return errors.New("it is not valid JSON")
	}
	chat, state := gjson.Parse(text), &usageState{}
	readUsageEntry(path, chat, state, found)
	for _, message := range chat.Get("messages").ForEach {
		readUsageEntry(path, message, state, found)
	}
	return nil
}

// readUsageEntry reads the header or a message. A message is written again, with its id, whenever its tool calls change.
func readUsageEntry(path string, entry gjson.Result, state *usageState, found *agents.UsageFound) {
	if state.Session == "" {
		state.readHeader(path, entry)
	}
	if entry.Get("type").Str != "gemini" {
		return
	}
	at, counts := locks.Time(entry.Get("timestamp")), entry.Get("tokens")
	if !at.IsZero() && at.Before(time.UnixMilli(state.Started)) {
		return
	}
	count := func(name string) int64 { return agents.TokenCount(counts.Get(name)) }
	found.AddCall(agents.ModelCall{
		Key: entry.Get("id").Str, Session: state.Session, Folder: state.Folder, Model: locks.Excerpt(entry.Get("model").Str), Time: at,
		Tokens: agents.TokensOfPrompt(count("input")+count("tool"), count("output")+count("thoughts"), count("cached"), 0),
	})
}

// readHeader takes a subagent's session from its path, which is PROJECT/chats/SESSION/SUBAGENT.jsonl.
func (s *usageState) readHeader(path string, header gjson.Result) {
	s.Session, s.Started = agents.AsSessionID(header.Get("sessionId").Str), locks.Time(header.Get("startTime")).UnixMilli()
	chats := filepath.Dir(path)
	if filepath.Base(chats) != "chats" {
		s.Session, chats = agents.AsSessionID(filepath.Base(chats)), filepath.Dir(chats)
	}
	s.Folder = agents.AsFolder(strings.TrimSpace(string(locks.Slurp(filepath.Join(filepath.Dir(chats), ".project_root")))))
}
