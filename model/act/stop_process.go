package act

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/model/world"
	"agentwall/proc"
)

// stopProcessAction ends a part of a session's tree: one process, or the listeners on a port, with their children.
// It ends no owner, so the ledger hears nothing of it. With neither a process nor a port, its plan lists the choices.
type stopProcessAction struct {
	*stopPlanner
	// port is 0 if a process was named.
	port int
	// roots are the processes whose trees are ended.
	roots []chosen
}

// chosen is a process with the session that it belongs to.
type chosen struct {
	model.Member
	row Row
}

func (c chosen) String() string { return fmt.Sprintf("pid %d (%s)", c.PID, c.Name) }

func (c chosen) stopCommand() string {
	return fmt.Sprintf("`agentwall stop %s --process %d`", asTarget(c.row.ID), c.PID)
}

func init() { register(model.StopProcess, func() action { return &stopProcessAction{} }) }

func (*stopProcessAction) Traits(request model.Request) Traits {
	return new(stopAction).Traits(request)
}

func (*stopProcessAction) Available(_ model.Request, row model.Session) *model.Refusal {
	switch {
	case row.Status == model.Inconclusive:
		return refusal(model.CodeInconclusive, "`agentwall check` shows the evidence", row.Name+" is inconclusive: "+row.Reason)
	case row.Role == model.Daemon:
		return refusal(model.CodeSharedDaemon, "if you do mean one of its processes, use `agentwall stop --pid N`",
			row.Name+" is a shared daemon, and any of its sessions may need what runs under it")
	case !slices.ContainsFunc(row.Processes, func(m model.Member) bool { return !m.Owner && m.Name != row.Agent }):
		return refusal(model.CodeNothingToDo, "`agentwall check` shows its processes", row.Name+" has started no process that still runs")
	}
	return nil
}

func (a *stopProcessAction) Plan(d *draft) error {
	a.stopPlanner = &stopPlanner{draft: d}
	var named []int
	var err error
	switch {
	case d.Request.Port != nil && d.Request.Process != nil, len(d.Request.Targets) > 1:
		return refuse(model.CodeAmbiguous, "ask for one at a time", "a request names one port, or one process of one session")
	case d.Request.Port != nil:
		named, err = a.findListeners()
	case d.Request.Process != nil:
		named, err = a.findProcess()
	default:
		return a.listChoices()
	}
	if err != nil || len(named) == 0 {
		return err
	}
	if err = a.planTrees(named); err != nil && a.port != 0 {
		objection := AsRefusal(err)
		return refuse(objection.Code, objection.Hint, fmt.Sprintf("port %d stays in use: %s", a.port, objection.Reason))
	}
	return err
}

// lookAt scans again, since a scan reads whose a process is only if it is named.
func (a *stopProcessAction) lookAt(pids []int) {
	query := queryFor(a.Request)
	a.view = a.Look(scan.Query{Depth: query.Depth, Paths: query.Paths, PIDs: pids})
}

func (a *stopProcessAction) findProcess() ([]int, error) {
	number, _, hasStart := strings.Cut(*a.Request.Process, "@")
	pid, badPID := requestedPID(model.Request{PID: &number})
	if badPID != nil {
		return nil, badPID
	}
	a.lookAt([]int{pid})
	if now := a.view.Inspect(pid); hasStart && now.Presence == proc.Present && now.String() != *a.Request.Process {
		return nil, refuse(model.CodeReused, "choose again", fmt.Sprintf("that process has ended, and pid %d is now %s", pid, now.Name))
	}
	return []int{pid}, nil
}

func (a *stopProcessAction) listChoices() error {
	targets, err := a.targets(resolve)
	if err != nil {
		return err
	}
	row := targets[0].row
	for _, m := range row.Processes {
		if !a.isAgent(m, row) {
			step := processStep(model.Keep, m, row.ID)
			step.Key = processKey(m.Identity)
			a.add(step)
		}
	}
	if a.Title = "stop a process of " + row.Name; len(a.Steps) == 0 {
		a.add(model.Step{Verb: model.Keep, What: row.Name, Why: "it has started no process that still runs", Session: row.ID})
	}
	a.describeProcesses(nil)
	slices.SortStableFunc(a.Steps, func(x, y model.Step) int { return min(1, len(y.Ports)) - min(1, len(x.Ports)) })
	return nil
}

