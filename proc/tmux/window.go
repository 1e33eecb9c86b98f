package tmux

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"agentwall/model"
)

// homeSession takes new windows when we do not run inside tmux.
const homeSession = "agentwall"

// Window is a window that we opened. Until Release, it stays after its command
// ends, so that the cause can be read.
type Window struct {
	server Server
	pane   string
	label  string
}

// Open runs an argv of at least two words in a new window, without switching
// to it. tmux would hand a single word to a shell.
func (s Server) Open(name, dir string, argv []string) (w *Window, err error) {
	// The window of an agent that was just stopped may be closing, and its session or server with it.
	for range 3 {
		if w, err = s.open(name, dir, argv); !errors.Is(err, errNoWindow) {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return w, err
}

var errNoWindow = errors.New("no window could be made")

func (s Server) open(name, dir string, argv []string) (*Window, error) {
	create := []string{"new-session", "-s", homeSession, "-x", "160", "-y", "45"}
	if session := s.ownSession(); session != "" {
		create = []string{"new-window", "-t", session + ":"}
	}
	// The window starts with a placeholder, so that it is set to stay before the real command can fail.
	out, err := s.run(append(create, "-d", "-P", "-F", "#{pane_id}\t#{session_name}:#{window_index}",
		"-n", Literal(model.Clean(name)), "--", "sleep", "30"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoWindow, err)
	}
	pane, label, _ := strings.Cut(strings.TrimSpace(out), "\t")
	if !validID(pane) {
		return nil, fmt.Errorf("tmux named no pane: %q", out)
	}
	w := &Window{server: s, pane: pane, label: model.Clean(label)}
	_, err = s.run(
		[]string{"set-option", "-p", "-t", pane, "remain-on-exit", "on"},
		append([]string{"respawn-pane", "-k", "-t", pane, "-c", literalPath(dir), "--"}, argv...))
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// literalPath is Literal for text that is never drawn. tmux takes any #s before a [ for a style, and leaves them as they are.
func literalPath(path string) string {
	return regexp.MustCompile(`#+\[?`).ReplaceAllStringFunc(path, func(run string) string {
		if strings.HasSuffix(run, "[") {
			return run
		}
		return Literal(run)
	})
}

// ownSession is the id of the session that we run in, else of the home session, else "".
func (s Server) ownSession() string {
	out, _ := s.run([]string{"list-panes", "-a", "-F", "#{session_id}\t#{pane_id}\t#{session_name}"})
	found := ""
	for line := range strings.Lines(out) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3)
		if len(f) < 3 {
			continue
		}
		if s.Socket != "" && f[1] == os.Getenv("TMUX_PANE") {
			return f[0]
		}
		if f[2] == homeSession || found == "" && s.Socket != "" {
			found = f[0]
		}
	}
	return found
}

// Where names the window for a person.
func (w *Window) Where() string { return "tmux window " + w.label }

// WayThere is for a person who is not in tmux.
func (w *Window) WayThere() string {
	if w.server.Socket != "" {
		return ""
	}
	return "`tmux attach -t " + homeSession + "` takes you there"
}

// Ended reports whether the window's command has ended, with its status and last words.
func (w *Window) Ended() (cause string, ended bool) {
	out, err := w.server.run([]string{"display-message", "-p", "-t", w.pane, "#{pane_id} #{pane_dead} #{pane_dead_status}"})
	f := strings.Fields(out)
	if err != nil || len(f) < 2 || f[0] != w.pane {
		return "its window was closed", true
	}
	if f[1] != "1" {
		return "", false
	}
	cause = "it ended"
	if len(f) > 2 {
		cause = "it exited with code " + f[2]
	}
	if words := w.LastWords(); words != "" {
		cause += ": " + words
	}
	return cause, true
}

// LastWords is the end of what the command has printed.
func (w *Window) LastWords() string {
	lines, _ := w.server.capture(w.pane, "-J", "-S", "-50")
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "Pane is dead")
	})
	return model.Summary(strings.Join(lines[max(0, len(lines)-3):], " "))
}

// Release makes it an ordinary window, which closes with its command.
func (w *Window) Release() {
	_, _ = w.server.run([]string{"set-option", "-p", "-u", "-t", w.pane, "remain-on-exit"})
}

// Close removes a window whose command has ended.
func (w *Window) Close() { _, _ = w.server.run([]string{"kill-pane", "-t", w.pane}) }
