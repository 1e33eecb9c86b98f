package scan

import (
	"cmp"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// rival is another process of an agent that could have written a conversation in the same folder.
type rival struct {
	from time.Time
	// to is zero while it runs, and if nobody saw it end.
	to        time.Time
	sessionID string
}

func (r rival) ranAt(t time.Time) bool { return !t.Before(r.from) && (r.to.IsZero() || !t.After(r.to)) }

// writtenID is the session of a process whose agent writes no claim. It is the conversation of its folder that
// was last written to, among those that no other process can have written. Failing that, it is the one in c.
func (p *pass) writtenID(e *proc.Entry, c locks.Conversation) string {
	keeper, ok := p.Agent(c.Agent).(agents.RecordKeeper)
	if !ok || !p.standingOf(e).ours {
		return c.SessionID
	}
	written := keeper.WrittenSince(c.Root, c.Cwd, e.Started, &p.files)
	if len(written) == 0 || len(written) == 1 && written[0].SessionID == c.SessionID {
		return c.SessionID
	}
	rivals := p.rivalsOf(e, c)
	alone := func(t time.Time) bool {
		return t.After(e.Started) && !slices.ContainsFunc(rivals, func(r rival) bool { return r.ranAt(t) })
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
	watched := p.life.watching && latest.Last.After(p.life.began)
	if watched || len(own) == 1 && c.SessionID == "" {
		return latest.SessionID
	}
	return c.SessionID
}

// rivalsOf lists the other processes of an agent in a folder: those that run, and those that the ledger remembers.
func (p *pass) rivalsOf(e *proc.Entry, c locks.Conversation) (rivals []rival) {
	for _, other := range p.sighted {
		f := p.factsOf(other)
		if other == e || !f.is(c.Agent) || f.plays(agents.Helper) || p.wrapped(other, c.Agent) {
			continue
		}
		root := f.agent.Root(cmp.Or(other.Program.Env["HOME"], p.scope.Home), other.Program.Env)
		// A server works in any folder.
		if root == c.Root && (f.plays(agents.Server) || proc.Cwd(other.PID) == c.Cwd) {
			rivals = append(rivals, rival{from: other.Started, sessionID: cmp.Or(p.rememberedID(other.Identity, c.Agent), f.sighting.Conversation.SessionID)})
		}
	}
	for _, record := range p.ledger {
		if record.Agent != c.Agent || record.Cwd != c.Cwd || record.Root != c.Root || record.Boot != p.view.Machine.Boot {
			continue
		}
		for _, owner := range record.Owners {
			if p.table.Find(owner) != nil || slices.Contains(record.Children, e.Identity) {
				continue
			}
			gone := rival{from: proc.ThisMachine().StartOf(owner), sessionID: record.SessionID}
			if record.Ending != nil {
				gone.to = record.Ending.Time.Time
			} else if record.Seen.Before(e.Started) && p.lastWriteOf(record.Conversation).Before(e.Started) {
				// Nobody saw it end, but nor is there a sign that the two ever ran together.
				continue
			}
			rivals = append(rivals, gone)
		}
	}
	return rivals
}

func (p *pass) lastWriteOf(c locks.Conversation) time.Time {
	return p.Agent(c.Agent).Describe(c, agents.Look{Files: &p.files}).Activity.LastWrite
}
