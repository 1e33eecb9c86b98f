// Package tmux finds, shows and opens tmux panes. It addresses panes by id
// alone, since tmux matches names by prefix, and it changes no option of the
// user's. Whatever it passes to tmux stays text.
package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"al.essio.dev/pkg/shellescape"

	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

const patience = 3 * time.Second

var errSlow = errors.New("the server did not answer")

// Server is a tmux server. With no socket it is the user's default one.
type Server struct {
	Socket string
	// Env is the environment of the tmux command, and so of a server that it starts. Nil is ours.
	Env []string
	// noConfig keeps a server that is started from reading any config.
	noConfig bool
}

// SocketOf takes the socket from the value of $TMUX: socket,pid,session.
func SocketOf(variable string) string {
	for range 2 {
		comma := strings.LastIndexByte(variable, ',')
		if comma < 0 {
			return ""
		}
		variable = variable[:comma]
	}
	return variable
}

// Current is the server that we run in, if any.
func Current() (Server, bool) {
	socket := SocketOf(os.Getenv("TMUX"))
	return Server{Socket: socket}, socket != ""
}

// Ours reports a socket that belongs to the calling user. A tmux server can
// make its client run commands, so no other is ever spoken to.
func Ours(socket string) bool {
	var st syscall.Stat_t
	return syscall.Stat(socket, &st) == nil && st.Mode&syscall.S_IFMT == syscall.S_IFSOCK && int(st.Uid) == os.Getuid()
}

// Argv is the command line for one or more tmux commands.
func (s Server) Argv(commands ...[]string) []string {
	argv := []string{"tmux", "-u"}
	if s.noConfig {
		argv = append(argv, "-f", os.DevNull)
	}
	if s.Socket != "" {
		argv = append(argv, "-S", s.Socket)
	}
	for i, command := range commands {
		if i > 0 {
			argv = append(argv, ";")
		}
		for _, arg := range command {
			// Even in an argv, tmux ends a command at a trailing semicolon.
			if rest, ok := strings.CutSuffix(arg, ";"); ok {
				arg = rest + `\;`
			}
			argv = append(argv, arg)
		}
	}
	return argv
}

func (s Server) run(commands ...[]string) (string, error) { return s.runWithInput("", commands...) }

func (s Server) runWithInput(input string, commands ...[]string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	argv := s.Argv(commands...)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr, cmd.WaitDelay = s.Env, &stderr, time.Second
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if err != nil && ctx.Err() != nil {
		err = errSlow
	}
	if message := strings.TrimSpace(stderr.String()); err != nil && message != "" {
		err = errors.New(safetext.Clean(message))
	}
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w", commands[0][0], err)
	}
	return string(out), nil
}

// Literal makes text safe for an argument that tmux expands as a format.
func Literal(text string) string { return strings.ReplaceAll(text, "#", "##") }

const paneFormat = "#{pane_id}\t#{pane_pid}\t#{pane_dead}\t#{pane_tty}\t#{session_name}:#{window_index}.#{pane_index}\t#{pane_title}"

// Panes maps the first process of every living pane to that pane. A dead pane still reports its old pid.
func (s Server) Panes() (map[int]Pane, error) {
	out, err := s.run([]string{"list-panes", "-a", "-F", paneFormat})
	return s.parsePanes(out), err
}

func (s Server) parsePanes(out string) map[int]Pane {
	panes := map[int]Pane{}
	for line := range strings.Lines(out) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 6)
		if len(f) < 6 || f[2] != "0" || !validID(f[0]) {
			continue
		}
		if pid, err := proc.ParsePID(f[1]); err == nil {
			panes[pid] = Pane{Socket: s.Socket, ID: f[0], TTY: f[3], Label: safetext.Clean(f[4]), Title: safetext.Clean(f[5])}
		}
	}
	return panes
}

// validID keeps out the empty target, which tmux resolves to some other pane.
func validID(pane string) bool {
	number, ok := strings.CutPrefix(pane, "%")
	_, err := strconv.ParseUint(number, 10, 32)
	return ok && err == nil
}

var errNoPane = errors.New("no such tmux pane")

// Capture returns a pane's screen as clean lines with credentials masked, less the blank ones at the end.
// Wrapped lines are joined, since half a secret may look like none.
func (s Server) Capture(pane string) ([]string, error) { return s.capture(pane, "-J") }

