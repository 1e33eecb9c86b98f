package act

import (
	"fmt"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/proc"
)

// whyNoSignal refuses a claim that a stop may not follow to its owner.
func whyNoSignal(c model.Claim, name string) *model.Refusal {
	switch {
	case c.Status == model.Reused:
		return refusal(model.CodeReused, "that process is a stranger; reap removes the file and leaves it alone",
			name+" has a reused PID: "+c.Reason)
	case c.Status != model.Live:
		hint := "stop it where it runs"
		if c.PID <= 0 {
			hint = "the file names no process; if you know which it is, use `agentwall stop --pid N`"
		}
		return refusal(codeFor(c.Status), hint+"; `agentwall check` shows the evidence", fmt.Sprintf("%s is %s: %s", name, c.Status, c.Reason))
	case c.Role == model.Editor:
		return refusal(model.CodeProtected, "close the editor yourself if you mean to",
			fmt.Sprintf("the pid in %s is an editor's", c.Path))
	case c.Role == model.Guard:
		return refusal(model.CodeProtected, fmt.Sprintf("if you mean its holder, use --pid %d", c.PID),
			name+" guards a file, and is no session")
	case c.NoSignal != "":
		return refusal(model.CodeUntrusted, "fix the file's owner or mode (chmod go-w) if you trust it",
			c.NoSignal+", so it directs no signal")
	}
	return nil
}

func notAnOwner(pid int, name string) *model.Refusal {
	return refusal(model.CodeNotOwner, "`agentwall check` shows its owners", fmt.Sprintf("pid %d is no owner of %s", pid, name))
}

// checkSignallable refuses a process that must never be the target of a stop.
func checkSignallable(pid int, s rows.Inspected) error {
	who := fmt.Sprintf("pid %d (%s)", pid, s.Name)
	switch {
	case pid == 1:
		return refuse(model.CodeProtected, "check where the number came from", "pid 1 is the init process, and everything runs under it")
	case s.Presence == proc.Absent || s.Zombie:
		return refuse(model.CodeNotRunning, "there is nothing to stop; if a file names it, reap that", fmt.Sprintf("pid %d is not running", pid))
	case s.Presence == proc.Thread || s.Kernel:
		return refuse(model.CodeBadPID, "the number was reused; check where it came from", fmt.Sprintf("%d is a thread, not a process", pid))
	case s.Presence == proc.Hidden:
		return refuse(model.CodeUnseen, "run agentwall as its user", fmt.Sprintf("pid %d exists, but cannot be identified", pid))
	case s.Ancestor:
		return refuse(model.CodeProtected, "run the stop from another terminal", who+" is agentwall itself, or a process that it runs under")
	case !s.Ours:
		return refuse(model.CodeOtherUser, "run agentwall as "+s.User+", or as root with --user "+s.User, who+" belongs to "+s.User)
	case !s.InScope:
		return refuse(model.CodeOutsideHome, "leave out --home to act on it; a demo's process is stopped in that demo", who+" has another HOME than this wall's")
	case s.Boundary == agents.ServiceManager && (s.Name == "systemd" || s.Name == "launchd" || s.Name == "init"):
		return refuse(model.CodeProtected, "check where the number came from", who+" is a service manager, and everything runs under it")
	case s.Boundary == agents.FenceSupervisor:
		return refuse(model.CodeProtected, "stop what runs inside the fence, and it leaves by itself", who+" is the supervisor of a fence, inside which no signal could be sent without it")
	case s.Boundary == agents.Multiplexer, s.Boundary == agents.TextEditor:
		return refuse(model.CodeProtected, "close it yourself if you mean to", fmt.Sprintf("%s is %s, with more in it than this session", who, s.Boundary))
	}
	return nil
}

// checkClaimHasOwner refuses a claim that gives a stop no process to signal.
func checkClaimHasOwner(c locks.Claim, name string) error {
	if c.Status == model.Live && c.Owner.IsZero() {
		return refuse(model.CodeUnseen, "stop it where it runs", name+" is live, but "+c.Reason)
	}
	if objection := whyNoSignal(publicFacts(c), name); objection != nil {
		return objection
	}
	return nil
}

// chooseOwner picks the one owner that a target, and any --pid, name.
func chooseOwner(t target, pid int) (proc.Identity, error) {
	var owners []proc.Identity
	var objection error
	for _, c := range t.claims {
		if pid != 0 && c.PID != pid {
			continue
		}
		if err := checkClaimHasOwner(c, t.row.Name); err == nil {
			owners = append(owners, c.Owner)
		} else if objection == nil {
			objection = err
		}
	}
	switch {
	case pid == 0 && !t.byPath && len(t.row.Owners) > 1 && len(owners) > 0:
		return proc.Identity{}, refuse(model.CodeAmbiguous, fmt.Sprintf("say which one goes: `agentwall stop %s --pid %d` or --pid %d; `agentwall check %[1]s` shows where each runs",
			asTarget(t.row.ID), t.row.Owners[0].PID, t.row.Owners[1].PID),
			fmt.Sprintf("%s has %d live owners", t.row.Name, len(t.row.Owners)))
	case len(owners) > 0:
		return owners[0], nil
	case objection != nil:
		return proc.Identity{}, objection
	}
	return proc.Identity{}, notAnOwner(pid, t.row.Name)
}

// checkPIDNotInDeadLock refuses a bare pid that a dead or doubtful lock names, since that file is where the number most likely came from.
func checkPIDNotInDeadLock(view *rows.Result, id proc.Identity) error {
	for row := range view.EachRow() {
		if slices.ContainsFunc(row.Processes, func(m model.Member) bool { return m.Identity == id }) {
			return nil
		}
	}
	for _, row := range view.Rows {
		for _, c := range row.Claims {
			if c.PID == id.PID && c.Status != model.Live {
				return refuse(codeFor(c.Status), "if you do mean this process, reap that file first",
					fmt.Sprintf("%s names pid %d, and is %s: %s", c.Path, c.PID, c.Status.Label(), c.Reason))
			}
		}
	}
	return nil
}
