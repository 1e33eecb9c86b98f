package scan

import (
	"fmt"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/tmux"
)

// claimLaunches makes the process that a resume started the owner of its session, until another claim shows one.
func (p *pass) claimLaunches() {
	for id, record := range p.ledger {
		e := p.launchedProcess(record)
		if row := p.rows[id]; e == nil || row != nil && len(row.Owners) > 0 || p.hasSwitchedSession(e, record.Agent) {
			continue
		}
		claim := processClaim(e, record.Conversation)
		claim.Kind, claim.Reason = model.LaunchClaim, fmt.Sprintf("pid %d was started by a resume, and has not claimed the session yet", e.PID)
		claim.Activity = locks.Activity{State: model.Unknown, Doing: "starting"}
		p.attach(p.row(id, record.Conversation, false), claim)
	}
}

func (p *pass) launchedProcess(record *model.Record) *proc.Entry {
	if record.Launched.IsZero() || record.Boot != p.view.Machine.Boot {
		return nil
	}
	p.table.Lookup(record.Launched.PID)
	return p.table.Find(record.Launched)
}

// hasSwitchedSession reports that a launched process, or the agent that it wraps, owns another session by now.
func (p *pass) hasSwitchedSession(e *proc.Entry, agent string) bool {
	return slices.ContainsFunc(p.agentsUnder(e), func(row *Row) bool { return row.Agent == agent && row.SessionID != "" })
}

// launchedID is the session that a resume started this process for, directly or through wrappers.
// It serves for an agent that overwrites its own arguments.
func (p *pass) launchedID(e *proc.Entry, agent string) string {
	for _, above := range append([]*proc.Entry{e}, p.table.Ancestors(e)...) {
		if above != e && p.factsOf(above).plays(agents.Runner) {
			break
		}
		for _, record := range p.ledger {
			if record.Launched == above.Identity && record.Agent == agent && record.Boot == p.view.Machine.Boot {
				return record.SessionID
			}
		}
	}
	return ""
}

// readLaunch notes the environment and the terminal of a live row's owner, unless the ledger has them.
func (p *pass) readLaunch(row *Row) {
	owner := p.firstOwner(row)
	if owner == nil || row.Lock || row.Outside || row.Agent == agents.RunAgent || row.Conversation.Env != nil || row.OnlyLaunched() {
		return
	}
	env := proc.WholeEnvironment(owner.Identity)
	if env == nil || !p.standingOf(owner).ours {
		return
	}
	for _, agent := range p.agents {
		for _, mark := range agent.Traits().Marks {
			delete(env, mark)
		}
	}
	row.Conversation.Env, row.Conversation.Terminal = agents.RememberEnvironment(env), p.terminalOf(owner, env)
}

// terminalOf is the tmux pane that a process was started in, or nil.
func (p *pass) terminalOf(e *proc.Entry, env map[string]string) *locks.Terminal {
	terminal := &locks.Terminal{Socket: tmux.SocketOf(env["TMUX"])}
	// A daemon has no terminal of its own. Its environment came from that of the client which started it.
	tty := e.TTY
	for _, above := range p.table.Ancestors(e) {
		switch f := p.factsOf(above); {
		case f.boundary == agents.Multiplexer && terminal.Socket != "" && len(terminal.Launchers) > 0:
			return terminal
		case tty != 0 && above.TTY != tty, tty == 0 && !p.factsOf(e).plays(agents.Server):
			return nil
		}
		tty, terminal.Launchers = above.TTY, append(terminal.Launchers, above.Identity)
	}
	return nil
}
