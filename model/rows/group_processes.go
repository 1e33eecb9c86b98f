package rows

import (
	"cmp"
	"fmt"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/tree"
	"agentwall/model/world"
	"agentwall/proc"
)

// claimAgentProcesses gives a claim to each running agent that no file speaks for.
func (g grouping) claimAgentProcesses(nameless []*world.Claim) {
	for _, p := range g.AgentProcesses {
		agent := p.Agent.Name()
		hasLock := slices.ContainsFunc(nameless, func(c *world.Claim) bool {
			return c.Agent == agent && c.Role != model.Guard && c.Owner == p.Identity
		})
		if !p.Plays(agents.Runner) || g.inOwnSandbox(p) || hasLock || g.ownsOrWraps(p) || g.Wrapped(p, agent) {
			continue
		}
		c := g.LaunchOf(p)
		c.SessionID = cmp.Or(g.rememberedID(p), c.SessionID, g.resumedID(p))
		c.SessionID = cmp.Or(g.markedID(p), g.writtenID(p, c))
		id := model.RowID(agent, c.SessionID)
		if c.SessionID == "" {
			id = g.namelessRowID(p)
		}
		_, remembered := g.records[id]
		awaitsClaim := c.SessionID == "" && p.Agent.Traits().WritesClaims && g.Time.Sub(p.Started) < claimTime
		// Resuming a background worker, or a daemon's thread, only attaches to it.
		s := g.ByID[id]
		isClient := s != nil && len(s.Owners) > 0 && (s.Shared || s.Conversation.Job != "")
		if !awaitsClaim && !isClient && (remembered || !p.Exiting) {
			g.attach(g.session(tree.ScopedID(id, !p.InScope), c, !p.InScope), processClaim(p, c))
		}
	}
}

// inOwnSandbox reports a process in a sandbox that its own agent has made for a tool call.
func (g grouping) inOwnSandbox(p *world.Process) bool {
	return p.Nested && (p.Container == nil || slices.ContainsFunc(g.Ancestors(p), func(above *world.Process) bool {
		return above.Is(p.Agent.Name()) && (above.Container == nil || above.Container.Namespace != p.Container.Namespace)
	}))
}

// claimDaemons shows each shared daemon that wrote no file of its own.
func (g grouping) claimDaemons() {
	for _, p := range g.AgentProcesses {
		listed := slices.ContainsFunc(g.ByOwner[p.Identity], func(s *tree.Session) bool { return s.Role == model.Daemon })
		if !p.Plays(agents.Server) || g.inOwnSandbox(p) || listed || g.Time.Sub(p.Started) < startingTime {
			continue
		}
		claim := processClaim(p, locks.Conversation{Agent: p.Agent.Name()})
		claim.Activity.Name = claim.Agent + " daemon"
		if p.Recognition.Private {
			claim.Activity.Name = claim.Agent + " server"
		}
		s := g.session(model.PIDRowID(claim.Agent, p.PID), claim.Conversation, !p.InScope)
		s.Lock, s.Role = true, model.Daemon
		g.attach(s, claim)
	}
}

// claimLaunches makes the process that a resume started the owner of its session, until another claim shows an owner.
func (g grouping) claimLaunches() {
	for id, record := range g.records {
		p := g.Find(record.Launched)
		if s := g.ByID[id]; p == nil || record.Boot != g.Machine.Boot || s != nil && len(s.Owners) > 0 {
			continue
		}
		hasSwitched := slices.ContainsFunc(g.ConversationsUnder(p), func(s *tree.Session) bool {
			return s.Agent() == record.Agent && s.Conversation.SessionID != ""
		})
		if !hasSwitched {
			claim := processClaim(p, record.Conversation)
			claim.Kind, claim.Reason = model.LaunchClaim, fmt.Sprintf("pid %d was started by a resume, and has not claimed the session yet", p.PID)
			claim.Activity = locks.Activity{State: model.Unknown, Doing: "starting"}
			g.attach(g.session(id, record.Conversation, false), claim)
		}
	}
}

func processClaim(p *world.Process, c locks.Conversation) locks.Claim {
	return locks.Claim{PID: p.PID, Kind: "process", Agent: c.Agent, Conversation: c, Verdict: locks.Verdict{
		Status: model.Live, Owner: p.Identity, Reason: fmt.Sprintf("pid %d is a running %s", p.PID, c.Agent),
	}}
}

// ownsOrWraps reports that an agent's process has a session already, or launched the same agent that has.
func (g grouping) ownsOrWraps(root *world.Process) (owns bool) {
	agent := root.Agent.Name()
	g.Walk(root, func(p, _ *world.Process) bool {
		owns = owns || p.Is(agent) && g.ConversationOf(p.Identity, agent) != nil
		return !owns && p.Is(agent)
	})
	return owns
}

// rememberedID is the session that this very process was last seen owning, for when its marker has gone.
func (g grouping) rememberedID(p *world.Process) string {
	var latest ledger.Record
	for _, r := range g.records {
		if r.Agent != p.Agent.Name() || r.Boot != g.Machine.Boot || r.Switched || r.Seen.Before(latest.Seen.Time) {
			continue
		}
		// A relaunched child carries on its launcher's session when the launcher dies first.
		if r.OwnedBy(p.Identity) || tookOver(g.World, r, p.Identity) && !p.Agent.Traits().WritesClaims {
			latest = r
		}
	}
	return latest.SessionID
}

// markedID is the session that a process names in the mark of its youngest child, for an agent that writes no claim.
func (g grouping) markedID(p *world.Process) (id string) {
	if p.Agent.Traits().WritesClaims {
		return ""
	}
	for _, child := range g.Marked {
		if g.Parent(child) == nil || g.Parent(child).Identity != p.Identity {
			continue
		}
		for _, mark := range child.Marks {
			// A mark that the process has too was only handed down.
			if mark.Agent.Name() == p.Agent.Name() && mark.SessionID != "" && !p.Carries(mark) {
				id = mark.SessionID
			}
		}
	}
	return id
}

// resumedID is the session that a resume started this process for, directly or through wrappers.
// It serves for an agent that overwrites its own arguments.
func (g grouping) resumedID(p *world.Process) string {
	for _, above := range append([]*world.Process{p}, g.Ancestors(p)...) {
		if above != p && above.Plays(agents.Runner) {
			break
		}
		for _, r := range g.records {
			if r.Launched == above.Identity && r.Agent == p.Agent.Name() && r.Boot == g.Machine.Boot {
				return r.SessionID
			}
		}
	}
	return ""
}

// namelessRowID is the row of a process that has no session id. A relaunched child stays in its launcher's row when the launcher dies first.
func (g grouping) namelessRowID(p *world.Process) string {
	for id, r := range g.records {
		if r.Agent != p.Agent.Name() || r.SessionID != "" || r.Boot != g.Machine.Boot {
			continue
		}
		if r.OwnedBy(p.Identity) || tookOver(g.World, r, p.Identity) && g.ByID[id] == nil {
			return id
		}
	}
	return model.PIDRowID(p.Agent.Name(), p.PID)
}

// tookOver reports that a living process was a child of a session's owner, and that the owner has gone.
func tookOver(w *world.World, r ledger.Record, id proc.Identity) bool {
	return r.Boot == w.Machine.Boot && (slices.Contains(r.Relaunched, id) || slices.Contains(r.Children, id) && !w.AnyRunning(r.Owners...))
}
