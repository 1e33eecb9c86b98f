package demo

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/term"

	"agentwall/proc"
)

// The roles of a stand-in process.
const (
	agentRole   = "agent"
	toolRole    = "tool"
	janitorRole = "janitor"
)

var errNoRole = errors.New("no such stand-in")

// StandIn plays one role until it is stopped or the demo ends.
func StandIn(args []string) error {
	if len(args) == 2 && args[0] == janitorRole {
		return sweep(args[1])
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	home := os.Getenv("HOME")
	return whileDemoRuns(ctx, home, func(ctx context.Context) error {
		switch {
		case len(args) == 2 && args[0] == toolRole:
			return playTool(ctx, args[1])
		case len(args) >= 3 && args[0] == agentRole:
			return playAgent(ctx, home, args[2], args[1] == "--resume")
		}
		return errNoRole
	})
}

// rename gives the process a telling name where the system allows it.
func rename(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

func playTool(ctx context.Context, name string) error {
	rename(name)
	if name == "server" {
		if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
			defer func() { _ = listener.Close() }()
		}
	}
	<-ctx.Done()
	return nil
}

func playAgent(ctx context.Context, home, id string, resumed bool) error {
	actor, known := partOf(id)
	if !known {
		return errNoRole
	}
	rename("claude")
	if resumed {
		actor.fate, actor.status, actor.tools = lives, idle, nil
	}
	self, _ := proc.Lookup(os.Getpid())
	c := newConversation(newRecords(home, actor), self.Identity)
	err := startTools(actor)
	if !resumed && actor.status != busy {
		err = errors.Join(err, c.writeOpening())
	}
	// It counts as started once it has a marker, so by then its terminal must take keys.
	begin := func() error { return c.writeMarker(self.Identity, ownDomain(), actor.status, time.Now()) }
	switch {
	case err != nil:
		return err
	case actor.fate == crashes:
		if err := begin(); err != nil {
			return err
		}
		awaitRelease(home, cueLock)
		os.Exit(128 + int(syscall.SIGTERM))
	case term.IsTerminal(int(os.Stdin.Fd())):
		err = runScreen(ctx, c, begin)
	default:
		err = begin()
		<-ctx.Done()
	}
	return errors.Join(err, os.Remove(markerPath(home, self.PID)))
}

// startTools starts an agent's children as Claude Code does: each with its mark, and in a kernel session of its own.
func startTools(actor part) error {
	program, err := os.Executable()
	for _, name := range actor.tools {
		tool := exec.Command(program, StandInCommand, toolRole, name)
		tool.Env = append(os.Environ(), "CLAUDE_PID="+strconv.Itoa(os.Getpid()), "CLAUDE_CODE_SESSION_ID="+actor.id)
		tool.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err = errors.Join(err, tool.Start()); err == nil {
			go func() { _ = tool.Wait() }()
		}
	}
	return err
}
