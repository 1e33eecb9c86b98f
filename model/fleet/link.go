package fleet

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"time"

	"agentwall/proc/safetext"
)

const (
	// greetPatience covers a login, and silencePatience four missed updates.
	greetPatience   = 15 * time.Second
	silencePatience = 8 * time.Second
	// leavePatience is how long the far end has to leave by itself once its input is closed.
	leavePatience = 2 * time.Second
)

var errSilent = errors.New("it has fallen silent")

// link is one running process that speaks the protocol.
type link struct {
	mu      sync.Mutex
	in      io.Writer
	serial  int
	waiting map[int]chan message
	closed  chan struct{}
}

// converse runs the far end until it fails or ctx ends, and says why it is over.
func converse(ctx context.Context, start func(context.Context) *exec.Cmd, receive func(*link, *update)) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	cmd, complaint := start(ctx), &lastWords{}
	in, _ := cmd.StdinPipe() // these fail only on a command that has them already
	out, _ := cmd.StdoutPipe()
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = complaint, in.Close, leavePatience
	if err := cmd.Start(); err != nil {
		return err
	}
	l := &link{in: in, waiting: map[int]chan message{}, closed: make(chan struct{})}
	silence := time.AfterFunc(greetPatience, func() { end(errSilent) })
	defer silence.Stop()
	// Whoever else holds the pipe, as an ssh master does, must not keep us reading.
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	end(l.read(out, func(u *update) {
		silence.Reset(silencePatience)
		receive(l, u)
	}))
	close(l.closed)
	_ = cmd.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
		return cause
	}
	return explain(cmd.ProcessState.ExitCode(), complaint.String())
}

func (l *link) read(out io.Reader, receive func(*update)) error {
	lines, greeted := bufio.NewScanner(out), false
	for lines.Buffer(nil, maxLine); lines.Scan(); {
		var m message
		// A login script may print things of its own.
		if json.Unmarshal(lines.Bytes(), &m) != nil {
			continue
		}
		scrub(reflect.ValueOf(&m))
		switch {
		case m.Protocol > protocol:
			return errors.New("its agentwall is newer than ours and speaks another protocol: upgrade it here")
		case m.Protocol != 0:
			greeted = true
		case !greeted:
		case m.Update != nil:
			receive(m.Update)
		default:
			l.mu.Lock()
			if asker := l.waiting[m.ID]; asker != nil {
				asker <- m
				delete(l.waiting, m.ID)
			}
			l.mu.Unlock()
		}
	}
	return io.EOF
}

func (l *link) ask(ctx context.Context, q question) (message, error) {
	answer := make(chan message, 1)
	l.mu.Lock()
	l.serial++
	q.ID, l.waiting[l.serial] = l.serial, answer
	l.mu.Unlock()
	// A frozen peer can block the write. The pipe is closed under it when the link ends.
	go func() { _ = json.NewEncoder(l.in).Encode(q) }()
	select {
	case m := <-answer:
		return m, nil
	case <-l.closed:
		return message{}, errors.New("contact was lost")
	case <-ctx.Done():
		return message{}, errors.New("it did not answer")
	}
}

// explain words the way that the far end exited.
func explain(code int, words string) error {
	const commandNotFound = 127
	switch {
	case code == commandNotFound:
		return errors.New("agentwall is not installed there, or not on the PATH of a non-interactive shell")
	case strings.Contains(words, "unknown command") || strings.Contains(words, "unknown flag"):
		return errors.New("its agentwall is too old to be reached from here: upgrade it there")
	case words != "":
		return errors.New(words)
	}
	return fmt.Errorf("the connection ended with exit code %d", code)
}

// lastWords keeps the end of a process's complaints.
type lastWords struct{ text []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	w.text = append(w.text, p...)
	w.text = w.text[max(0, len(w.text)-8192):]
	return len(p), nil
}

func (w *lastWords) String() string { return safetext.SummaryOfEnd(string(w.text), 400) }
