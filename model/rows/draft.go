package rows

import (
	"maps"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
)

// Draft is the rows of a world, before anything is known of what each session is doing.
type Draft struct {
	forest  *tree.Forest
	records ledger.Records
	rows    []Row
	// Questions has what must be read for the rows, and asking the place of each one's row. Most locks ask nothing.
	Questions []world.Question
	asking    []int
}

// NewDraft is the second step. It makes a row of each session. InUse says why a leftover must be spared, if it must.
func NewDraft(forest *tree.Forest, records ledger.Records, inUse map[proc.Identity]string) *Draft {
	d := &Draft{forest: forest, records: records, rows: make([]Row, 0, len(forest.ByID)+len(forest.OnlyLeftovers))}
	liveIn := map[[2]string]int{}
	for _, sessions := range []map[string]*tree.Session{forest.ByID, forest.OnlyLeftovers} {
		// In a fixed order, the answers of two scans can be compared.
		for _, id := range slices.Sorted(maps.Keys(sessions)) {
			row := newRow(sessions[id])
			if t := forest.Trees[id]; t != nil {
				row.takeTree(t, inUse)
			}
			if record, known := records[id]; known {
				row.recall(record)
			}
			if row.Status == model.Live {
				liveIn[[2]string{row.Agent, row.Conversation.Cwd}]++
			}
			d.rows = append(d.rows, row)
		}
	}
	for i := range d.rows {
		row := &d.rows[i]
		q := d.questionFor(row)
		q.Alone = len(row.Owners) > 0 && liveIn[[2]string{row.Agent, row.Conversation.Cwd}] <= 1
		if q.Transcript || q.Owner != nil || len(q.MayBeOrphans)+len(q.Processes) > 0 {
			d.Questions, d.asking = append(d.Questions, q), append(d.asking, i)
		}
	}
	return d
}

func newRow(s *tree.Session) Row {
	row := Row{Claims: s.Claims, Owners: s.Owners, Shared: s.Shared, Outside: s.Outside, Conversation: s.Conversation}
	row.Session = model.Session{
		ID: s.ID, Agent: s.Agent(), Status: s.Status, Lock: s.Lock, Role: s.Role, Flags: []model.Flag{}, Processes: []model.Member{},
		Reason: "its owner is gone, and no claim is left",
	}
	if len(s.Claims) > 0 {
		row.Reason = s.Claims[0].Reason
	}
	if slices.ContainsFunc(s.Claims, func(c locks.Claim) bool { return c.Expired }) {
		row.Raise(model.Expired)
	}
	if len(s.Owners) > 1 && !s.Lock {
		row.Raise(model.Duplicate)
	}
	return row
}

// takeTree gives a row its processes. A leftover that others depend on is listed among the spared.
func (r *Row) takeTree(t *tree.Tree, inUse map[proc.Identity]string) {
	r.Spared = slices.Clone(t.Spared)
	for _, m := range t.Members {
		if m.Leftover && inUse[m.Identity] != "" {
			r.Withheld = append(r.Withheld, m)
			m.Why, m.Leftover = inUse[m.Identity], false
			r.Spared = append(r.Spared, m)
			continue
		}
		if m.Leftover {
			r.Raise(model.Leftovers)
		}
		r.Processes = append(r.Processes, m)
	}
}

// recall fills in what the ledger has of a session. How one owner was launched says nothing of the next.
func (r *Row) recall(record ledger.Record) {
	sameLaunch := r.OnlyLaunched() || slices.ContainsFunc(r.Owners, func(id proc.Identity) bool {
		return record.OwnedBy(id) || slices.Contains(record.Children, id)
	})
	known := record.Conversation
	if r.Status == model.Live && !sameLaunch || r.Status.Gone() && len(record.Owners) > 0 && !r.laterOwner(record).IsZero() {
		known = known.WithoutLaunch()
	}
	r.Conversation.Fill(known)
	if record.Pinned {
		r.Raise(model.Pinned)
	}
}

// laterOwner is the owner, if any, that left a claim after all that the record knows of. Its start may be unknown.
func (r *Row) laterOwner(record ledger.Record) proc.Identity {
	for i := range r.Claims {
		c := &r.Claims[i]
		if c.PID != 0 && !record.HadPID(c.PID) && c.File.ModTime.After(record.Seen.Time) && c.File.ModTime.After(record.Cleared.Time) {
			return c.NamedIdentity()
		}
	}
	return proc.Identity{}
}

func (d *Draft) questionFor(row *Row) world.Question {
	q := world.Question{Conversation: row.Conversation, Shared: row.Shared}
	if !row.Outside && d.isPrivateServer(row) {
		q.MayBeOrphans = row.Owners
	}
	if row.Lock || row.Outside {
		return q
	}
	// The ledger has all there is to say of a session whose end is logged, and that left nothing.
	ending := d.records[row.ID].Ending
	q.Transcript = len(row.Claims)+len(row.Processes) > 0 || ending == nil || !ending.Logged
	// The way into a private home goes with its process.
	if row.Conversation.HasPrivateHome() && len(row.Claims) == 0 {
		q.Transcript = false
	}
	q.Processes = model.Identities(row.Processes)
	if row.Has(model.Leftovers) {
		q.Leftovers = model.Identities(row.Leftovers())
	}
	if len(row.Owners) == 0 {
		return q
	}
	q.Owner = d.forest.Find(row.Owners[0])
	q.Environment = q.Owner.Ours && row.Conversation.Env == nil && row.Agent != agents.RunAgent && !row.OnlyLaunched()
	// A supervisor's worker and a daemon are meant to outlive their launchers.
	if row.Status == model.Live && !row.Shared && row.Conversation.Job == "" {
		q.MayBeOrphans = row.Owners
	}
	for _, m := range row.Processes {
		// A tool gets a kernel session of its own, and a server or a relaunch does not.
		if p := d.forest.Find(m.Identity); p != nil && p.Session != q.Owner.Session && p.Started.After(q.LatestTool) {
			q.LatestTool = p.Started
		}
	}
	return q
}