// planTrees plans the end of some processes with their children. If one of them may not be stopped, none is.
func (a *stopProcessAction) planTrees(pids []int) error {
	among := a.view.AllRows()
	if len(a.Request.Targets) > 0 {
		targets, err := a.targets(resolve)
		if err != nil {
			return err
		}
		among = []Row{targets[0].row}
	}
	var named []chosen
	for _, pid := range pids {
		c, err := a.checkPartOfATree(pid, among)
		if err != nil {
			return err
		}
		named = append(named, c)
	}
	slices.SortFunc(named, func(x, y chosen) int { return world.OldestFirst(a.view.Get(x.PID), a.view.Get(y.PID)) })
	for _, c := range named {
		if !a.ends(c.Identity) {
			a.addTree(c)
		}
	}
	a.settle()
	for _, c := range named {
		if err := a.checkNotSpared(c); err != nil {
			return err
		}
	}
	a.explain()
	return nil
}

func (a *stopProcessAction) ends(id proc.Identity) bool {
	return slices.ContainsFunc(a.stops, func(j stopJob) bool { return slices.Contains(model.Identities(j.members), id) })
}

func (a *stopProcessAction) addTree(root chosen) {
	own := a.view.Descendants(root.Identity)
	for i := range own.Members {
		// Descendants takes its root for an owner, which nothing would spare.
		own.Members[i].Owner, own.Members[i].Leftover = false, root.Leftover
	}
	own.Members[0].Why = "chosen"
	if a.port != 0 {
		own.Members[0].Why = fmt.Sprintf("it listens on port %d", a.port)
	}
	a.addStop(stopJob{rows: []Row{root.row}, members: own.Members, part: true}, root.row, own.Spared)
	a.roots = append(a.roots, root)
}

// explain gives a settled plan its title and keys, and says what stays.
func (a *stopProcessAction) explain() {
	for i := range a.Steps {
		if step := &a.Steps[i]; step.Verb == model.Signal {
			step.Key = processKey(a.view.Get(step.PID).Identity)
		}
	}
	for _, root := range a.roots {
		if slices.ContainsFunc(a.rows, func(row Row) bool { return row.ID == root.row.ID }) {
			continue
		}
		if a.rows = append(a.rows, root.row); root.row.Status == model.Live {
			a.add(model.Step{Verb: model.Keep, What: root.row.Name, Why: "it goes on, with its other processes", Session: root.row.ID})
		}
	}
	if a.object = a.roots[0].String() + " of " + a.subject(); a.port != 0 {
		a.object = fmt.Sprintf("the server on port %d of %s", a.port, a.subject())
	}
	a.Title = "stop " + a.object
}

func (a *stopProcessAction) Apply(ctx context.Context, _ *draft, approved model.Plan, _ *Terminal) model.Result {
	if len(a.roots) == 0 {
		return model.Result{Outcome: model.Done, Summary: "found nothing to stop"}
	}
	named := keys(approved, model.Signal)
	for _, root := range a.roots {
		if !named[processKey(root.Identity)] {
			return Refused(changed(root.String() + " is not a process that the plan named"))
		}
	}
	// What the plan spared stays spared, even if its client has hung up since.
	_, _ = a.spareShared(keys(approved, model.Spare))
	result := a.runStops(ctx)
	if result.Outcome != model.Done {
		return result
	}
	result.Summary = a.Traits(a.Request).Past + " " + a.object + ": " + result.Summary
	if a.port != 0 {
		a.verifyPortIsFree(ctx, &result)
	}
	return result
}

func processKey(id proc.Identity) model.StepKey {
	return model.StepKey{Kind: model.ProcessKey, Subject: id.String()}
}
