package tether

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/proc"
	"agentwall/proc/fence"
)

// The descriptors that a supervisor is started with.
const (
	listenerFD = 3
	briefingFD = 4
)

// Briefing is what a fence's supervisor is told of its run.
type Briefing struct {
	Name              string
	Guardian, Command proc.Identity
	Mark              fence.Mark
}

// supervision is a guardian's fence, with the process that answers for it.
// That is a process of its own because it must outlast the guardian, for as long as anything runs inside the fence.
type supervision struct {
	*fence.Fence
	args     []string
	briefing Briefing

	pid    int
	socket *os.File
}

// putUpFence returns once a supervisor is ready, so that no command ever runs with nobody to answer it.
func putUpFence(order Order, guardian proc.Identity) (*supervision, *Failure) {
	f, err := fence.New()
	if err != nil {
		hint := "leave out --fence to run it unfenced"
		if errors.Is(err, fence.ErrNested) {
			hint = "leave out --fence: the outer fence holds it too. For a fence of its own, use a terminal that was not started inside one"
		}
		return nil, &Failure{Refused: true, Reason: "the command was not started: " + err.Error(), Hint: hint}
	}
	s := &supervision{Fence: f, args: order.SupervisorArgs, briefing: Briefing{Name: order.Name, Guardian: guardian, Mark: f.Mark}}
	if err := s.startSupervisor(); err != nil {
		return nil, &Failure{Reason: "the fence's supervisor could not be started: " + err.Error(), Hint: "check the limits on processes and open files"}
	}
	return s, nil
}

func (s *supervision) startSupervisor() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	s.socket = os.NewFile(uintptr(ends[0]), "supervisor")
	// This path is our own program even after an upgrade has replaced its file.
	s.pid, err = syscall.ForkExec("/proc/self/exe", slices.Concat([]string{fence.SupervisorName}, s.args), &syscall.ProcAttr{
		Dir: "/", Env: os.Environ(), Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), listenerFD: uintptr(s.Listener), briefingFD: uintptr(ends[1])},
	})
	if _ = syscall.Close(ends[1]); err != nil {
		return err
	}
	if _, err := s.socket.Read(make([]byte, 1)); err != nil {
		return fmt.Errorf("it ended before it was ready: %w", err)
	}
	return nil
}

// brief sets the supervisor to work.
func (s *supervision) brief(command proc.Identity) {
	s.briefing.Command = command
	_ = gob.NewEncoder(s.socket).Encode(s.briefing) // its death comes to us as its parent
	_ = s.socket.Close()
}

// changed keeps a supervisor running. Calls wait meanwhile, since the guardian has a copy of the listener.
func (s *supervision) changed(status syscall.WaitStatus) {
	switch {
	case status.Stopped():
		p, _ := proc.Lookup(s.pid)
		_ = proc.Signal(p.Identity, syscall.SIGCONT) // it may have been killed since
	case status.Continued():
	case s.restartSupervisor():
		s.brief(s.briefing.Command)
	default:
		// Calls that fail are better than calls that wait for ever.
		s.pid = 0
		_ = syscall.Close(s.Listener)
	}
}

// restartSupervisor tries for some seconds, since the lack of memory that killed the last one may not be over.
func (s *supervision) restartSupervisor() bool {
	for pause := 100 * time.Millisecond; pause < 5*time.Second; pause *= 2 {
		if s.startSupervisor() == nil {
			return true
		}
		_ = s.socket.Close()
		time.Sleep(pause)
	}
	return false
}

// AttendFence makes this process a fence's supervisor. It returns the listener, once the guardian has started the command.
func AttendFence() (listener int, briefing Briefing, err error) {
	if _, err := unix.GetsockoptInt(briefingFD, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
		return 0, briefing, errors.New("only `agentwall run --fence` starts a supervisor")
	}
	syscall.CloseOnExec(listenerFD)
	syscall.CloseOnExec(briefingFD)
	letGo()
	// A stop knows by this name what it must spare.
	if err := os.WriteFile("/proc/self/comm", []byte(fence.SupervisorName), 0); err != nil {
		return 0, briefing, err
	}
	// It leaves by itself after the last process inside, which may need to send signals while it shuts down.
	signal.Ignore(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	socket := os.NewFile(briefingFD, "guardian")
	defer socket.Close()
	if _, err = socket.Write([]byte{'\n'}); err == nil {
		err = gob.NewDecoder(socket).Decode(&briefing)
	}
	return listenerFD, briefing, err
}
