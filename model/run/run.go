// Package run runs a command that cannot outlive its launcher. Two processes of ours take part: the front, which the
// user started, and the guardian, which is the command's parent. If either of them or the launcher dies, what is left
// of ours ends the command's process tree.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"agentwall/locks/agents"
	"agentwall/model/act"
	"agentwall/proc"
	"agentwall/proc/tether"
)

// Runner runs commands within one core's scope.
type Runner struct{ *act.Core }

// New returns a runner that signals for real.
func New(core *act.Core) *Runner { return &Runner{core} }

// Request is a command to run under a tether.
type Request struct {
	// Name is made up if it is empty.
	Name string
	Argv []string
	// Launcher is zero for a command that may outlive it.
	Launcher proc.Identity
	// GuardArgs make our own program call Guard, with the descriptor that is added to them.
	GuardArgs []string
	// Fenced keeps the command's descendants from signalling it, or anything outside its tree. SupervisorArgs make our own program call Supervise.
	Fenced         bool
	SupervisorArgs []string
}

// activeRun is one run, as either of its two processes knows it.
type activeRun struct {
	*Runner
	name, program, cwd string
	fenced             bool
	// endingBegan is when we set out to end its tree, if we did.
	began, endingBegan time.Time
	// adopter is this process, which the tree's orphans come to.
	command, guardian, adopter proc.Identity
}

func (r *Runner) newActiveRun(order tether.Order) *activeRun {
	cwd, _ := os.Getwd()
	return &activeRun{Runner: r, name: order.Name, program: filepath.Base(order.Program), cwd: cwd, fenced: order.Fenced, began: r.Kernel.Now()}
}

var unfitForName = regexp.MustCompile(`^[^A-Za-z0-9]+|[^A-Za-z0-9._-]+`)

// Run runs a command to its end, and returns how it ended, with anything that a person should hear.
// It gives up this process's input and output. A command that was not started gives a *tether.Failure.
func (r *Runner) Run(request Request) (exit proc.Exit, warning string, err error) {
	order := tether.Order{Name: request.Name, Named: request.Name != "", Argv: request.Argv, Launcher: request.Launcher}
	order.Fenced, order.SupervisorArgs = request.Fenced, request.SupervisorArgs
	if order.Program, err = tether.Find(request.Argv[0]); err != nil {
		return exit, "", err
	}
	if !order.Named {
		base := cmp.Or(unfitForName.ReplaceAllString(filepath.Base(order.Program), ""), agents.RunAgent)
		order.Name = fmt.Sprintf("%.40s@%d", base, os.Getpid())
	}
	a := r.newActiveRun(order)
	front, err := tether.Start(request.GuardArgs, order)
	if err != nil {
		return exit, "", err
	}
	exit, warning, ok := front.Wait()
	if ok {
		return exit, warning, nil
	}
	const why = "its guardian was killed"
	a.command, a.guardian, a.adopter = front.Command, front.Guardian, front.Self
	result := a.endTree()
	if a.command.IsZero() {
		return exit, "", errors.New("it died before it had started the command")
	}
	known := front.Orphaned()
	_ = a.record(known, why, result) // the warning below matters more
	r.releaseFor(a.name, a.guardian)
	return *cmp.Or(known, &proc.Exit{Signal: int(syscall.SIGTERM)}), a.name + " was ended: " + why, nil
}

func (r *Runner) running(id proc.Identity) bool { return proc.IsRunning(r.Kernel, id) }
