// Package terminal tells which terminal a process runs in, and reads and shows the windows of tmux, kitty and GNU screen.
// Variables are inherited from one terminal to the next, so the answer comes from the process that made the tty.
package terminal

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentwall/proc"
	"agentwall/proc/safetext"
)

// Kind is a sort of terminal.
type Kind string

// The kinds. Only the windows of the first three can be read and shown.
const (
	Tmux          Kind = "tmux"
	Kitty         Kind = "kitty"
	Screen        Kind = "screen"
	Zellij        Kind = "zellij"
	WezTerm       Kind = "wezterm"
	ITerm         Kind = "iterm2"
	AppleTerminal Kind = "apple-terminal"
	Ghostty       Kind = "ghostty"
	VSCode        Kind = "vscode"
	SSH           Kind = "ssh"
	// Other is a console, or the tty of any other program.
	Other Kind = "tty"
)

// known has each kind's name, and the names of its programs in lower case. A version or a role may follow those after a dash.
var known = []struct {
	kind     Kind
	name     string
	programs []string
}{
	{Tmux, "tmux", []string{"tmux", "tmux: server"}},
	{Kitty, "kitty", []string{"kitty", ".kitty"}},
	{Screen, "GNU screen", []string{"screen"}},
	{Zellij, "zellij", []string{"zellij"}},
	{WezTerm, "WezTerm", []string{"wezterm"}},
	{ITerm, "iTerm2", []string{"iterm2", "itermserver"}},
	{AppleTerminal, "Terminal", []string{"terminal"}},
	{Ghostty, "Ghostty", []string{"ghostty", ".ghostty"}},
	{VSCode, "VS Code", []string{"code", "code helper", "codium"}},
	{SSH, "ssh", []string{"sshd", "dropbear"}},
}

// Variables are what Identify reads of an environment.
var Variables = []string{"KITTY_LISTEN_ON", "KITTY_WINDOW_ID", "SCREENDIR", "WINDOW"}

// Terminal is the innermost terminal of a process.
type Terminal struct {
	Kind Kind `json:"kind"`
	// Name is what a person calls the terminal. A console has none.
	Name string `json:"name,omitempty"`
	// TTY is the device, such as pts/3.
	TTY string `json:"tty"`

	// The rest is set for kitty and GNU screen. Window is the number that the window had when it opened.
	Window string `json:"window,omitempty"`
	// Leader is the window's first process.
	Leader proc.Identity `json:"leader,omitzero"`
	// Server is the process of the screen session.
	Server proc.Identity `json:"server,omitzero"`
	// Socket is kitty's Unix socket, or the folder of screen's sockets if that is not the usual one.
	Socket string `json:"socket,omitempty"`
}

// Process is a process with what it runs.
type Process struct {
	*proc.Process
	Program *proc.Program
}

// Identify finds the terminal of a process, given the process and then its ancestors. It is nil if the process has no tty.
func Identify(line []Process) *Terminal {
	if len(line) == 0 || line[0].TTY == 0 {
		return nil
	}
	t := &Terminal{Kind: Other, TTY: ttyName(line[0].TTY)}
	outside := slices.IndexFunc(line, func(p Process) bool { return p.TTY != line[0].TTY })
	if outside < 0 {
		return t
	}
	maker, leader := line[outside], line[outside-1]
	// A process that does not lead its kernel session was adopted, and its parent says nothing of the tty.
	if maker.PID == 1 || leader.Session != 0 && leader.Session != leader.PID {
		return t
	}
	t.Kind, t.Name = kindOf(maker)
	env := firstEnvironment(line[:outside])
	switch t.Kind {
	case Kitty:
		t.Leader, t.Window, t.Socket = leader.Identity, number(env["KITTY_WINDOW_ID"]), kittySocket(env["KITTY_LISTEN_ON"])
	case Screen:
		t.Leader, t.Server, t.Window, t.Socket = leader.Identity, maker.Identity, number(env["WINDOW"]), absolute(env["SCREENDIR"])
	default:
	}
	return t
}

// kindOf goes by the executable, or by the kernel's short name where that is hidden, as sshd's is.
func kindOf(maker Process) (Kind, string) {
	program := cmp.Or(maker.Program.Base(), maker.Comm)
	// Over ssh, VS Code's terminals belong to a plain node.
	if strings.Contains(maker.Program.Exe, "/.vscode-server/") {
		program = "code"
	}
	stem, _, _ := strings.Cut(strings.ToLower(program), "-")
	for _, k := range known {
		if slices.Contains(k.programs, stem) {
			return k.kind, k.name
		}
	}
	return Other, safetext.Summary(program)
}

// firstEnvironment is the one nearest to what the terminal set. On macOS the leader is login, whose own cannot be read.
func firstEnvironment(onTTY []Process) map[string]string {
	for _, p := range slices.Backward(onTTY) {
		if len(p.Program.Env) > 0 {
			return p.Program.Env
		}
	}
	return nil
}

// number is the text if that is a number, and otherwise "".
func number(text string) string {
	if _, err := strconv.ParseUint(text, 10, 32); err != nil {
		return ""
	}
	return text
}

// absolute is the path if that is absolute and safe to show, and otherwise "".
func absolute(path string) string {
	if !filepath.IsAbs(path) || safetext.Clean(path) != path {
		return ""
	}
	return path
}

// String names the terminal and the tty, as in "kitty window 2 (pts/3)".
func (t Terminal) String() string {
	switch {
	case t.Name == "":
		return t.TTY
	case t.Window == "":
		return t.Name + " (" + t.TTY + ")"
	}
	return t.Name + " window " + t.Window + " (" + t.TTY + ")"
}
