package rows

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/world"
)

// rival is another process of an agent that could have written a conversation in the same folder.
type rival struct {
	from time.Time
	// to is zero while the process runs, and if nobody saw it end.
	to        time.Time
	sessionID string
}

func (r rival) ranAt(t time.Time) bool { return !t.Before(r.from) && (r.to.IsZero() || !t.After(r.to)) }

// writtenID is the session of a process whose agent writes no claim. It is the conversation of its folder that
// was last written to, among those that no other process can have written. Failing that, it is the one in c.
func (g grouping) writtenID(p *world.Process, c locks.Conversation) string {
	written := g.Written[p.PID]
	if slices.ContainsFunc(written, func(w locks.Written) bool { return w.OpenedBy != 0 }) {
		return cmp.Or(lastOpenedBy(p.PID, written), c.SessionID)
	}
	if len(written) == 0 || len(written) == 1 && written[0].SessionID == c.SessionID {
		return c.SessionID
	}
	rivals := append(g.runningRivals(p, c), g.recordedRivals(p, c)...)
	alone := func(t time.Time) bool {
		return t.After(p.Started) && !slices.ContainsFunc(rivals, func(r rival) bool { return r.ranAt(t) })
	}
	own := slices.DeleteFunc(slices.Clone(written), func(w locks.Written) bool {
		taken := slices.ContainsFunc(rivals, func(r rival) bool { return r.sessionID == w.SessionID && r.to.IsZero() })
		return w.SessionID != c.SessionID && (taken || !alone(w.Began) && !alone(w.Last))
	})
	if len(own) == 0 {
		return c.SessionID
	}
	latest := slices.MaxFunc(own, func(a, b locks.Written) int { return a.Last.Compare(b.Last) })
	// While nobody watched, a second process may have come and gone, and several conversations are a sign of that.
	watched := g.Watch != nil && latest.Last.After(g.Watch.Began)
	if watched || len(own) == 1 && c.SessionID == "" {
		return latest.SessionID
	}
	return c.SessionID
}

// lastOpenedBy is for records that name the process, which leaves nothing to infer.
func lastOpenedBy(pid int, written []locks.Written) string {
	var latest locks.Written
	for _, w := range written {
		if w.OpenedBy == pid && w.Last.After(latest.Last) {
			latest = w
		}
	}
	return latest.SessionID
}

func (g grouping) runningRivals(p *world.Process, c locks.Conversation) (rivals []rival) {
	for _, other := range g.AgentProcesses {
		if other == p || !other.Is(c.Agent) || other.Plays(agents.Helper) || g.Wrapped(other, c.Agent) {
			continue
		}
		// A server works in any folder.
		if g.RootOf(other) == c.Root && (other.Plays(agents.Server) || g.Cwd[other.PID] == c.Cwd) {
			rivals = append(rivals, rival{from: other.Started, sessionID: cmp.Or(g.rememberedID(other), other.Recognition.Conversation.SessionID)})
		}
	}
	return rivals
}

// recordedRivals are the owners that have gone, of the sessions that the ledger remembers in the same folder.
func (g grouping) recordedRivals(p *world.Process, c locks.Conversation) (rivals []rival) {
	for _, r := range g.records {
		if r.Agent != c.Agent || r.Cwd != c.Cwd || r.Root != c.Root || r.Boot != g.Machine.Boot || slices.Contains(r.Children, p.Identity) {
			continue
		}
		writtenSince := slices.ContainsFunc(g.Written[p.PID], func(w locks.Written) bool { return w.SessionID == cmp.Or(r.SessionID, r.Likely) })
		// Nobody saw this one end, but nor is there a sign that the two ever ran together.
		if r.Ending == nil && r.Seen.Before(p.Started) && !writtenSince {
			continue
		}
		for _, owner := range r.Owners {
			gone := rival{from: g.Machine.StartOf(owner), sessionID: r.SessionID}
			if r.Ending != nil {
				gone.to = r.Ending.Time.Time
			}
			if g.Find(owner) == nil {
				rivals = append(rivals, gone)
			}
		}
	}
	return rivals
}
