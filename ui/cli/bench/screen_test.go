//go:build bench && linux

package bench

import (
	"bytes"
	"os"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"agentwall/proc/proctest"
)

// screen is a program on a terminal of 160x45 whose output is read as it comes.
type screen struct {
	*proctest.Child
	load     *load
	terminal *os.File
	began    time.Time

	mu     sync.Mutex
	output []byte
	// wanted is the pattern that is being waited for, and seen gets the time that it came.
	wanted *regexp.Regexp
	seen   chan time.Time
}

// open starts a program, and waits for a text that shows its first data.
func (l *load) open(first string, argv ...string) (*screen, time.Duration) {
	terminal, device, err := pty.Open()
	if err != nil || pty.Setsize(terminal, &pty.Winsize{Rows: 45, Cols: 160}) != nil {
		l.t.Fatal(err)
	}
	defer device.Close()
	cmd := l.Command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = device, device, device, true
	s := &screen{load: l, terminal: terminal, seen: make(chan time.Time, 1)}
	go s.read()
	return s, s.after(first, func() { s.Child = l.Launch(cmd) })
}

func (s *screen) read() {
	for chunk := make([]byte, 64<<10); ; {
		n, err := s.terminal.Read(chunk)
		if err != nil {
			return
		}
		now := time.Now()
		s.mu.Lock()
		if s.wanted != nil {
			s.output = append(s.output, chunk[:n]...)
			if s.wanted.Match(s.output) || s.wanted.MatchString(ansi.Strip(string(s.output))) {
				s.wanted = nil
				s.seen <- now
			}
		}
		s.mu.Unlock()
	}
}

// after is the time from the start of a change until a pattern is drawn.
func (s *screen) after(pattern string, change func()) time.Duration {
	s.mu.Lock()
	s.output, s.wanted = nil, regexp.MustCompile(pattern)
	s.mu.Unlock()
	s.began = time.Now()
	change()
	select {
	case at := <-s.seen:
		return at.Sub(s.began)
	case <-time.After(time.Minute):
		s.load.t.Fatalf("%q was never drawn", pattern)
		return 0
	}
}

func (s *screen) close() {
	s.Signal(syscall.SIGTERM)
	s.Wait()
	_ = s.terminal.Close()
}

// goroutines ends a Go program, and counts them in the dump that it leaves.
func (s *screen) goroutines() int {
	s.after("rflags", func() { s.Signal(syscall.SIGABRT) })
	s.mu.Lock()
	defer s.mu.Unlock()
	// Those of the runtime itself come and go with the collector.
	return bytes.Count(s.output, []byte("\ncreated by ")) - bytes.Count(s.output, []byte("\ncreated by runtime"))
}
