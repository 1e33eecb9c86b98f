package tether

import (
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

var (
	// keys are what a terminal sends to its whole foreground job, so the command has them already.
	keys = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP, syscall.SIGWINCH}
	// relayed are passed on to the command, all but TERM, which ends its tree.
	relayed = append([]os.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGCONT}, keys...)
)

// Front is the process that the launcher started.
type Front struct {
	Self, Guardian, Command proc.Identity

	link    *link
	signals chan os.Signal
	// exit has the command's status if the guardian died first, and left it to us.
	exit chan proc.Exit
}

// Start starts a guardian, as our own program with these arguments and a descriptor's number, and waits until it has started the command.
func Start(args []string, order Order) (*Front, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// The guardian's end keeps its number, which no inherited descriptor has.
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	self, _ := proc.Lookup(os.Getpid())
	f := &Front{Self: self.Identity, link: newLink(ends[0]), signals: make(chan os.Signal, 16), exit: make(chan proc.Exit, 1)}
	adoptOrphans()
	pid, err := spawn(program, slices.Concat([]string{program}, args, []string{strconv.Itoa(ends[1])}), os.Environ())
	if _ = syscall.Close(ends[1]); err != nil {
		return nil, err
	}
	guardian, _ := proc.Lookup(pid)
	f.Guardian, order.Front = guardian.Identity, f.Self
	// Only now, or the guardian would not inherit what is ignored.
	keepIgnoring()
	for _, s := range relayed {
		if !signal.Ignored(s) {
			signal.Notify(f.signals, s)
		}
	}
	f.link.send(message{Kind: ordered, Order: order})
	m := <-f.link.inbox
	if m.Kind == failed {
		return nil, &m.Failure
	}
	f.Command = m.Command
	letGo(0, 1)
	go reap(func(pid int, status syscall.WaitStatus) {
		if pid == f.Command.PID && (status.Exited() || status.Signaled()) {
			f.exit <- proc.ExitFromWait(int(status))
		}
	})
	return f, nil
}

// keepIgnoring ignores QUIT where INT is, as a script's shell does for a background job.
// Go keeps an inherited "ignore" for INT, and overwrites that of QUIT before it can be read.
func keepIgnoring() {
	if signal.Ignored(syscall.SIGINT) {
		signal.Ignore(syscall.SIGQUIT)
	}
}

// Wait stands in for the command until it has ended. It reports false if the guardian died first.
func (f *Front) Wait() (exit proc.Exit, warning string, ok bool) {
	for {
		select {
		case s := <-f.signals:
			f.relay(s.(syscall.Signal))
		case m, open := <-f.link.inbox:
			switch {
			case !open:
				return exit, "", false
			case m.Kind == finished:
				f.link.send(message{Kind: parted})
				return m.Exit, m.Warning, true
			case m.Kind == suspended && f.commandStopped():
				raise(syscall.SIGTSTP)
			}
		}
	}
}

func (f *Front) relay(s syscall.Signal) {
	switch {
	case s == syscall.SIGTERM:
		f.link.send(message{Kind: terminated})
		return
	case s == syscall.SIGCONT:
		if signal.Notify(f.signals, syscall.SIGTSTP); !f.commandStopped() {
			return
		}
	case slices.Contains(keys, os.Signal(s)) && inForeground():
		return
	}
	_ = proc.Signal(f.Command, s) // its end is on the way to us
}

func (f *Front) commandStopped() bool {
	p, _ := proc.Lookup(f.Command.PID)
	return p.Identity == f.Command && p.Stopped
}

func inForeground() bool {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(tty)
	group, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// Orphaned is the status of a command that outlived its guardian and has been ended since, or nil where only a parent can know.
func (f *Front) Orphaned() *proc.Exit {
	select {
	case exit := <-f.exit:
		return &exit
	case <-time.After(blindPoll):
		return nil
	}
}

// raise takes a signal as if no handler had ever been set.
func raise(s syscall.Signal) {
	signal.Ignore(s)
	restoreDefault(s)
	proc.Raise(s)
}

// Mirror ends this process by the signal that ended the command. Otherwise it returns the code to exit with.
func Mirror(exit proc.Exit) int {
	if exit.Signal == 0 {
		return exit.Code
	}
	// A core of ours could overwrite the command's.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	raise(syscall.Signal(exit.Signal))
	// Another thread may be the one to take it, and init takes none.
	time.Sleep(blindPoll)
	return signalBase + exit.Signal
}
