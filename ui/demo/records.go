package demo

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"agentwall/proc"
)

// records writes the parts of Claude Code's files that agentwall reads, for one conversation.
type records struct {
	part
	home, dir string
}

func newRecords(home string, actor part) records {
	return records{actor, home, folderOf(home, actor.checkout)}
}

type marker struct {
	PID             int    `json:"pid"`
	SessionID       string `json:"sessionId"`
	Cwd             string `json:"cwd"`
	ProcStart       string `json:"procStart"`
	PIDDomain       string `json:"pidDomain"`
	Name            string `json:"name"`
	Status          status `json:"status"`
	StatusUpdatedAt int64  `json:"statusUpdatedAt"`
	WaitingFor      string `json:"waitingFor,omitempty"`
}

func markerPath(home string, pid int) string {
	return filepath.Join(home, ".claude", "sessions", strconv.Itoa(pid)+".json")
}

func (r records) writeMarker(owner proc.Identity, domain string, now status, since time.Time) error {
	m := marker{
		PID: owner.PID, SessionID: r.id, Cwd: r.dir, ProcStart: procStart(owner), PIDDomain: domain, Name: r.name,
		Status: now, StatusUpdatedAt: since.UnixMilli(),
	}
	if now == waiting {
		m.WaitingFor = "permission prompt"
	}
	content, _ := json.Marshal(m)
	path := markerPath(r.home, owner.PID)
	// It gets its name only once it is whole.
	partial := filepath.Join(r.home, ".claude", filepath.Base(path))
	return errors.Join(write(partial, string(content)), setTime(partial, since), os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(partial, path))
}

// ownDomain and procStart are spelled as Claude Code spells them on this system.
func ownDomain() string {
	m := proc.ThisMachine()
	if m.OS != "linux" {
		return m.OS
	}
	return fmt.Sprintf("linux:%s:pid:[%d]", m.MachineID, m.Namespace)
}

func procStart(owner proc.Identity) string {
	if proc.ThisMachine().OS == "linux" {
		return strconv.FormatUint(owner.Start, 10)
	}
	return time.UnixMicro(int64(owner.Start)).UTC().Format(time.ANSIC)
}

// entry is a line of a transcript.
type entry struct {
	Type      string    `json:"type"`
	SessionID string    `json:"sessionId"`
	Cwd       string    `json:"cwd"`
	Timestamp time.Time `json:"timestamp"`
	Message   message   `json:"message,omitzero"`
	// These three are for the line that says that a call has been allowed and has begun.
	StartedCall string            `json:"toolUseId,omitempty"`
	Tool        string            `json:"name,omitempty"`
	Input       map[string]string `json:"input,omitempty"`
	// ToolUseResult is how a call ended, in Claude Code's own words.
	ToolUseResult string `json:"toolUseResult,omitempty"`
	// The rest is for the line with which Claude Code gives up a turn.
	IsError     bool  `json:"isApiErrorMessage,omitempty"`
	ErrorStatus int   `json:"apiErrorStatus,omitempty"`
	Quota       quota `json:"quotaLimits,omitzero"`
}

type quota struct {
	Status   string `json:"status"`
	Type     string `json:"rateLimitType"`
	ResetsAt int64  `json:"resetsAt"`
}

type message struct {
	ID         string         `json:"id,omitempty"`
	Model      string         `json:"model,omitempty"`
	StopReason string         `json:"stop_reason,omitempty"`
	Content    []block        `json:"content"`
	Usage      map[string]int `json:"usage,omitempty"`
}

// block is a text, a call or a call's result.
type block struct {
	Type    string            `json:"type"`
	Text    string            `json:"text,omitempty"`
	ID      string            `json:"id,omitempty"`
	Name    string            `json:"name,omitempty"`
	Input   map[string]string `json:"input,omitempty"`
	CallID  string            `json:"tool_use_id,omitempty"`
	Content string            `json:"content,omitempty"`
	IsError bool              `json:"is_error,omitempty"`
}

func textBlock(text string) block { return block{Type: "text", Text: text} }

func callBlock(id, command string) block {
	return block{Type: "tool_use", ID: id, Name: "Bash", Input: map[string]string{"command": command}}
}

func newCallID() string { return "toolu_" + rand.Text() }

func (r records) openingCallID() string { return "toolu_" + r.id[:8] }

func callStarted(call block) entry {
	return entry{Type: "call-started", StartedCall: call.ID, Tool: call.Name, Input: call.Input}
}

func fromUser(content block) entry {
	return entry{Type: "user", Message: message{Content: []block{content}}}
}

func (r records) fromModel(stopReason string, content block) entry {
	return entry{Type: "assistant", Message: message{
		ID: "msg_" + rand.Text(), Model: cmp.Or(r.model, largeModel), StopReason: stopReason, Content: []block{content},
		Usage: map[string]int{
			"input_tokens": r.tokens / 100, "cache_creation_input_tokens": r.tokens / 100 * 4, "cache_read_input_tokens": r.tokens / 100 * 95,
			"output_tokens": r.tokens / 200,
		},
	}}
}

// writeOpening writes the turn with which the conversation comes on the scene.
func (r records) writeOpening() error {
	entries := []entry{fromUser(textBlock(r.prompt))}
	switch {
	case r.errorStatus != 0:
		failure := r.fromModel("end_turn", textBlock(r.errorText()))
		failure.IsError, failure.ErrorStatus = true, r.errorStatus
		if r.errorStatus == http.StatusTooManyRequests {
			failure.Quota = quota{"rejected", "five_hour", limitResets().Unix()}
		}
		entries = append(entries, failure)
	case r.command == "":
		entries = append(entries, r.fromModel("end_turn", textBlock(r.reply)))
	default:
		if r.reply != "" {
			entries = append(entries, r.fromModel("tool_use", textBlock(r.reply)))
		}
		entries = append(entries, r.fromModel("tool_use", callBlock(r.openingCallID(), r.command)))
	}
	if r.status == busy {
		entries = append(entries, callStarted(callBlock(r.openingCallID(), r.command)))
	}
	return r.appendAt(time.Now().Add(-r.age), entries...)
}

func (r records) errorText() string {
	return fmt.Sprintf("API Error: %d %s", r.errorStatus, http.StatusText(r.errorStatus))
}

var notInProjectName = regexp.MustCompile(`[^0-9A-Za-z]`)

func (r records) appendAt(at time.Time, entries ...entry) error {
	var lines []byte
	for _, e := range entries {
		e.SessionID, e.Cwd, e.Timestamp = r.id, r.dir, at
		line, _ := json.Marshal(e)
		lines = append(append(lines, line...), '\n')
	}
	path := filepath.Join(r.home, ".claude", "projects", notInProjectName.ReplaceAllString(r.dir, "-"), r.id+".jsonl")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close(), setTime(path, at))
}
