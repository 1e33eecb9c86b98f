package rows

import (
	"slices"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

const (
	// maxChildren is how many of a session's processes the ledger keeps.
	maxChildren = 64
	// orphanPatience is how long an orphan must live on before it is logged.
	orphanPatience = 3 * time.Second
	// passingCommand is the age below which a watcher does not write a process to the ledger, since it remembers that itself.
	passingCommand = 10 * time.Second
)

// Transitions is a result's news for the ledger. Any result tells of living sessions.
// Only a watcher's tells of endings, since a watcher alone knows when and how they came.
func (r *Result) Transitions() (news []ledger.Transition) {
	scan := &ledger.Scan{Time: r.Time, Records: r.Records, Live: map[string][]proc.Identity{}}
	settled := ledger.Settled{Scan: scan}
	for i := range r.Rows {
		row := &r.Rows[i]
		if row.Lock && row.Has(model.Orphan) && r.Memory.lastAlive[row.ID].newOrphan {
			news = append(news, ledger.ServerOrphaned{Session: row.ForLedger(), Why: row.whyOrphan})
		}
		if row.Status != model.Live || row.Lock || len(row.Owners) == 0 {
			continue
		}
		// A launch that fails before its agent shows leaves the record as it was: the session is still down for its old cause.
		if row.OnlyLaunched() && r.Time.Sub(r.Find(row.Owners[0]).Started) < model.LaunchPatience {
			continue
		}
		scan.Live[row.ID], news = row.Owners, append(news, r.seen(row, scan))
		if last := r.Memory.lastAlive[row.ID]; last.isExiting(r.Time) {
			settled.Exiting = append(settled.Exiting, last.markerGone)
		}
	}
	if r.Watch == nil {
		return news
	}
	for row := range r.EachRow() {
		if row.Ending != nil && r.Records[row.ID].AwaitsLog() {
			news = append(news, ledger.Exited{ID: row.ID, Ending: *row.Ending, LaterOwner: row.laterOwner(r.Records[row.ID]), Scan: scan})
		}
	}
	return append(news, settled)
}

func (r *Result) seen(row *Row, scan *ledger.Scan) ledger.Seen {
	record := r.Records[row.ID]
	seen := ledger.Seen{
		Session: row.ForLedger(), Scan: scan,
		Relaunched: tookOver(r.World, record, row.Owners[0]), OnlyLaunched: row.OnlyLaunched(),
		NoConversation: row.Activity.NoConversation,
	}
	// Another agentwall may have noted a child that this one cannot place, or finds too young to note.
	if seen.Relaunched || record.Boot == r.Machine.Boot && slices.Equal(record.Owners, row.Owners) {
		seen.Children = slices.DeleteFunc(slices.Clone(record.Children), func(id proc.Identity) bool {
			return r.Find(id) == nil || slices.Contains(row.Owners, id)
		})
	}
	seen.Children = r.addUnmarkedChildren(seen.Children, row)
	if r.Memory.lastAlive[row.ID].isLastingOrphan() {
		seen.WhyOrphan = row.whyOrphan
	}
	if len(record.Owners) > 0 {
		if death, exited := r.ExitOf(record.Owners[0]); exited {
			seen.LastOwnersExit = &death
		}
	}
	return seen
}

// addUnmarkedChildren adds the processes of a live row whose environment does not say which session they belong to.
func (r *Result) addUnmarkedChildren(ids []proc.Identity, row *Row) []proc.Identity {
	members := row.Processes
	for _, s := range r.ByOwner[row.Owners[0]] {
		if row.Shared && s.Role == model.Daemon && r.Trees[s.ID] != nil {
			members = r.Trees[s.ID].Members
		}
	}
	for _, m := range members {
		p := r.Find(m.Identity)
		if p == nil || m.Owner || m.Leftover || len(ids) >= maxChildren || slices.Contains(ids, m.Identity) {
			continue
		}
		isPassing := r.Watch != nil && r.Time.Sub(p.Started) < passingCommand && !p.Is(row.Agent)
		// In a container, the pid in a mark is not the one that we see.
		namesSession := !p.Nested && slices.ContainsFunc(p.Marks, func(mark world.Mark) bool { return mark.Mark != agents.Mark{} })
		if !isPassing && !namesSession {
			ids = append(ids, m.Identity)
		}
	}
	return ids
}
