package tether

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// Guardian is the command's parent.
type Guardian struct {
	Order
	Self, Command proc.Identity
	// Exited has the command's status, once.
	Exited chan proc.Exit
	// Cut has why the tree must end, each time that there is a reason.
	Cut chan string

	link *link
	// fence is nil unless the order asks for one.
	fence *supervision
	// mirroring says that the front stops and continues with the command.
	mirroring atomic.Bool
}

// Attend takes the order of the front that started this process.
func Attend(fd int) (*Guardian, error) {
	if _, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
		return nil, errors.New("only `agentwall run` starts a guardian")
	}
	self, _ := proc.Lookup(os.Getpid())
	g := &Guardian{Self: self.Identity, Exited: make(chan proc.Exit, 1), Cut: make(chan string, 1), link: newLink(fd)}
	m := <-g.link.inbox
	if m.Kind != ordered {
		return nil, errors.New("run ended before its command was started")
	}
	g.Order = m.Order
	return g, nil
}

// Fail tells the front why there is no command.
func (g *Guardian) Fail(failure *Failure) { g.link.send(message{Kind: failed, Failure: *failure}) }

// Start starts the command in the front's job, with one more variable, and then leaves that job.
func (g *Guardian) Start(variable, value string) *Failure {
	adoptOrphans()
	keepIgnoring()
	// A caught signal is back at its default in the command, and an ignored one stays ignored.
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	if g.Fenced {
		var failure *Failure
		if g.fence, failure = putUpFence(g.Order, g.Self); failure != nil {
			return failure
		}
	}
	pid, err := g.spawnCommand(proc.Environ(map[string]string{variable: value}))
	if err != nil {
		return cannotStart(g.Argv[0], err)
	}
	_, _ = syscall.Setsid() // fails only for a group's leader, and the front starts none
	letGo(0, 1, 2)
	_ = os.Chdir("/")
	command, _ := proc.Lookup(pid)
	g.Command = proc.Identity{PID: pid, Start: command.Start}
	if g.fence != nil {
		g.fence.brief(g.Command)
	}
	g.mirroring.Store(true)
	g.link.send(message{Kind: started, Command: g.Command})
	go reap(g.changed)
	go g.listen(signals)
	return nil
}

func (g *Guardian) spawnCommand(env []string) (int, error) {
	start := func() (int, error) {
		pid, err := spawn(g.Program, g.Argv, env)
		if errors.Is(err, syscall.ENOEXEC) {
			// A script with no #! line, which a shell would run itself.
			return spawn("/bin/sh", slices.Concat([]string{"sh", g.Program}, g.Argv[1:]), env)
		}
		return pid, err
	}
	if g.fence != nil {
		return g.fence.Start(start)
	}
	return start()
}

func (g *Guardian) changed(pid int, status syscall.WaitStatus) {
	switch {
	case g.fence != nil && pid == g.fence.pid:
		g.fence.changed(status)
	case pid != g.Command.PID:
	case status.Exited() || status.Signaled():
		// Its number may come round again, for an orphan.
		select {
		case g.Exited <- proc.ExitFromWait(int(status)):
		default:
		}
	case !g.mirroring.Load():
	case status.Stopped() && status.StopSignal() == syscall.SIGTSTP:
		g.link.send(message{Kind: suspended})
	default:
		// macOS calls a stop by STOP a continuation, so the process is asked.
		p, _ := proc.Lookup(pid)
		if !p.Stopped {
			_ = proc.Signal(g.Front, syscall.SIGCONT)
		} else if s := status.StopSignal(); s != syscall.SIGTTIN && s != syscall.SIGTTOU {
			_ = proc.Signal(g.Front, syscall.SIGSTOP)
		}
	}
}

func (g *Guardian) listen(signals <-chan os.Signal) {
	var launcher <-chan struct{}
	if !g.Launcher.IsZero() {
		launcher = Gone(g.Launcher)
	}
	for inbox := g.link.inbox; ; {
		select {
		case <-launcher:
			launcher = nil
			g.Cut <- "its launcher died"
		case s := <-signals:
			if s == syscall.SIGTERM {
				g.Cut <- "its guardian was terminated"
			}
		case m, open := <-inbox:
			switch {
			case !open:
				inbox = nil
				g.Cut <- "run was killed"
			case m.Kind == terminated:
				g.Cut <- "run was terminated"
			case m.Kind == parted:
				inbox = nil
			}
		}
	}
}

// Ending says that the tree is about to be ended, so that holding it still does not suspend the front.
func (g *Guardian) Ending() { g.mirroring.Store(false) }

// Finish lets the front exit as the command did.
func (g *Guardian) Finish(exit proc.Exit, warning string) {
	g.Ending()
	g.link.send(message{Kind: finished, Exit: exit, Warning: warning})
	_ = proc.Signal(g.Front, syscall.SIGCONT) // it may have stopped with the command
}
