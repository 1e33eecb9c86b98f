package usage

import (
	"encoding/json"
	"math"

	"github.com/cespare/xxhash/v2"

	"agentwall/locks/agents"
)

// A frame's payload is one entry, whose first byte says its kind. An entry can be stored twice without harm, and a cursor
// always follows the entries that were read up to it. So a crash or a second writer only causes some bytes to be read again.
const (
	callsEntry   = 'C'
	totalEntry   = 'T'
	accountEntry = 'A'
	cursorEntry  = 'R'
	// compactedEntry ends what the last compaction wrote.
	compactedEntry = 'K'
)

// maxRunBytes is where the calls of one entry are cut off.
const maxRunBytes = 24 << 10

// profile is one agent's folder, and so one account.
type profile struct{ agent, root string }

// origin is what a run of calls has in common.
type origin struct {
	profile
	session, folder, model string
}

// sessionHash lets a reader pick entries without decoding them.
func sessionHash(agent, session string) uint64 { return xxhash.Sum64String(agent + ":" + session) }

// call is an agents.ModelCall as it is stored. Its time is in Unix milliseconds.
type call struct {
	key  uint64
	time int64
	agents.Tokens
	fast        bool
	mayBeCopy   bool
	bySubagent  bool
	webSearches int64
	ownCost     float64
}

// The bits of a call's first number. The rest of it is the count of web searches.
const (
	isFast = 1 << iota
	hasOwnCost
	mayBeCopy
	bySubagent
	flagBits = iota
)

// run is calls of one origin, still encoded. A session's own total is stored as a run of one call.
type run struct {
	origin
	latest int64
	calls  encoder
}

func (r *run) add(c *call) {
	flags := c.webSearches << flagBits
	if c.fast {
		flags |= isFast
	}
	if c.bySubagent {
		flags |= bySubagent
	}
	if c.mayBeCopy {
		flags |= mayBeCopy
	}
	if c.ownCost > 0 {
		flags |= hasOwnCost
	}
	for _, n := range [...]int64{flags, c.time, c.Input, c.Output, c.CacheRead, c.CacheWrite, c.CacheWriteHour} {
		r.calls.number(n)
	}
	r.calls.word(c.key)
	if c.ownCost > 0 {
		r.calls.word(math.Float64bits(c.ownCost))
	}
	r.latest = max(r.latest, c.time)
}

// each reuses the call that it passes.
func (r *run) each(visit func(*call)) {
	c := new(call)
	for d := decoder(r.calls); len(d) > 0; visit(c) {
		flags := d.number()
		c.fast, c.mayBeCopy, c.bySubagent = flags&isFast != 0, flags&mayBeCopy != 0, flags&bySubagent != 0
		c.webSearches, c.ownCost = flags>>flagBits, 0
		for _, n := range [...]*int64{&c.time, &c.Input, &c.Output, &c.CacheRead, &c.CacheWrite, &c.CacheWriteHour} {
			*n = d.number()
		}
		if c.key = d.word(); flags&hasOwnCost != 0 {
			c.ownCost = math.Float64frombits(d.word())
		}
	}
}

func (r *run) appendTo(out []byte, kind byte) []byte {
	e := append(make(encoder, 0, 256+len(r.calls)), kind)
	e.word(sessionHash(r.agent, r.session))
	e.number(r.latest)
	for _, text := range [...]string{r.agent, r.root, r.session, r.folder, r.model} {
		e.text(text)
	}
	return appendFrame(out, append(e, r.calls...))
}

// peekRun reads the start of a run, and leaves the decoder at what decodeRun takes.
func peekRun(d *decoder) (session uint64, latest int64) { return d.word(), d.number() }

func decodeRun(d decoder, latest int64) run {
	r := run{latest: latest}
	for _, text := range [...]*string{&r.agent, &r.root, &r.session, &r.folder, &r.model} {
		*text = d.text()
	}
	r.calls = append(r.calls, d...)
	return r
}

// runWriter sorts calls into runs by their origin, and encodes these.
type runWriter struct {
	runs     []*run
	byOrigin map[origin]*run
}

func (w *runWriter) add(from *origin, c *call) {
	r := w.byOrigin[*from]
	if r == nil || len(r.calls) > maxRunBytes {
		if w.byOrigin == nil {
			w.byOrigin = map[origin]*run{}
		}
		r = &run{origin: *from}
		w.runs, w.byOrigin[*from] = append(w.runs, r), r
	}
	r.add(c)
}

func (w *runWriter) appendTo(out []byte) []byte {
	for _, r := range w.runs {
		out = r.appendTo(out, callsEntry)
	}
	return out
}

// cursor is how far a record has been read.
type cursor struct {
	path string
	// stamp and size are those that the record had before the read.
	stamp uint64
	size  int64
	agents.UsagePosition
	// problems are the first few, and moreProblems counts the rest.
	problems     []string
	moreProblems int64
}

func (c *cursor) appendTo(out []byte) []byte {
	e := encoder{cursorEntry}
	e.text(c.path)
	e.word(c.stamp)
	for _, n := range [...]int64{c.size, c.Offset, c.Lines, int64(c.Checksum), c.moreProblems} {
		e.number(n)
	}
	// A reader whose state does not fit starts afresh each time.
	if len(c.State) > maxPayload/2 {
		return (&cursor{path: c.path, stamp: c.stamp, size: c.size}).appendTo(out)
	}
	e.text(string(c.State))
	for _, problem := range c.problems {
		e.text(problem)
	}
	return appendFrame(out, e)
}

func decodeCursor(d decoder) cursor {
	c := cursor{path: d.text(), stamp: d.word(), size: d.number()}
	c.Offset, c.Lines, c.Checksum, c.moreProblems = d.number(), d.number(), uint32(d.number()), d.number()
	c.State = []byte(d.text())
	for len(d) > 0 {
		c.problems = append(c.problems, d.text())
	}
	return c
}

func appendAccount(out []byte, of profile, account agents.Account) []byte {
	e := encoder{accountEntry}
	e.text(of.agent)
	e.text(of.root)
	encoded, err := json.Marshal(storedAccount(account))
	if err != nil {
		return out
	}
	return appendFrame(out, append(e, encoded...))
}

type storedAccount struct {
	Subscription bool           `json:"subscription"`
	Quotas       []agents.Quota `json:"quotas"`
}

func decodeAccount(d decoder) (profile, agents.Account) {
	of := profile{d.text(), d.text()}
	var account storedAccount
	_ = json.Unmarshal(d, &account) // the frame's checksum has passed
	return of, agents.Account(account)
}
