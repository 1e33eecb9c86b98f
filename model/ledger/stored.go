package ledger

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"time"

	"agentwall/proc/redact"
)

const (
	fileName = "sessions.json"
	// A session that is over is remembered this long, and this many of them, unless it is pinned.
	keepRecords = 30 * 24 * time.Hour
	maxRecords  = 500
)

// storedRecord is a record as format 1 of the state folder has it. The file is one JSON object of these, by row id.
type storedRecord struct {
	Record
	Ending *storedEnding `json:"ending,omitempty"`
}

type storedEnding struct {
	Ending
	Signs
}

// decode masks again, since the release that wrote the file may have known fewer kinds of secret.
func (stored *storedRecord) decode() Record {
	r := stored.Record
	r.Name = redact.Text(r.Name)
	if e := stored.Ending; e != nil {
		e.Ending.Cause, e.stored, e.Doing = e.Signs.Cause(r.Headless), e.Signs, redact.Text(e.Doing)
		r.Ending = new(e.cutShort(redact.Text(e.Detail)))
	}
	return r
}

func encode(r Record) *storedRecord {
	stored := &storedRecord{Record: r}
	if e := r.Ending; e != nil {
		stored.Ending = &storedEnding{*e, Signs{
			OpenTurn: e.Cause == OpenTurn, Rebooted: e.Cause == Rebooted, OwnerLivedOn: e.Cause == OwnerLivedOn,
			Quit: e.Cause == Quit, NoConversation: e.Cause == NoConversation,
			// A headless run needs a second sign for a restart to count.
			MarkerLeft: e.Cause == MarkerLeft || e.Cause == Rebooted && r.Headless,
		}}
		if e.Cause == CutShort || e.Cause == e.stored.Cause(r.Headless) {
			stored.Ending.Signs = e.stored
		}
	}
	return stored
}

// sameWhenStored overlooks what the file does not keep, such as an empty list against none, or a time's zone.
func sameWhenStored(a, b Record) bool {
	// A live session's record is compared at every scan, and these are the parts that are slow to encode.
	if a.Env == b.Env {
		a.Env, b.Env = nil, nil
	}
	if len(a.Flags)+len(b.Flags) == 0 {
		a.Flags, b.Flags = nil, nil
	}
	if reflect.DeepEqual(a, b) {
		return true
	}
	textA, _ := json.Marshal(encode(a))
	textB, _ := json.Marshal(encode(b))
	return bytes.Equal(textA, textB)
}

// toStore leaves out the sessions that have been over for long, or that too many later ones have followed.
func toStore(records Records, now time.Time) Records {
	type overSince struct {
		id    string
		since time.Time
	}
	var over []overSince
	for id, r := range records {
		switch {
		case r.Pinned:
		case r.Ending != nil:
			over = append(over, overSince{id, r.Ending.Time.Time})
		case !r.Cleared.IsZero():
			over = append(over, overSince{id, r.Seen.Time})
		}
	}
	slices.SortFunc(over, func(a, b overSince) int { return b.since.Compare(a.since) })
	kept := maps.Clone(records)
	for i, session := range over {
		if i >= maxRecords || now.Sub(session.since) > keepRecords {
			delete(kept, session.id)
		}
	}
	return kept
}

// asIfStored is what a write and a read would make of some records.
func asIfStored(records Records, now time.Time) Records {
	records = toStore(records, now)
	for id, r := range records {
		records[id] = encode(r).decode()
	}
	return records
}
