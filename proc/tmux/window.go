package tmux

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"agentwall/proc"
	"agentwall/proc/safetext"
	"agentwall/proc/starter"
)

// homeSession takes new windows when we do not run inside tmux.
const homeSession = "agentwall"

// Window is a pane in which we have started a command: a new window's, or one whose shell we typed into.
type Window struct {
	server Server
	pane   string
	label  string
	// opened says that we made the window, and may close it.
	opened bool
}

// thenShell runs its arguments, and then becomes the user's shell. Ctrl-C and Ctrl-\ are for the command alone.
const thenShell = `trap : INT QUIT; "$@"; exec "${SHELL:-sh}"`

// Open runs an argv in a new window, without switching to it. The window keeps a shell afterwards.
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
	script := thenShell
	// Before 3.2, tmux reads the #s before a [ in another way, and would miss the folder.
	if strings.Contains(dir, "#[") {
		script = "cd -- " + shellescape.Quote(dir) + " || exit; " + script
	}
	out, err := s.run(slices.Concat(create, []string{
		"-d", "-P", "-F", "#{pane_id}\t#{session_name}:#{window_index}", "-n", Literal(safetext.Clean(name)), "-c", literalPath(dir),
		"--", "sh", "-c", script, "sh",
	}, argv))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoWindow, err)
	}
	pane, label, _ := strings.Cut(strings.TrimSpace(out), "\t")
	if !validID(pane) {
		return nil, fmt.Errorf("tmux named no pane: %q", out)
	}
	return &Window{server: s, pane: pane, label: safetext.Clean(label), opened: true}, nil
}

// Type runs an argv through the shell of a pane. The caller has checked that the shell is at its prompt.
func (s Server) Type(pane Pane, argv []string) (*Window, error) {
	// The leading space keeps the line out of most shells' history.
	line := " " + shellescape.QuoteCommand(argv)
	if !validID(pane.ID) || safetext.Clean(line) != line {
		return nil, errors.New("the command cannot be typed into that pane")
	}
	// Ctrl-C drops a half-typed line without running it. It goes as a byte, since a killed agent
	// leaves the pane in a keyboard mode that would spell the key in another way.
	if _, err := s.run([]string{"send-keys", "-t", pane.ID, "-H", "03"}); err != nil {
		return nil, err
	}
	// A shell discards what is typed while it handles that interrupt, and gives no sign that it has.
	time.Sleep(250 * time.Millisecond)
	_, err := s.run([]string{"send-keys", "-t", pane.ID, "-l", "--", line}, []string{"send-keys", "-t", pane.ID, "-H", "0a"})
	return &Window{server: s, pane: pane.ID, label: pane.Label}, err
}

// TakesKeys reports that keys sent to a pane would reach its program and no other: it is not in
// copy mode, its input is on, and it is not synchronised with other panes.
func (s Server) TakesKeys(pane string) bool {
	if !validID(pane) {
		return false
	}
	out, _ := s.run([]string{"display-message", "-p", "-t", pane, "#{pane_id} #{pane_in_mode}#{pane_input_off}#{pane_synchronized}"})
	return strings.TrimSpace(out) == pane+" 000"
}

// Environment is what the server gives to a new window. It is empty if the server is not running.
func (s Server) Environment() []string {
	out, _ := s.run([]string{"show-environment", "-g"})
	return strings.Split(out, "\n")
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

// Where names the place for a person.
func (w *Window) Where() string {
	if w.opened {
		return "tmux window " + w.label
	}
	return "its old pane " + w.label
}

// WayThere is for a person who is not in tmux.
func (w *Window) WayThere() string {
	if _, inside := Current(); inside {
		return ""
	}
	if w.server.Socket == "" {
		return "`tmux attach -t " + homeSession + "` takes you there"
	}
	return "`" + shellescape.QuoteCommand([]string{"tmux", "-S", w.server.Socket, "attach", "-t", w.pane}) + "` takes you there"
}

// Ended reports that the pane has been closed. tmux cannot tell how a command under a shell ended.
func (w *Window) Ended() (exit *proc.Exit, ended bool) {
	out, err := w.server.run([]string{"display-message", "-p", "-t", w.pane, "#{pane_id}"})
	return nil, !errors.Is(err, errSlow) && strings.TrimSpace(out) != w.pane
}

// LastWords is the end of what the command has printed, less the line of the shell's new prompt.
func (w *Window) LastWords() string {
	out, _ := w.server.run([]string{"display-message", "-p", "-t", w.pane, "#{cursor_y}"})
	cursor, _ := strconv.Atoi(strings.TrimSpace(out))
	lines, _ := w.server.capture(w.pane, "-J", "-S", "-50", "-E", strconv.Itoa(cursor-1))
	// What came before our own command in an old pane is no part of it.
	for i, line := range slices.Backward(lines) {
		if strings.Contains(line, " "+starter.Command+" ") {
			lines = lines[i+1:]
			break
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	return safetext.Summary(strings.Join(lines[max(0, len(lines)-3):], " "))
}

// Release has nothing to do: the pane is the user's from the start.
func (*Window) Release() {}

// Close removes a window that we opened, after its command has failed. An old pane stays.
func (w *Window) Close() {
	if w.opened {
		_, _ = w.server.run([]string{"kill-pane", "-t", w.pane})
	}
}