func (s Server) capture(pane string, options ...string) ([]string, error) {
	if !validID(pane) {
		return nil, errNoPane
	}
	out, err := s.run(append([]string{"capture-pane", "-p", "-t", pane}, options...))
	var lines []string
	for line := range strings.Lines(strings.TrimRight(out, " \n")) {
		lines = append(lines, safetext.Clean(strings.TrimRight(line, " \n")))
	}
	return redact.Lines(lines), err
}

// Jump shows a pane in the client that we run in.
func (s Server) Jump(pane string) error {
	if !validID(pane) {
		return errNoPane
	}
	if _, err := s.run([]string{"select-window", "-t", pane}, []string{"select-pane", "-t", pane}); err != nil {
		return err
	}
	_, err := s.run([]string{"switch-client", "-t", pane})
	return err
}

// AttachArgv is the command that attaches a terminal to a pane.
func (s Server) AttachArgv(pane string) ([]string, error) {
	if !validID(pane) {
		return nil, errNoPane
	}
	return s.Argv([]string{"select-window", "-t", pane}, []string{"select-pane", "-t", pane}, []string{"attach-session", "-t", pane}), nil
}

// Shown is the pane that was last looked at, which need not be the one that we run in.
func (s Server) Shown() (string, error) {
	if s.Env == nil {
		s.Env = os.Environ()
	}
	s.Env = append(slices.Clip(s.Env), "TMUX_PANE=")
	out, err := s.run([]string{"display-message", "-p", "#{pane_id}"})
	return strings.TrimSpace(out), err
}

// HandOver makes the current client run an argv in its place, as it must to reach another server.
func (s Server) HandOver(argv []string) error {
	_, err := s.run([]string{"detach-client", "-E", "exec " + shellescape.QuoteCommand(argv)})
	return err
}

// Say shows a message in the status line of the current client.
func (s Server) Say(text string) error {
	_, err := s.run([]string{"display-message", "-d", "3000", "--", message(text)})
	if lacksOption(err) {
		_, err = s.run([]string{"display-message", "--", message(text)})
	}
	return err
}

// lacksOption reports that display-message was given an option that this tmux does not have. -d came with 3.2.
func lacksOption(err error) bool {
	return err != nil && strings.Contains(err.Error(), "usage: display-message")
}

// message is Literal for display-message, which also passes its text through strftime.
func message(text string) string { return strings.ReplaceAll(Literal(safetext.Clean(text)), "%", "%%") }

// ErrNoClient says that nobody could have seen a message.
var ErrNoClient = errors.New("no tmux client is attached")

// Tell shows a message in the status line of every attached client.
// In tmux 3.2a, display-message cannot be given a client, so there the message goes to the one that was last used.
func (s Server) Tell(text string) error {
	clients, err := s.run([]string{"list-clients", "-F", "#{client_name}"})
	if err == nil && strings.TrimSpace(clients) == "" {
		return ErrNoClient
	}
	for client := range strings.FieldsSeq(clients) {
		_, shown := s.run([]string{"display-message", "-d", "10000", "-c", client, "--", message(text)})
		if lacksOption(shown) {
			_, shown = s.run([]string{"display-message", "-c", client, "--", message(text)})
		}
		if lacksOption(shown) {
			_, shown = s.run([]string{"display-message", "-d", "10000", "--", message(text)})
			return shown
		}
		err = errors.Join(err, shown)
	}
	return err
}

// Pane is a tmux pane.
type Pane struct {
	Socket string `json:"socket"`
	ID     string `json:"id"`
	// Label is session:window.pane.
	Label string `json:"label"`
	Title string `json:"-"`
	// TTY is the pane's terminal device. It is known only on the pane's own machine.
	TTY string `json:"-"`
}

// SilentSince reports that the pane's programs have written nothing since some time, as far as its device shows.
// It is a hint for previews, and no proof: typed text that is only echoed does not count as written.
func (p Pane) SilentSince(since time.Time) bool {
	// Linux moves a terminal's time only once in this long.
	const coarseness = 8 * time.Second
	device, err := os.Stat(p.TTY)
	return err == nil && device.ModTime().Add(coarseness).Before(since)
}
