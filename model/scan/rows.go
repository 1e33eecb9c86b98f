package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

// starting is how long an agent that writes claims may run without one before it is shown by its process.
const starting = 3 * time.Second

// outsideSuffix keeps a row outside the scope apart from one inside with the same session id.
const outsideSuffix = " (outside)"

func sessionRowID(agent, sessionID string) string { return agent + ":" + sessionID }

// pidRowID names a conversation whose session id is not known.
func pidRowID(agent string, pid int) string { return agent + ":pid-" + strconv.Itoa(pid) }

// row finds or makes a row.
func (p *pass) row(id string, c locks.Conversation, outside bool) *Row {
	row := p.rows[id]
	if row == nil {
		row = &Row{Outside: outside, Session: model.Session{
			ID: id, Agent: c.Agent, Host: p.view.Host, Flags: []model.Flag{}, Claims: []model.Claim{}, Processes: []model.Member{},
		}}
		p.rows[id] = row
	}
	row.Conversation.Fill(c)
	return row
}

// group turns claims and recognised processes into rows.
func (p *pass) group() {
	// An agent may have exited while the claims were judged.
	p.sighted = slices.DeleteFunc(p.sighted, func(e *proc.Entry) bool { return p.table.Find(e.Identity) == nil })
	// The living go first, and then the newest: the first claim decides a row's folder and profile.
	slices.SortStableFunc(p.claims, func(a, b judged) int {
		return cmp.Or(rank(a.Status)-rank(b.Status), b.File.ModTime.Compare(a.File.ModTime))
	})
	var loose, runs []judged
	for _, c := range p.claims {
		if c.Agent == agents.RunAgent && c.Conversation.SessionID != "" {
			runs = append(runs, c)
		} else if id := c.Conversation.SessionID; id != "" {
			p.attach(p.sessionRow(sessionRowID(c.Agent, id), c.Conversation, c.outside), c.Claim)
		} else {
			loose = append(loose, c)
		}
	}
	p.claimProcesses(loose)
	for _, c := range loose {
		row := p.guarded(c)
		if row == nil {
			row = p.row(c.Agent+":"+c.Path+c.Entry, c.Conversation, c.outside)
			row.Lock, row.Role = true, c.Role
		}
		p.attach(row, c.Claim)
	}
	p.claimServers()
	p.claimLaunches()
	for id, record := range p.ledger {
		if len(record.Owners) > 0 || record.SessionID != "" {
			p.row(id, locks.Conversation{Agent: record.Agent}, false)
		}
	}
	for _, row := range p.rows {
		p.conclude(row)
	}
	p.groupRuns(runs)
}

// sessionRow keeps what lies outside the scope in a row of its own, so that it is never shown or touched.
func (p *pass) sessionRow(id string, c locks.Conversation, outside bool) *Row {
	if outside {
		id += outsideSuffix
	}
	return p.row(id, c, outside)
}

func rank(status model.Status) int { return slices.Index(locks.Statuses, status) }

func (p *pass) attach(row *Row, c locks.Claim) {
	row.Claims = append(row.Claims, c)
	if e := p.table.Find(c.Owner); e != nil && !slices.Contains(row.Owners, c.Owner) {
		row.Owners, p.owned[c.Owner] = append(row.Owners, c.Owner), append(p.owned[c.Owner], row)
		p.tracked[e.PID] = true
		if f := p.factsOf(e); f.is(row.Agent) {
			row.Shared = !row.Lock && f.plays(agents.Server)
			// The arguments keep an old session id after /clear, so only a claim gives one.
			seen := f.sighting.Conversation
			seen.SessionID = ""
			row.Conversation.Fill(seen)
		}
	}
}

// guarded finds the conversation whose owner also holds, or held, a lock on a binary or a schedule.
func (p *pass) guarded(c judged) *Row {
	if c.Role != model.Guard {
		return nil
	}
	if c.Status == model.Live {
		return p.conversationOf(c.Owner, c.Agent)
	}
	for _, other := range p.claims {
		if other.PID != c.PID || other.Agent != c.Agent || other.outside != c.outside || other.Conversation.SessionID == "" || !other.Status.Gone() || !c.Status.Gone() {
			continue
		}
		if c.Start.Kind != locks.NoStart && c.Start == other.Start || c.Start.Kind == locks.NoStart && c.Time().Sub(other.Time()).Abs() < time.Minute {
			return p.sessionRow(sessionRowID(other.Agent, other.Conversation.SessionID), other.Conversation, other.outside)
		}
	}
	return nil
}

// conversationOf is a conversation of this agent that the process owns, or nil.
func (p *pass) conversationOf(owner proc.Identity, agent string) *Row {
	for _, row := range p.owned[owner] {
		if row.Agent == agent && !row.Lock {
			return row
		}
	}
	return nil
}

