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
	"regexp"
	"strings"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/proc/safetext"
)

const (
	// greetingTimeout covers a login, and silenceTimeout four missed updates.
	greetingTimeout = 15 * time.Second
	silenceTimeout  = 8 * time.Second
	// exitTimeout is how long the peer has to exit by itself once its input is closed. It is killed before Close gives up.
	exitTimeout = model.ExitPatience * 3 / 4
)

var errSilent = errors.New("it has fallen silent")

// messageStart matches the first field of every kind of message.
var messageStart = regexp.MustCompile(`\{"(agentwall|update|id)":`)

// link is a connection to a peer: the input and output of one running agentwall.
type link struct {
	mu     sync.Mutex
	in     io.Writer
	serial int
	// waiting has a channel for the answer to each open question, by its id.
	waiting map[int]chan message
	closed  chan struct{}
}

// converse runs a peer's process and hands on its updates, until it fails or ctx ends. The error says why it is over.
func converse(ctx context.Context, start func(context.Context) *exec.Cmd, receive func(*link, *update)) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	cmd, stderr := start(ctx), &stderrTail{}
	in, _ := cmd.StdinPipe() // these fail only on a command that has them already
	out, _ := cmd.StdoutPipe()
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = stderr, in.Close, exitTimeout
	if err := cmd.Start(); err != nil {
		return err
	}
	l := &link{in: in, waiting: map[int]chan message{}, closed: make(chan struct{})}
	silence := time.AfterFunc(greetingTimeout, func() { end(errSilent) })
	defer silence.Stop()
	// Another process, such as an ssh master, may hold the pipe open, so closing our end is what stops the reading.
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	end(l.read(out, func(u *update) {
		silence.Reset(silenceTimeout)
		receive(l, u)
	}))
	close(l.closed)
	_ = cmd.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
		return cause
	}
	return &peerExit{cmd.ProcessState.ExitCode(), stderr.String()}
}

func (l *link) read(out io.Reader, receive func(*update)) error {
	lines, greeted := bufio.NewScanner(out), false
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var m message
		// A login script may print things of its own, and need not end them with a line break.
		line := lines.Bytes()
		if at := messageStart.FindIndex(line); at != nil && at[0] > 0 && !json.Valid(line) {
			line = line[at[0]:]
		}
		if json.Unmarshal(line, &m) != nil {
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
	// A frozen peer can block the write. The write fails when the link ends and closes the pipe.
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

// peerExit is how a peer's process ended.
type peerExit struct {
	code   int
	stderr string
}

func (e *peerExit) Error() string {
	const commandNotFound = 127
	switch {
	case e.code == commandNotFound:
		return "agentwall is not installed there, or not on the PATH of a non-interactive shell"
	case e.code != sshFailed && (strings.Contains(e.stderr, "unknown command") || strings.Contains(e.stderr, "unknown flag")):
		return "its agentwall is too old to be reached from here: upgrade it there"
	case e.stderr != "":
		return e.stderr
	}
	return fmt.Sprintf("the connection ended with exit code %d", e.code)
}

// stderrTail keeps the end of a process's error output.
type stderrTail struct{ text []byte }

func (w *stderrTail) Write(p []byte) (int, error) {
	w.text = append(w.text, p...)
	w.text = w.text[max(0, len(w.text)-8192):]
	return len(p), nil
}

// String is shorter than a summary may be, so that the last words, which say why, are never cut.
func (w *stderrTail) String() string { return safetext.SummaryOfEnd(string(w.text), 250) }
