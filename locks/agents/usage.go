package agents

import "time"

// Usage says how to count an agent's model calls. It is empty for an agent that records none.
type Usage struct {
	// Records lists the files under a profile that hold calls: transcripts, or a database.
	Records func(root string) []string
	// Read reads what is new in one of them. Make it with UsageLines or UsageSource. Records are read in parallel.
	Read UsageReader
	// Account reads what the agent keeps about its plan outside those records. It may be nil.
	Account func(root, home string) Account
}

// Accountant is an agent that can say how its model calls are counted.
type Accountant interface{ Usage() Usage }

// UsageOf is an agent's Usage, and whether it has one.
func UsageOf(agent Agent) (Usage, bool) {
	accountant, ok := agent.(Accountant)
	if !ok {
		return Usage{}, false
	}
	usage := accountant.Usage()
	return usage, usage.Records != nil
}

func (a *defined) Usage() Usage { return a.def.Usage }

// Tokens mean the same for every agent. No token is in two of the first four fields.
type Tokens struct {
	// Input excludes what was read from the cache or written to it. Output includes reasoning.
	Input, Output, CacheRead, CacheWrite int64
	// CacheWriteHour is the part of CacheWrite that is kept for an hour, which costs more.
	CacheWriteHour int64
}

// Total counts every token once.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Plus adds two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{
		Input: t.Input + u.Input, Output: t.Output + u.Output, CacheRead: t.CacheRead + u.CacheRead,
		CacheWrite: t.CacheWrite + u.CacheWrite, CacheWriteHour: t.CacheWriteHour + u.CacheWriteHour,
	}
}

// ModelCall is one request to a model, as its agent recorded it.
type ModelCall struct {
	// Key names the call among all of this agent's, in every record and profile. Of the calls with one key, only the one with
	// the most tokens counts. So a reader may report a call again, revised or not. Only a hash of the key is stored.
	Key string
	// Session is the id that the session's row has. A subagent's calls belong to the session that started it.
	Session string
	// Folder is where the session ran, or "".
	Folder string
	Model  string
	Time   time.Time
	Tokens
	// MayBeCopy says that the call may have been copied from another session, which then keeps it.
	MayBeCopy bool
	// BySubagent matters to a SessionTotal, which also covers the calls that subagents make until their session's next own.
	BySubagent bool
	// Fast says that the call ran in the provider's dearer fast mode.
	Fast bool
	// WebSearches are billed by the piece.
	WebSearches int64
	// CostUSD is the agent's own figure. It is 0 if the agent has none, and the price table then applies.
	CostUSD float64
}

// SessionTotal is an agent's own running total for one session and model, subagents included. The latest one counts.
// Whatever it has beyond the session's calls up to its time is added, as the side calls that have no record of their own.
// It is ignored if it has less than those calls, or if one of them is another session's, as in a fork.
// A reader that leaves out a fork's copies must leave out a total that includes them too.
type SessionTotal struct {
	Session, Folder, Model string
	Time                   time.Time
	Tokens
	// CostUSD is 0 if the agent has no figure, or does not trust it.
	CostUSD float64
}

// Quota is how much of one window of a plan was used at some time.
type Quota struct {
	// Limit tells apart an account's limits that have windows of one length. It is "" for the main one.
	Limit       string        `json:"limit,omitempty"`
	Window      time.Duration `json:"window"`
	UsedPercent float64       `json:"used_percent"`
	ResetsAt    time.Time     `json:"resets_at"`
	// ObservedAt is when the agent learnt the figure. The latest figure for a limit and window counts.
	ObservedAt time.Time `json:"observed_at"`
}

// Account is what an agent knows of the plan that pays for its calls.
type Account struct {
	// Subscription says that the calls are paid by a plan, so that dollars are only "at API prices".
	Subscription bool
	Quotas       []Quota
}

// UsageFound collects what a reader finds in a record.
type UsageFound struct {
	Calls  []ModelCall
	Totals []SessionTotal
	Account
	// Problems say what could not be counted. They must not quote the record.
	Problems []string
	// Restarted says that the record was cut or replaced, so that its earlier problems no longer hold.
	Restarted bool
}
