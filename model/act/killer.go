package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/model"
	"agentwall/model/bystander"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/model/tree"
	"agentwall/proc"
	"agentwall/proc/fence"
	"agentwall/proc/units"
)

const (
	stopPoll = 25 * time.Millisecond
	// killPatience is how long processes may take to go after KILL before they are reported as survivors.
	killPatience = 5 * time.Second
	// maxFreezes bounds the search for new members of a tree that cannot be held still.
	maxFreezes   = 50
	maxLastLooks = 10
	// toolsPatience is how long an agent's TERM waits for its tools to end, and noticing for the agent to see that they have.
	toolsPatience = time.Second
	noticing      = 300 * time.Millisecond
)

// victim is a member of a tree that is being ended, with what it has been sent.
type victim struct {
	model.Member
	row                    string
	frozen, termed, killed bool
	failure                string
}

// killer ends trees one process at a time, and follows them as they fork.
type killer struct {
	*Core
	// view is the latest scan.
	view        *rows.Result
	jobs        []stopJob
	known       map[proc.Identity]*victim
	order       []*victim
	interrupted bool
	// spared are never signalled, even if the reason to spare them passes.
	spared map[proc.Identity]bool
	// more, if set, lists members and boundaries of the last scan that no row or parent leads to.
	more TreeFinder
}

func newKiller(c *Core, view *rows.Result, jobs []stopJob) *killer {
	k := &killer{Core: c, view: view, jobs: jobs, known: map[proc.Identity]*victim{}, spared: map[proc.Identity]bool{}}
	for _, job := range jobs {
		for _, m := range job.members {
			k.enlist(m, job.rowID())
		}
		for _, m := range job.spared {
			k.spared[m.Identity] = true
		}
	}
	return k
}

// unneeded picks the members that are new, and that nothing depends on.
func (k *killer) unneeded(found tree.Tree) []model.Member {
	members := slices.DeleteFunc(found.Members, func(m model.Member) bool { return k.known[m.Identity] != nil || k.spared[m.Identity] })
	if len(members) == 0 {
		return nil
	}
	// What cannot be read was reported by the plan.
	reasons, _ := k.Bystanders(k.view.Forest).DependedOn(bystander.Ending{
		Members: members, Doomed: slices.Collect(maps.Keys(k.known)), Spared: slices.AppendSeq(model.Identities(found.Spared), maps.Keys(k.spared)),
	})
	for id := range reasons {
		k.spared[id] = true
	}
	return slices.DeleteFunc(members, func(m model.Member) bool { return k.spared[m.Identity] })
}

func (k *killer) enlist(m model.Member, row string) {
	if k.known[m.Identity] == nil {
		v := &victim{Member: m, row: row}
		k.known[m.Identity], k.order = v, append(k.order, v)
	}
}

// living are the members that still run and that a signal can reach.
func (k *killer) living() []*victim {
	return slices.DeleteFunc(slices.Clone(k.order), func(v *victim) bool { return v.failure != "" || !k.running(v.Identity) })
}

// look scans for new members, and reports whether it found any.
func (k *killer) look(depth scan.Depth) bool {
	before := len(k.order)
	k.view = k.Look(scan.Query{Depth: depth})
	var found tree.Tree
	rowOf := map[proc.Identity]string{}
	for row := range k.view.EachRow() {
		for _, job := range k.jobs {
			if !slices.ContainsFunc(job.rows, func(r Row) bool { return r.ID == row.ID }) {
				continue
			}
			for _, m := range row.Processes {
				// A new owner of the same session, and all under it, was never part of the plan.
				if m.Leftover && job.whole || !m.Owner && !job.owner.IsZero() && m.Of == job.owner {
					found.Members, rowOf[m.Identity] = append(found.Members, m), job.rowID()
				}
			}
			found.Spared = append(found.Spared, row.Spared...)
		}
	}
	var roots []proc.Identity
	for _, v := range k.living() {
		roots = append(roots, v.Identity)
	}
	found.Add(k.view.Descendants(roots...))
	if k.more != nil {
		found.Add(k.more(k.view))
	}
	for _, m := range k.unneeded(found) {
		k.enlist(m, rowOf[m.Identity])
	}
	return len(k.order) > before
}

func (k *killer) send(v *victim, signal syscall.Signal) bool {
	err := k.Kernel.Signal(v.Identity, signal)
	if err != nil && !errors.Is(err, proc.ErrGone) {
		v.failure = err.Error()
	}
	return err == nil
}

// freeze holds a tree still until no new member appears. Otherwise a child
// forked just before its parent's end would be adopted and never found.
func (k *killer) freeze(eligible func(*victim) bool) {
	for range maxFreezes {
		for _, v := range k.living() {
			if !v.frozen && eligible(v) {
				v.frozen = k.send(v, syscall.SIGSTOP)
			}
		}
		if k.look(scan.Tick) {
			continue
		}
		// A fork that was under way when the signal came shows only at a second look.
		if !k.look(scan.Tick) {
			return
		}
	}
}

