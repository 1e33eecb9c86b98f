package act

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
	"agentwall/proc"
	"agentwall/proc/tether"
)

// RunRequest is a command to run under a tether.
type RunRequest struct {
	// Name is made up if it is empty.
	Name string
	Argv []string
	// Launcher is zero for a command that may outlive it.
	Launcher proc.Identity
	// GuardArgs make our own program call Guard, with the descriptor that is added to them.
	GuardArgs []string
}

// tethered is one run, as either of its two processes knows it.
type tethered struct {
	*Core
	name, program, cwd string
	// cut is when the ending of its tree began.
	began, cut time.Time
	// adopter is this process, which the tree's orphans come to.
	command, guardian, adopter proc.Identity
}

func (c *Core) newTethered(order tether.Order) *tethered {
	cwd, _ := os.Getwd()
	return &tethered{Core: c, name: order.Name, program: filepath.Base(order.Program), cwd: cwd, began: time.Now()}
}

var unfitForName = regexp.MustCompile(`^[^A-Za-z0-9]+|[^A-Za-z0-9._-]+`)

// Run runs a command to its end, and returns how it ended, with anything that a person should hear.
// It gives up this process's input and output. A command that was not started gives a *tether.Failure.
func (c *Core) Run(request RunRequest) (exit proc.Exit, warning string, err error) {
	order := tether.Order{Name: request.Name, Named: request.Name != "", Argv: request.Argv, Launcher: request.Launcher}
	if order.Program, err = tether.Find(request.Argv[0]); err != nil {
		return exit, "", err
	}
	if !order.Named {
		base := cmp.Or(unfitForName.ReplaceAllString(filepath.Base(order.Program), ""), agents.RunAgent)
		order.Name = fmt.Sprintf("%.40s@%d", base, os.Getpid())
	}
	t := c.newTethered(order)
	front, err := tether.Start(request.GuardArgs, order)
	if err != nil {
		return exit, "", err
	}
	exit, warning, ok := front.Wait()
	if ok {
		return exit, warning, nil
	}
	const why = "its guardian was killed"
	t.command, t.guardian, t.adopter = front.Command, front.Guardian, front.Self
	result := t.endTree()
	if t.command.IsZero() {
		return exit, "", errors.New("it died before it had started the command")
	}
	known := front.Orphaned()
	_ = t.record(known, why, result) // the warning below matters more
	c.releaseFor(t.name, t.guardian)
	return *cmp.Or(known, &proc.Exit{Signal: int(syscall.SIGTERM)}), t.name + " was ended: " + why, nil
}
