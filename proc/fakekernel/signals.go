package fakekernel

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"

	"agentwall/proc"
)

// SentSignal is a signal that reached a process through Kernel.Signal.
type SentSignal struct {
	To     proc.Identity
	Signal syscall.Signal
}

// Signals lists the signals that were sent so far, oldest first.
func (k *Kernel) Signals() []SentSignal {
	defer k.locked()()
	return slices.Clone(k.sent)
}

// Handle replaces a signal's default action. The handler runs before Signal returns, and may use the kernel, as to exit.
// KILL and STOP cannot be handled.
func (p *Process) Handle(signal syscall.Signal, handler func()) {
	defer p.lockedAlive()()
	if p.handlers == nil {
		p.handlers = map[syscall.Signal]func(){}
	}
	if signal != syscall.SIGKILL && signal != syscall.SIGSTOP {
		p.handlers[signal] = handler
	}
}

// Signal implements proc.Kernel, with the refusals of the real one.
func (k *Kernel) Signal(id proc.Identity, signal syscall.Signal) error {
	if err := proc.CheckPID(int64(id.PID)); err != nil {
		return err
	}
	if id.PID == initPID || id.PID == selfPID {
		return fmt.Errorf("pid %d is never signalled", id.PID)
	}
	p, err := k.queue(id, signal)
	if err != nil {
		return err
	}
	for handler := p.deliver(); handler != nil; handler = p.deliver() {
		handler()
	}
	return nil
}

// queue records a signal. KILL, STOP and CONT take effect at once, and any other waits for deliver.
func (k *Kernel) queue(id proc.Identity, signal syscall.Signal) (*Process, error) {
	defer k.locked()()
	p := k.living(id.PID)
	if p.Identity != id {
		return nil, proc.ErrGone
	}
	if sender := k.processes[selfPID].uid; sender != 0 && sender != p.uid {
		return nil, syscall.EPERM
	}
	k.sent = append(k.sent, SentSignal{id, signal})
	switch signal {
	case syscall.SIGKILL:
		p.end(proc.Exit{Signal: int(signal)})
		return p, nil
	case syscall.SIGSTOP:
		p.stopped = true
		return p, nil
	case syscall.SIGCONT:
		p.stopped = false
	}
	if !slices.Contains(p.pending, signal) {
		p.pending = append(p.pending, signal)
	}
	return p, nil
}

// deliver takes the default action for each pending signal, until it comes to one with a handler, which it returns.
func (p *Process) deliver() (handler func()) {
	defer p.kernel.locked()()
	for len(p.pending) > 0 && p.exit == nil && !p.stopped {
		signal := p.pending[0]
		p.pending = p.pending[1:]
		if handler := p.handlers[signal]; handler != nil {
			return handler
		}
		switch signal {
		case 0, syscall.SIGCONT, syscall.SIGCHLD, syscall.SIGURG, syscall.SIGWINCH:
		case syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU:
			p.stopped = true
		default:
			p.end(proc.Exit{Signal: int(signal)})
		}
	}
	return nil
}

// WatchExit implements proc.Kernel.
func (k *Kernel) WatchExit(id proc.Identity) (proc.ExitWatch, error) {
	if err := proc.CheckPID(int64(id.PID)); err != nil {
		return nil, err
	}
	defer k.locked()()
	p := k.living(id.PID)
	if p.Identity != id {
		return nil, proc.ErrGone
	}
	watch := &exitWatch{done: make(chan struct{})}
	p.watches = append(p.watches, watch)
	return watch, nil
}

// exitWatch keeps whichever came first: the death, or Close.
type exitWatch struct {
	once  sync.Once
	done  chan struct{}
	death proc.Death
	err   error
}

func (w *exitWatch) finish(death proc.Death, err error) {
	w.once.Do(func() {
		w.death, w.err = death, err
		close(w.done)
	})
}

func (w *exitWatch) Wait() (proc.Death, error) {
	<-w.done
	return w.death, w.err
}

func (w *exitWatch) Close() { w.finish(proc.Death{}, os.ErrClosed) }