// terminate sends TERM once to each chosen member, and then CONT, without which a suspended one cannot act on it.
func (k *killer) terminate(chosen func(*victim) bool) {
	// A shell takes the terminal back from a job that stops, which could then not exit in good order.
	k.freeze(func(v *victim) bool {
		p, _ := k.Kernel.Lookup(v.PID)
		return p.TTY == 0 && chosen(v)
	})
	living := slices.DeleteFunc(k.living(), func(v *victim) bool { return !chosen(v) })
	for _, v := range living {
		if !v.termed {
			v.termed = k.send(v, syscall.SIGTERM)
		}
	}
	for _, v := range living {
		k.send(v, syscall.SIGCONT)
		v.frozen = false
	}
}

func everyone(*victim) bool { return true }

// endToolsFirst closes the tool calls that hold a spared process. An agent that gets TERM ends all that is in its open calls.
// A call is told by its kernel session, which is not its agent's.
func (k *killer) endToolsFirst(ctx context.Context, patience time.Duration) {
	sessionOf := func(pid int) int {
		p, _ := k.Kernel.Lookup(pid)
		return p.Session
	}
	calls := map[int]bool{}
	for id := range k.spared {
		if p, _ := k.Kernel.Lookup(id.PID); p.Identity == id {
			calls[p.Session], calls[sessionOf(p.PPID)] = true, true
		}
	}
	owners := slices.DeleteFunc(k.living(), func(v *victim) bool { return !v.Owner })
	for _, owner := range owners {
		delete(calls, sessionOf(owner.PID))
	}
	inCall := func(v *victim) bool { return calls[sessionOf(v.PID)] }
	if len(owners) == 0 || len(calls) == 0 || !slices.ContainsFunc(k.living(), inCall) {
		return
	}
	k.terminate(inCall)
	deadline := k.Kernel.Now().Add(patience)
	for slices.ContainsFunc(k.living(), inCall) && k.Kernel.Now().Before(deadline) && pause(ctx, stopPoll) {
		k.look(scan.Tick)
	}
	pause(ctx, noticing)
	k.terminate(everyone)
}

func (k *killer) await(ctx context.Context, id proc.Identity, patience time.Duration) {
	for deadline := k.Kernel.Now().Add(patience); k.running(id) && k.Kernel.Now().Before(deadline) && pause(ctx, stopPoll); {
		k.look(scan.Tick)
	}
}

// run returns when no member is left and a full scan finds no new one, or when some will not go.
func (k *killer) run(ctx context.Context, grace time.Duration) {
	k.endToolsFirst(ctx, min(grace, toolsPatience))
	for deadline := k.Kernel.Now().Add(grace); ; {
		// What a process starts in order to clean up is left alone while that process lives.
		if !slices.ContainsFunc(k.living(), func(v *victim) bool { return v.termed }) {
			k.terminate(everyone)
		}
		k.interrupted = !pause(ctx, min(stopPoll, grace))
		if k.interrupted || k.finished() {
			return
		}
		if k.Kernel.Now().After(deadline) {
			break
		}
	}
	for deadline := k.Kernel.Now().Add(killPatience); k.Kernel.Now().Before(deadline); time.Sleep(stopPoll) {
		k.freeze(func(v *victim) bool { return !v.killed })
		for _, v := range k.living() {
			v.killed = k.send(v, syscall.SIGKILL) || v.killed
		}
		if k.finished() {
			return
		}
	}
}

// finished reports that no member is left. One that forks and exits can slip through a look,
// but not through one during which no pid is handed out. A busy machine may have none such, and gets several.
func (k *killer) finished() bool {
	if k.look(scan.Tick) || len(k.living()) > 0 {
		return false
	}
	for tries, depth := 0, scan.Full; tries < maxLastLooks; tries, depth = tries+1, scan.Tick {
		before := k.Kernel.LastPID()
		if k.look(depth) {
			return false
		}
		if k.Kernel.LastPID() == before {
			break
		}
	}
	return true
}

func (k *killer) result() model.Result {
	result := model.Result{Outcome: model.Done}
	var survivors []string
	killed := 0
	for _, v := range k.order {
		step := processStep(model.Signal, v.Member, v.row)
		switch {
		case k.running(v.Identity):
			step.Error = cmp.Or(v.failure, "it is still running")
			survivors = append(survivors, fmt.Sprintf("%s (%s)", step.What, step.Error))
		case v.killed:
			step.Why, killed = "ended by KILL", killed+1
		case v.termed:
			step.Why = "ended after TERM"
		default:
			step.Why = "ended by itself"
		}
		result.Steps = append(result.Steps, step)
	}
	result.Summary = units.Count(len(k.order), "process") + " ended"
	if killed > 0 {
		result.Summary += fmt.Sprintf(", %d by KILL", killed)
	}
	if len(survivors) > 0 {
		result.Outcome, result.Hint = model.Failed, "a process of another user, or one stuck in the kernel, cannot be ended from here"
		result.Summary = units.Count(len(survivors), "process") + " survived: " + strings.Join(survivors[:min(3, len(survivors))], ", ")
	}
	if len(survivors) > 0 && fence.Inside() {
		result.Hint = "agentwall was started inside a fence, and can signal nothing outside it: run this from another terminal"
	}
	if k.interrupted && len(survivors) > 0 {
		result.Hint = "the stop was interrupted; run it again to finish"
	}
	return result
}
