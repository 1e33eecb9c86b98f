package rows

import (
	"cmp"
	"iter"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/tree"
	"agentwall/proc"
)

// Result is all that was derived from one scan. It does not change, so whatever is asked of it is answered from that one scan.
type Result struct {
	*tree.Forest
	// Rows are the sessions on the wall, most urgent first. Hidden are those outside the scope, and those that are over.
	Rows, Hidden []Row
	// Records are the ledger as the scan read it.
	Records ledger.Records
	Memory  Memory
}

// AllRows is every session, on the wall or not.
func (r *Result) AllRows() []Row { return slices.Concat(r.Rows, r.Hidden) }

// EachRow yields what AllRows lists, without a copy. The caller must not change a row.
func (r *Result) EachRow() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for _, rows := range [][]Row{r.Rows, r.Hidden} {
			for i := range rows {
				if !yield(&rows[i]) {
					return
				}
			}
		}
	}
}

// RowsWhere copies the rows that match, on the wall or not.
func (r *Result) RowsWhere(match func(*Row) bool) (found []Row) {
	for row := range r.EachRow() {
		if match(row) {
			found = append(found, *row)
		}
	}
	return found
}

// EachClaim yields the claims of the rows in the scope.
func (r *Result) EachClaim() iter.Seq[*locks.Claim] {
	return func(yield func(*locks.Claim) bool) {
		for row := range r.EachRow() {
			for i := 0; i < len(row.Claims) && !row.Outside; i++ {
				if !yield(&row.Claims[i]) {
					return
				}
			}
		}
	}
}

// Recent lists the conversations that are over and can be resumed, the latest first.
func (r *Result) Recent() []model.Session {
	recent := []model.Session{}
	for row := range r.EachRow() {
		heldConversation := row.Ending != nil && row.Ending.Cause != ledger.NoConversation && row.Agent != agents.RunAgent
		if heldConversation && !row.Outside && cmp.Or(row.SessionID, row.LikelySessionID) != "" {
			recent = append(recent, row.Session)
		}
	}
	slices.SortFunc(recent, func(a, b model.Session) int { return cmp.Or(b.Since.Compare(a.Since.Time), cmp.Compare(a.ID, b.ID)) })
	return recent
}

// Tracked is the pids that the next tick must reread: those of the agents, their owners and their trees.
func (r *Result) Tracked() map[int]bool {
	tracked := map[int]bool{}
	for _, p := range slices.Concat(r.AgentProcesses, r.Marked) {
		tracked[p.PID] = true
	}
	for owner := range r.ByOwner {
		tracked[owner.PID] = true
	}
	// When an owner exits, it matters whether its launcher went too.
	for _, last := range r.Memory.lastAlive {
		tracked[last.launcher.PID] = true
	}
	for _, t := range r.Trees {
		for _, m := range slices.Concat(t.Members, t.Spared) {
			tracked[m.PID] = true
		}
	}
	return tracked
}

// Inspected is one process with all that could forbid a signal to it.
type Inspected struct {
	proc.Process
	Presence   proc.Presence
	Name, User string
	// Ours is the caller's own process, and InScope one that has the scope's home as well.
	Ours, InScope bool
	// Ancestor is agentwall itself, or a process that it runs under.
	Ancestor bool
	Boundary agents.Boundary
	// Agent says that its program is a coding agent.
	Agent bool
}

// Inspect describes an owner, an agent or a pid that the scan's query named. Any other process counts as not ours.
func (r *Result) Inspect(pid int) Inspected {
	p := r.Get(pid)
	if p == nil {
		return Inspected{Presence: r.Presence(pid)}
	}
	inspected := Inspected{
		Process: p.Process, Presence: proc.Present, Name: p.Name(), User: r.UserNames[p.UID], Ours: p.Ours, InScope: p.InScope,
		Ancestor: r.RunsUs(p), Boundary: p.Boundary, Agent: p.Agent != nil || r.OwnsConversation(p),
	}
	if slices.ContainsFunc(r.ByOwner[p.Identity], func(s *tree.Session) bool { return s.Role == model.Editor }) {
		inspected.Boundary = agents.TextEditor
	}
	return inspected
}
