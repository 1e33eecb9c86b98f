package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc"
)

// restartPatience is how long a freed port is watched while the process that started its server runs on.
const restartPatience = 2 * time.Second

// findListeners gives the pids that listen on the request's port. With none, it has made the empty plan.
func (a *stopProcessAction) findListeners() (pids []int, err error) {
	if a.port, err = proc.ParsePort(*a.Request.Port); err != nil {
		return nil, refuse(model.CodeBadPort, "as in `agentwall stop --port 3000`", err.Error())
	}
	a.Title = fmt.Sprintf("stop the server on port %d", a.port)
	if !a.Kernel.PortInUse(a.port) {
		a.add(model.Step{Verb: model.Keep, What: fmt.Sprintf("port %d", a.port), Why: "nothing listens on it"})
		return nil, nil
	}
	pids = a.listeners()
	a.lookAt(pids)
	// A number may have gone to another process since the sockets were read.
	if pids = a.listenersAmong(pids); len(pids) == 0 {
		return nil, refuse(model.CodeUnseen, "it may be another user's, a container's or just gone; root sees every process",
			fmt.Sprintf("port %d is in use, but its listener cannot be seen", a.port))
	}
	return pids, nil
}

func (a *stopProcessAction) listeners() []int {
	var pids []int
	for p := range a.view.All() {
		pids = append(pids, p.PID)
	}
	slices.Sort(pids)
	return a.listenersAmong(pids)
}

func (a *stopProcessAction) listenersAmong(pids []int) []int {
	ports := a.Kernel.Ports(pids)
	return slices.DeleteFunc(pids, func(pid int) bool { return !slices.Contains(ports[pid], a.port) })
}

// launchers are the processes of a session that its listeners ran under, the nearest first. Any could be a supervisor.
func (a *stopProcessAction) launchers() (found []chosen) {
	for _, root := range a.roots {
		for _, above := range a.view.Ancestors(a.view.Get(root.PID)) {
			at := slices.IndexFunc(root.row.Processes, func(m model.Member) bool { return m.Identity == above.Identity })
			if at >= 0 && !a.isAgent(root.row.Processes[at], root.row) {
				found = append(found, chosen{root.row.Processes[at], root.row})
			}
		}
	}
	return found
}

// verifyPortIsFree fails a result if the port is still in use, or is taken again.
func (a *stopProcessAction) verifyPortIsFree(ctx context.Context, result *model.Result) {
	launchers, inUse := a.launchers(), false
	a.waitWhile(ctx, restartPatience, func() bool {
		launchers = slices.DeleteFunc(launchers, func(c chosen) bool { return !a.running(c.Identity) })
		inUse = a.Kernel.PortInUse(a.port)
		return !inUse && len(launchers) > 0
	})
	var advice string
	if len(launchers) > 0 {
		advice = fmt.Sprintf("%s started it and still runs; %s stops that", launchers[0], launchers[0].stopCommand())
	}
	if !inUse {
		result.Summary, result.Next = result.Summary+"; the port is free", advice
		return
	}
	result.Outcome, result.Hint = model.Failed, cmp.Or(advice, "run the stop again to see whose that is")
	result.Summary += "; but the port is in use"
	a.view = a.Look(scan.Query{Depth: scan.Full})
	if pids := a.listeners(); len(pids) > 0 {
		result.Summary += " by " + chosen{Member: a.view.Get(pids[0]).Member("")}.String()
	}
}