// claimProcesses gives a claim to each running agent that no file speaks for.
func (p *pass) claimProcesses(loose []judged) {
	for _, e := range p.sighted {
		f, st := p.factsOf(e), p.standingOf(e)
		name := f.agent.Name()
		spokenFor := slices.ContainsFunc(loose, func(c judged) bool { return c.Agent == name && c.Role != model.Guard && c.Owner == e.Identity })
		if !f.plays(agents.Runner) || st.nested || spokenFor || p.ownsOrWraps(e, name) || p.wrapped(e, name) {
			continue
		}
		c := f.sighting.Conversation
		c.Fill(locks.Conversation{Agent: name, Cwd: proc.Cwd(e.PID), Root: f.agent.Root(cmp.Or(e.Program.Env["HOME"], p.scope.Home), e.Program.Env)})
		c.SessionID = cmp.Or(p.rememberedID(e.Identity, name), c.SessionID, p.launchedID(e, name))
		c.SessionID = p.writtenID(e, c)
		id := sessionRowID(name, c.SessionID)
		if c.SessionID == "" {
			if id = p.namelessRowID(e, name); f.agent.Traits().WritesClaims && p.now.Sub(e.Started) < starting {
				continue
			}
		}
		// Resuming a background worker, or a daemon's thread, only attaches to it.
		if row := p.rows[id]; row != nil && len(row.Owners) > 0 && (row.Shared || row.Conversation.Job != "") {
			continue
		}
		p.attach(p.sessionRow(id, c, !st.inScope), processClaim(e, c))
	}
}

// claimServers shows a shared daemon that wrote no file of its own.
func (p *pass) claimServers() {
	for _, e := range p.sighted {
		f, st := p.factsOf(e), p.standingOf(e)
		name := f.agent.Name()
		listed := slices.ContainsFunc(p.owned[e.Identity], func(row *Row) bool { return row.Role == model.Daemon })
		if !f.plays(agents.Server) || st.nested || listed || p.now.Sub(e.Started) < starting {
			continue
		}
		c := locks.Conversation{Agent: name}
		row := p.row(pidRowID(name, e.PID), c, !st.inScope)
		row.Lock, row.Role, row.Activity.Name = true, model.Daemon, name+" daemon"
		p.attach(row, processClaim(e, c))
	}
}

func processClaim(e *proc.Entry, c locks.Conversation) locks.Claim {
	return locks.Claim{PID: e.PID, Kind: "process", Agent: c.Agent, Conversation: c, Verdict: locks.Verdict{
		Status: model.Live, Owner: e.Identity, Reason: fmt.Sprintf("pid %d is a running %s", e.PID, c.Agent),
	}}
}

// ownsOrWraps reports that the process has a row already, or launched the same agent that has.
func (p *pass) ownsOrWraps(e *proc.Entry, agent string) bool {
	return p.conversationOf(e.Identity, agent) != nil || slices.ContainsFunc(p.table.Children(e), func(child *proc.Entry) bool {
		return p.factsOf(child).is(agent) && p.ownsOrWraps(child, agent)
	})
}

// wrapped reports a direct child of the same agent: a relaunch, or a fork that has not yet become a tool.
func (p *pass) wrapped(e *proc.Entry, agent string) bool {
	parent := p.table.Parent(e)
	return parent != nil && p.factsOf(parent).is(agent) && !p.factsOf(parent).plays(agents.Helper)
}

// rememberedID is the session that this very process was last seen owning, for when its marker has gone.
func (p *pass) rememberedID(owner proc.Identity, agent string) string {
	var latest *model.Record
	for _, r := range p.ledger {
		// A relaunched child carries on its launcher's session when that dies first.
		owns := slices.Contains(r.Owners, owner) || r.Agent == agent && !p.Agent(agent).Traits().WritesClaims && isHeir(r, owner, p.view.Machine.Boot)
		if r.Agent == agent && r.Boot == p.view.Machine.Boot && owns && !r.Left && (latest == nil || r.Seen.After(latest.Seen.Time)) {
			latest = r
		}
	}
	if latest == nil {
		return ""
	}
	return latest.SessionID
}

// conclude gives a row the status of its best claim.
func (p *pass) conclude(row *Row) {
	// Of two live owners, the one that waits or works speaks for the row.
	quiet := func(c locks.Claim) int {
		if c.Status == model.Live && (c.Activity.State == model.Waiting || c.Activity.State == model.Working) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(row.Claims, func(a, b locks.Claim) int { return cmp.Or(rank(a.Status)-rank(b.Status), quiet(a)-quiet(b)) })
	row.Status, row.Reason = model.Stale, "its owner is gone, and no claim is left"
	if len(row.Claims) > 0 {
		row.Status, row.Reason = row.Claims[0].Status, row.Claims[0].Reason
	}
	if slices.ContainsFunc(row.Claims, func(c locks.Claim) bool { return c.Expired }) {
		row.Raise(model.Expired)
	}
	if len(row.Owners) > 1 && !row.Lock {
		row.Raise(model.Duplicate)
	}
}
