package agents

import (
	"cmp"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// maxCallSearch bounds how far back in one record calls are looked for.
const maxCallSearch = 256 << 20

// CallLog gathers the calls of one record, read from its end, so that a result comes before its call.
type CallLog struct {
	// Template has the fields that all the calls share.
	Template Call
	calls    []Call
	index    map[string]int
	ends     map[string]time.Time
	outcomes map[string]Outcome
}

// Decided notes whether a call ran. The first word stands, which is the last one in the record.
// So a reader may say Unanswered at each request for approval, and Ran or Refused at each answer.
func (l *CallLog) Decided(id string, outcome Outcome) {
	l.outcomes[id] = cmp.Or(l.outcomes[id], outcome)
}

// Ran notes proof that a call was started, which outranks whatever Decided is told.
func (l *CallLog) Ran(id string) { l.outcomes[id] = Ran }

// Ended notes the result of a call.
func (l *CallLog) Ended(id string, at time.Time) { l.ends[id] = at }

// Started notes a call. Of two lines for one call, the earlier stands.
func (l *CallLog) Started(id, text string, at time.Time) {
	call := l.Template
	call.Text, call.Start, call.End = text, at, l.ends[id]
	if i, twice := l.index[id]; twice {
		l.calls[i] = call
	} else {
		l.index[id], l.calls = len(l.calls), append(l.calls, call)
	}
}

// ReadCalls passes each line of a record from a time on to read.
func ReadCalls(path string, template Call, since time.Time, read func(l *CallLog, line gjson.Result, at time.Time)) []Call {
	l := &CallLog{Template: template, index: map[string]int{}, ends: map[string]time.Time{}, outcomes: map[string]Outcome{}}
	for text := range locks.BackwardsUpTo(path, maxCallSearch) {
		line := gjson.ParseBytes(text)
		at := locks.Time(line.Get("timestamp"))
		if at.IsZero() {
			continue
		}
		if at.Before(since) {
			break
		}
		read(l, line, at)
	}
	for id, i := range l.index {
		l.calls[i].Outcome = l.outcomes[id]
	}
	return l.calls
}

// RecordsSince yields the .jsonl files under a folder that were written from a time on, with their paths below it.
func RecordsSince(dir string, since time.Time) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, _ error) error {
			if entry == nil || !strings.HasSuffix(path, ".jsonl") {
				return nil
			}
			if info, err := entry.Info(); err == nil && info.ModTime().After(since) && !yield(path, strings.Split(strings.TrimPrefix(path, dir+"/"), "/")) {
				return filepath.SkipAll
			}
			return nil
		})
	}
}

// Call is one tool call in an agent's own record.
type Call struct {
	SessionID string
	// SubAgent marks a call that a sub-agent of the session made.
	SubAgent bool
	Text     string
	// End is zero for a call with no result on record.
	Start, End time.Time
	Outcome    Outcome
}

// Outcome says whether a call ran. It is empty where the record does not tell.
type Outcome string

// The outcomes of a call.
const (
	// Ran says that the call was started. It may have failed, or may still run.
	Ran Outcome = "ran"
	// Refused says that a person or a rule denied the call, so it never ran.
	Refused Outcome = "refused"
	// Unanswered says that the call was put to a person, who gave no answer, so it never ran.
	Unanswered Outcome = "unanswered"
)

// NeverRan reports that the record proves that the call was not started.
func (o Outcome) NeverRan() bool { return o == Refused || o == Unanswered }

// PolicyReach is how far from its end a record is searched for a session's permissions, which one long turn can bury.
const PolicyReach = 256 << 20
