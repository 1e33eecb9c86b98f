package act

import (
	"fmt"
	"slices"

	"agentwall/model"
	"agentwall/model/tree"
	"agentwall/proc"
)

// checkPartOfATree finds the session of a process that can be stopped while that session goes on.
func (a *stopProcessAction) checkPartOfATree(pid int, among []Row) (chosen, error) {
	subject := a.view.Inspect(pid)
	if err := checkSignallable(pid, subject); err != nil {
		return chosen{}, err
	}
	process := a.view.Get(pid)
	who, anyway := chosen{Member: process.Member("")}.String(), fmt.Sprintf("if you do mean it, use `agentwall stop --pid %d`", pid)
	if kind := a.view.ServesMany(process); kind != "" {
		code := model.CodeProtected
		if kind == tree.SharedDaemon {
			code = model.CodeSharedDaemon
		}
		return chosen{}, refuse(code, anyway, who+" is "+kind+", and serves more than one session")
	}
	for _, row := range among {
		members := slices.Concat(row.Processes, row.Withheld)
		at := slices.IndexFunc(members, func(m model.Member) bool { return m.Identity == subject.Identity })
		switch {
		case at < 0 || row.Outside:
		case a.isAgent(members[at], row):
			return chosen{}, refuse(model.CodeProtected, "`agentwall stop "+asTarget(row.ID)+"` stops all of "+row.Name,
				who+" is "+row.Name+" itself, and no process that it started")
		default:
			return chosen{members[at], row}, a.checkAvailable(row.Session)
		}
	}
	if len(a.Request.Targets) > 0 {
		return chosen{}, refuse(model.CodeNotInTree, "`agentwall check` shows its processes", who+" is no process of "+among[0].Name)
	}
	if folder := a.Kernel.Cwd(pid); folder != "" {
		who += " in " + folder
	}
	return chosen{}, refuse(model.CodeNotInTree, anyway, who+" is no session's process, and no leftover")
}

// isAgent reports a process that a session cannot go on without: an owner, a part of its agent, or what an owner runs under.
func (a *stopProcessAction) isAgent(m model.Member, row Row) bool {
	process := a.view.Find(m.Identity)
	if m.Owner || process == nil || process.Is(row.Agent) && !m.Leftover {
		return true
	}
	return slices.ContainsFunc(row.Owners, func(id proc.Identity) bool {
		owner := a.view.Find(id)
		return owner != nil && slices.Contains(a.view.Ancestors(owner), process)
	})
}

// checkNotSpared refuses a named process that others depend on.
func (a *stopProcessAction) checkNotSpared(c chosen) error {
	for _, step := range a.Steps {
		if step.Key == sparedKey(c.Identity) {
			return refuse(model.CodeInUse, fmt.Sprintf("if you do mean it, use `agentwall stop --pid %d`", c.PID), c.String()+" is spared: "+step.Why)
		}
	}
	return nil
}
