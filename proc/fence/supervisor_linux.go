package fence

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"agentwall/proc"
)

// notification is struct seccomp_notif: one call that the filter holds.
type notification struct {
	id uint64
	// thread is the caller, by its number in our pid namespace.
	thread, flags        uint32
	number, architecture uint32
	instruction          uint64
	arguments            [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// argument is an int, as all those are that matter here. The kernel ignores the upper half of its register.
func (n *notification) argument(i int) int { return int(int32(n.arguments[i])) }

func (n *notification) call() call {
	return calls[slices.IndexFunc(calls, func(c call) bool { return slices.Contains(c.numbersOn(n.architecture), n.number) })]
}

type supervisor struct {
	rule
	listener int
	refused  func(Refusal)
}

// Supervise answers a fence's calls until no process is left inside. The command is the first process that was started there.
// The sender waits while role and refused run, so they must not block.
func Supervise(listener int, mark Mark, command proc.Identity, role func(proc.Process) Role, refused func(Refusal)) error {
	s := supervisor{rule{liveTable{mark, role}, command}, listener, refused}
	held, over := make(chan notification, 256), make(chan error, 2)
	go func() { over <- s.receive(held) }()
	// Before Linux 6.11, the wait for a call does not end when the last process inside does.
	go func() {
		s.hasNoUsers(-1)
		over <- nil
	}()
	for {
		select {
		case n := <-held:
			s.answer(&n)
		case err := <-over:
			return err
		}
	}
}

// hasNoUsers waits some milliseconds, or with -1 for ever, until no process is left inside.
func (s supervisor) hasNoUsers(patience int) bool {
	for {
		// With no event asked for, only a hang-up ends the wait.
		ready := []unix.PollFd{{Fd: int32(s.listener)}}
		_, _ = unix.Poll(ready, patience) // an interrupted wait has no events
		if over := ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0; over || patience >= 0 {
			return over
		}
	}
}

// receive takes up each call as soon as it can, since until then a signal to the sender makes the call fail with EINTR.
// It leaves the slow work to another thread, because the scheduler runs a thread at once only if that has had little time.
func (s supervisor) receive(held chan<- notification) error {
	hurry(s.listener)
	for {
		var n notification
		switch err := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); {
		case errors.Is(err, unix.ENOENT) && s.hasNoUsers(0):
			return nil
		// Otherwise ENOENT is for a call whose sender was interrupted or killed meanwhile.
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.ENOENT):
		case err != nil:
			return err
		// Runtimes and garbage collectors signal their own threads often, so that is settled by one look.
		case n.call().name != pidfdCall && sameProcess(n.argument(0), int(n.thread)):
			s.send(response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
		default:
			held <- n
		}
	}
}

// hurry asks for the calling thread to be woken fast. Older kernels refuse or ignore each request, and are only slower.
func hurry(listener int) {
	runtime.LockOSThread()
	// Linux 6.6 hands the sender's processor straight to us and back.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	// Linux 6.12 runs a thread with a short time slice ahead of busy ones.
	if attributes, err := unix.SchedGetAttr(0, 0); err == nil {
		attributes.Runtime = uint64(100 * time.Microsecond)
		_ = unix.SchedSetAttr(0, attributes, 0)
	}
}

func (s supervisor) answer(n *notification) {
	from := senderOf(int(n.thread))
	if refusal, refused := s.examine(from, n); refused {
		// The kernel takes an answer only while its sender still waits. That proves that all we read under its pid was the sender's.
		if s.send(response{id: n.id, errno: -int32(unix.EPERM)}) {
			s.refused(refusal)
		}
	} else if child, found := from.doomedChild(n); found {
		go s.endChild(*n, child.Identity)
	} else {
		s.send(response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
	}
}

func (s supervisor) send(answer response) (taken bool) {
	for {
		if err := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)); !errors.Is(err, unix.EINTR) {
			return err == nil
		}
	}
}

func (s supervisor) ioctl(request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.listener), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}

func (s supervisor) examine(from sender, n *notification) (refusal Refusal, refused bool) {
	c := n.call()
	reach, targets := from.targetsOf(c, n)
	target, objection := s.judge(from.Process, targets)
	if objection == "" {
		return refusal, false
	}
	refusal = Refusal{
		Time: time.Now(), Call: c.name, Signal: syscall.Signal(n.argument(c.signalAt)), Reach: reach, Why: objection,
		Target: Party{PID: target.PID, Name: target.Comm},
	}
	for _, p := range s.toolCall(from.Process) {
		argv := strings.Split(strings.TrimRight(readProc(p.PID, "cmdline"), "\x00"), "\x00")
		refusal.Senders = append(refusal.Senders, Party{PID: p.PID, Name: p.Comm, Argv: argv})
	}
	return refusal, true
}
