package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
	"agentwall/proc/terminal"
)

// waitingAgent is the command line of a window in which a stand-in waits.
func waitingAgent(name string) []string {
	script := "echo screen of %s; STANDIN_NAME=%[1]s STANDIN_STATUS=waiting exec claude --session-id %s"
	return []string{"sh", "-c", fmt.Sprintf(script, name, proctest.UUID())}
}

// inTerminal waits until a session is listed in a kind of terminal.
func (h home) inTerminal(name string, kind terminal.Kind) (row model.Session) {
	h.t.Helper()
	proctest.Eventually(h.t, name+" is listed in "+string(kind), func() bool {
		return slices.ContainsFunc(decode[model.Snapshot](h.run("ls", "--json")).Sessions, func(s model.Session) bool {
			row = s
			return s.Name == name && s.Terminal != nil && s.Terminal.Kind == kind
		})
	})
	return row
}

// screen runs GNU screen with its sockets in the home, and no config.
func (h home) screen(args ...string) string {
	h.t.Helper()
	argv := []string{"env", "SCREENDIR=" + h.Path("screens"), "SYSSCREENRC=/dev/null", proctest.Need(h.t, "screen"), "-c", "/dev/null"}
	return h.finish(h.Command(append(argv, args...)...)).exits(0).stdout
}

// screenSession has a shell in window 0, and ant and bee waiting in windows 1 and 2.
func (h home) screenSession() home {
	t := h.t
	t.Helper()
	proctest.Must(t, os.Mkdir(h.Path("screens"), 0o700))
	h.screen("-dmS", "work", "sh", "-c", "echo desk; echo $$ >~/desk; exec sh")
	h.AwaitPID("desk")
	for _, name := range []string{"ant", "bee"} {
		script := h.Write(name+".sh", waitingAgent(name)[2])
		h.screen("-S", "work", "-X", "screen", "sh", script)
		if row := h.inTerminal(name, terminal.Screen); row.Pane != nil || row.PaneUnknown {
			t.Errorf("%s has a tmux pane: %+v", name, row)
		}
	}
	return h
}

func (h home) screenClient() proctest.Terminal {
	h.t.Helper()
	term := h.Terminal("client", "env -u TMUX SCREENDIR=$HOME/screens screen -c /dev/null -p 0 -x work", 100, 30)
	term.See("^desk")
	return term
}

func TestTheWallShowsAndAttachesToGNUScreen(t *testing.T) {
	h := newHome(t).screenSession()
	term := h.dashboard("")
	term.See(`│ screen of ant`)
	term.See(`GNU screen window 1`)
	term.Press("w")
	term.See(`(?s)screen of ant.*screen of bee`)
	term.Press("Right", "Enter")
	term.See(`\A\s*screen of bee`)
	term.Press("C-a", "d")
	term.See(`┏━ ◆ bee`)
	term.Press("q")
	term.See("^exit 0")
}

func TestGNUScreenOnAnotherHostIsShownAndAttached(t *testing.T) {
	h := newHome(t)
	h.remotes("a")[0].screenSession()
	term := h.Terminal("wall", "PATH=$HOME/bin:$PATH agentwall --home "+h.Dir+" --host a", 100, 30)
	term.See(`│ screen of ant`)
	term.Press("Enter")
	term.See(`\A\s*screen of ant`)
	term.Press("C-a", "d")
	term.See(`\? help`)
}

func TestNextGoesRoundInsideGNUScreen(t *testing.T) {
	h := newHome(t).screenSession()
	term := h.screenClient()
	for _, name := range []string{"ant", "bee", "ant"} {
		cmd := h.command("next")
		sockets, _ := filepath.Glob(h.Path("screens", "*.work"))
		cmd.Env = h.Env("STY=" + filepath.Base(sockets[0]))
		h.finish(cmd).exits(0)
		term.See(`\A\s*screen of ` + name)
	}
}

func TestAPreviewLeavesNoTraceInGNUScreen(t *testing.T) {
	h := newHome(t).screenSession()
	h.screenClient()
	window, err := h.inTerminal("bee", terminal.Screen).OpenWindow()
	proctest.Must(t, err)
	t.Setenv("TMPDIR", filepath.Dir(h.Write("a folder/keep", "")))
	h.screen("-S", "work", "-X", "echo", "the last message")
	if lines, err := window.Capture(); err != nil || !slices.Equal(lines, []string{"screen of bee"}) {
		t.Errorf("%q, %v", lines, err)
	}
	if files, _ := os.ReadDir(h.Path("a folder")); len(files) != 1 {
		t.Errorf("it left %v", files)
	}
	if message := h.screen("-S", "work", "-Q", "lastmsg"); !strings.Contains(message, "the last message") {
		t.Errorf("it showed %q", message)
	}
}

