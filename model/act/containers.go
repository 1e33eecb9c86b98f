package act

import (
	"fmt"
	"slices"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/world"
	"agentwall/proc/redact"
)

// whyNotOnHost refuses to resume a session that ran in a container, since here it could do all that its container forbade.
func whyNotOnHost(row model.Session) *model.Refusal {
	if row.Container == "" {
		return nil
	}
	hint := "start the container again, and resume session " + row.SessionID + " with " + row.Agent + " inside it"
	if row.Status == model.Live {
		hint = "stop it, and then resume session " + row.SessionID + " with " + row.Agent + " inside a container"
	}
	return cannotResume(model.CodeInContainer, hint, row.Name, "it belongs in the container "+row.Container+", and would run unconfined here")
}

// checkNotLikelyContained does the same for a conversation that a row without a session id seems to have had.
func (p *resumePlanner) checkNotLikelyContained(row Row) error {
	for other := range p.view.EachRow() {
		if other.Container != "" && other.Agent == row.Agent && other.SessionID == "" && other.LikelySessionID == row.SessionID {
			row.Container = other.Container
			return whyNotOnHost(row.Session)
		}
	}
	return nil
}

// checkStopperReaches refuses an agent's own command for a session in a container, since it would run on the host.
func checkStopperReaches(row Row, stopper *agents.Stopper) error {
	if row.Container == "" || stopper == nil || stopper.Command == nil {
		return nil
	}
	return refuse(model.CodeInContainer, "run `"+redact.Args(stopper.Command.Argv)+"` inside it",
		row.Name+" runs in the container "+row.Container+", and "+stopper.Why)
}

// minimalInits exit as soon as the one command that they started does.
var minimalInits = []string{"docker-init", "tini", "tini-static", "dumb-init", "catatonit", "podman-init"}

// warnOfContainersEnd says when a stop ends a container's first process, at which the kernel kills all others in it.
func (p *stopPlanner) warnOfContainersEnd(job stopJob, row Row) {
	owner := p.view.Find(job.owner)
	if owner == nil || owner.Container == nil || !job.endsOwner() {
		return
	}
	line := append([]*world.Process{owner}, p.view.Ancestors(owner)...)
	first := slices.IndexFunc(line, func(above *world.Process) bool {
		inner := p.Kernel.InnerPIDs(above.PID)
		return len(inner) > 0 && inner[len(inner)-1] == 1
	})
	verb, why := "ends", fmt.Sprintf("pid %d is its first process, and all in it are killed when that exits", owner.PID)
	switch {
	case first < 0:
		// It entered a container that was running already.
		return
	case first == 1 && slices.Contains(minimalInits, line[first].Comm):
		why = fmt.Sprintf("its first process, %s, exits when pid %d does, and all in it are killed then", line[first].Name(), owner.PID)
	case first > 0:
		verb, why = "may end", fmt.Sprintf("if its first process, %s, exits when pid %d does, all in it are killed", line[first].Name(), owner.PID)
	}
	p.add(model.Step{Verb: model.Warn, What: "the whole container " + owner.Container.Name + " " + verb, Why: why, Session: row.ID})
	for _, other := range p.view.Rows {
		inIt := other.Conversation.Container != nil && other.Conversation.Container.Namespace == owner.Container.Namespace
		if inIt && other.Status == model.Live && !other.Lock && !slices.Contains(other.Owners, job.owner) {
			p.add(model.Step{Verb: model.Warn, What: other.Name + " " + verb + " too", Why: "it runs in that container", Session: other.ID})
		}
	}
}
