// Package transcript reads the state of a conversation that is kept as JSON lines, one for each message.
// An agent only says what each of its lines means.
package transcript

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// Kind is what a line means for the turn.
type Kind int

// The kinds. The zero value is a line that says nothing of the turn.
const (
	// Prompt is what a person said, and opens a turn.
	Prompt Kind = iota + 1
	// Reply is the model's answer. It ends the turn, unless it has calls.
	Reply
	// Results are what tool calls gave. The turn goes on.
	Results
	// Interrupted and Failed end a turn before its last reply.
	Interrupted
	Failed
	// Title names the conversation.
	Title
)

// Entry is one line of a transcript.
type Entry struct {
	Kind Kind
	// Time may be zero, and is then that of the line before.
	Time time.Time
	Text string
	// Calls are those that a reply asks for, and Answered has the ids of the calls that have ended.
	Calls    []Call
	Answered []string
	// Model wrote a reply, from a context of so many Tokens.
	Model   string
	Tokens  int
	Trouble locks.Trouble
}

// Call is one use of a tool.
type Call struct {
	ID, Text string
	Shell    bool
}

// Format is how one agent writes its transcripts.
type Format struct {
	Parse func(line gjson.Result) Entry
	// TitleMark is in every line that names the conversation. Only such lines are parsed beyond the last turns.
	TitleMark string
}

// Describe reads how a conversation stands. Its name is its latest title, or else its first prompt.
func (f Format) Describe(path string, files *locks.Reader) (locks.Summary, bool) {
	return files.Summarise("transcript", path, func() locks.Summary {
		s := f.readTail(path)
		title, first := f.readHead(path, s.Activity.Name == "")
		s.Activity.Name = cmp.Or(s.Activity.Name, title, locks.Excerpt(first.Text))
		if !s.Activity.Since.IsZero() {
			s.Written = []locks.Written{{Began: first.Time, Last: s.Activity.Since}}
		}
		return s
	})
}

// readHead finds the first prompt, and if asked the last title among the first lines.
func (f Format) readHead(path string, wantTitle bool) (title string, first Entry) {
	for line := range locks.Forwards(path, locks.MaxClaim) {
		if first.Kind != Prompt || f.hasTitle(line) {
			switch e := f.Parse(gjson.ParseBytes(line)); {
			case e.Kind == Title:
				title = locks.Excerpt(e.Text)
			case e.Kind == Prompt && first.Kind != Prompt:
				first = e
			}
		}
		if first.Kind == Prompt && !wantTitle {
			break
		}
	}
	return title, first
}

func (f Format) hasTitle(line []byte) bool {
	return f.TitleMark != "" && bytes.Contains(line, []byte(f.TitleMark))
}

// recentEntries is how many entries are read in full, once the last prompt is known.
const recentEntries = 40

func (f Format) readTail(path string) locks.Summary {
	var t tail
	a := &t.Activity
	for line := range locks.Backwards(path) {
		hasEnough := t.entries >= recentEntries && a.LastPrompt != ""
		if hasEnough && (a.Name != "" || f.TitleMark == "") {
			break
		}
		// The last line may be only half written.
		if (!hasEnough || f.hasTitle(line)) && gjson.ValidBytes(line) {
			t.takeEarlier(f.Parse(gjson.ParseBytes(line)))
		}
	}
	switch t.last {
	case Reply:
		if !a.OpenTurn {
			a.Finished = a.Since
		}
	case Failed:
		a.Trouble.Since = a.Since
	default:
	}
	return t.Summary
}

// tail gathers a summary from entries, newest first.
type tail struct {
	locks.Summary
	entries int
	// last is the kind of the newest entry.
	last     Kind
	answered []string
	// pastReply says that the newest reply or prompt has been read. Only the calls of that reply can be open.
	pastReply bool
}

func (t *tail) takeEarlier(e Entry) {
	a := &t.Activity
	if e.Kind == Title && a.Name == "" {
		a.Name = locks.Excerpt(e.Text)
	}
	if e.Kind == Title || e.Kind == 0 {
		return
	}
	if t.entries++; t.entries == 1 {
		t.last, a.State, a.Trouble = e.Kind, locks.Idle, e.Trouble
		if e.Kind == Prompt || e.Kind == Results || e.Kind == Reply && len(e.Calls) > 0 {
			a.State, a.OpenTurn = locks.Working, true
		}
	}
	a.Since, a.Model, a.Tokens = cmp.Or(a.Since, e.Time), cmp.Or(a.Model, locks.Excerpt(e.Model)), cmp.Or(a.Tokens, e.Tokens)
	switch e.Kind {
	case Prompt:
		a.LastPrompt, t.pastReply = cmp.Or(a.LastPrompt, locks.Excerpt(e.Text)), true
	case Reply:
		a.LastReply = cmp.Or(a.LastReply, locks.Excerpt(e.Text))
		t.takeCalls(e)
	default:
		t.answered = append(t.answered, e.Answered...)
	}
}

func (t *tail) takeCalls(reply Entry) {
	for _, call := range slices.Backward(reply.Calls) {
		agents.NoteEarlierCall(&t.Activity, call.Text)
		if t.Activity.OpenTurn && !t.pastReply && !slices.Contains(t.answered, call.ID) {
			t.Activity.Doing, t.ShellCall = call.Text, time.Time{}
			if call.Shell {
				t.ShellCall = reply.Time
			}
		}
	}
	t.pastReply = true
}

// Calls lists the tool calls of a session's transcript from a time on.
func (f Format) Calls(path, sessionID string, since time.Time) []agents.Call {
	return agents.ReadCalls(path, agents.Call{SessionID: sessionID}, since, func(log *agents.CallLog, line gjson.Result, at time.Time) {
		e := f.Parse(line)
		for _, id := range e.Answered {
			log.Ended(id, at)
		}
		for _, call := range e.Calls {
			log.Started(call.ID, call.Text, at)
		}
	})
}