func TestRenumberedWindowsOfGNUScreenAreRefused(t *testing.T) {
	h := newHome(t).screenSession()
	// Now bee has the number that ant was given.
	h.screen("-S", "work", "-p", "1", "-X", "number", "7")
	h.screen("-S", "work", "-p", "2", "-X", "number", "1")
	h.run("next").exits(1).complains(`cannot jump to ant: it started in GNU screen window 1 .* renumbered`)
}

// display starts an X server of the home's own, and returns the variable that names it.
func (h home) display() string {
	h.t.Helper()
	proctest.NeedLinux(h.t)
	// Its pid is a display number that no real desktop has.
	h.Start("sh", "-c", `exec "$0" :$$ -displayfd 1 -nolisten tcp -nolisten unix -noreset >~/display`, proctest.Need(h.t, "Xvfb"))
	proctest.Eventually(h.t, "the X server is up", func() bool { return strings.HasSuffix(h.Read("display"), "\n") })
	return "DISPLAY=:" + strings.TrimSpace(h.Read("display"))
}

// kitty starts a kitty that listens at an address, with ant and bee waiting in a tab each, and a third tab in front.
func (h home) kitty(address string) {
	h.t.Helper()
	var tabs string
	for _, name := range []string{"ant", "bee"} {
		tabs += "new_tab " + name + "\nlaunch sh " + h.Write(name+".sh", waitingAgent(name)[2]) + "\n"
	}
	h.Start("env", h.display(), proctest.Need(h.t, "kitty"), "--config", "NONE", "-o", "allow_remote_control=socket-only",
		"--listen-on", address, "--session", h.Write("tabs", tabs+"new_tab desk\nlaunch sh\nfocus\n"))
	h.inTerminal("ant", terminal.Kitty)
	h.inTerminal("bee", terminal.Kitty)
}

// kittyShows waits until kitty's own client reads a text in the window that is in front.
func (h home) kittyShows(address, text string) {
	h.t.Helper()
	proctest.Eventually(h.t, "kitty shows "+text, func() bool {
		return strings.Contains(h.finish(h.Command("kitty", "@", "--to", address, "get-text")).stdout, text)
	})
}

func TestTheWallShowsAndFocusesKitty(t *testing.T) {
	for _, kind := range []string{"unix:", "unix:@"} {
		h := newHome(t)
		address := kind + h.Path("kitty")
		h.kitty(address)
		term := h.dashboard("")
		term.See(`kitty window \d`)
		term.Press("w")
		term.See(`screen of ant`)
		term.See(`screen of bee`)
		for _, keys := range [][]string{{"Enter"}, {"Right", "Enter"}} {
			term.Press(keys...)
			_, selected, _ := strings.Cut(term.See(strings.Repeat(`╮`, len(keys)-1)+`┏━ ◆ `), "┏━ ◆ ")
			h.kittyShows(address, "screen of "+selected[:3])
		}
	}
}

// A key of kitty runs next with no terminal, so that it cannot attach to tmux.
func TestNextGoesRoundKittyPastWhatItCannotReach(t *testing.T) {
	h := newHome(t)
	h.server("one")
	h.inPane("one", "cat", "waiting")
	address := "unix:" + h.Path("kitty")
	h.kitty(address)
	var visited []string
	for range 3 {
		h.run("next").exits(0)
		visited = append(visited, strings.TrimSpace(h.finish(h.Command("kitty", "@", "--to", address, "get-text")).stdout))
	}
	if visited[0] == visited[1] || visited[0] != visited[2] || strings.Count(strings.Join(visited, " "), "screen of") != 3 {
		t.Errorf("it went to %q", visited)
	}
}

func TestAnotherTerminalIsNamedWithItsTTY(t *testing.T) {
	proctest.NeedLinux(t)
	h := newHome(t)
	// script(1) makes a tty of its own, and hands on the variables of the tmux around it, and those of a kitty and a screen.
	h.Terminal("outer", "KITTY_LISTEN_ON=unix:$HOME/kitty KITTY_WINDOW_ID=1 STY=1.work WINDOW=1 "+
		proctest.Need(t, "script")+" -qc 'sh "+h.Write("ant.sh", waitingAgent("ant")[2])+"' /dev/null", 80, 24)
	row := h.inTerminal("ant", terminal.Other)
	if device, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", row.Claims[0].PID)); device != "/dev/"+row.Terminal.TTY || row.HasWindow() {
		t.Errorf("it runs on %s, and has %+v and %+v", device, row.Terminal, row.Pane)
	}
	where := `it is in script \(` + row.Terminal.TTY + `\)`
	h.run("next").exits(0).prints("^ant needs you, but " + where)
	term := h.dashboard("")
	term.See(`>◆ ant`)
	term.Press("Enter")
	term.See("cannot jump to ant: " + where)
}
