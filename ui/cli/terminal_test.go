package cli_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc/proctest"
)

// dashboard opens the dashboard in a terminal of its own, with some words for env(1).
func (h home) dashboard(env string) proctest.Terminal {
	h.t.Helper()
	term := h.Terminal("wall", "env "+env+" agentwall --home "+h.Dir+`; echo "exit $?"`, 100, 30)
	term.See(`\? help`)
	return term
}

// answer waits for a dialog and presses a key. A dialog ignores keys for its first 20 ms, and shows no sign of that.
func answer(term proctest.Terminal, dialog, key string) {
	term.See(dialog)
	time.Sleep(30 * time.Millisecond)
	term.Press(key)
	term.Lose(dialog)
}

func confirm(term proctest.Terminal) { answer(term, "y confirm", "y") }

func TestDashboardResumesAKilledSessionAndStopsIt(t *testing.T) {
	h := newHome(t)
	h.Write("billing/README", "")
	s := h.Claude(proctest.Claude{Name: "billing", Dir: h.Path("billing")})
	term := h.dashboard("")
	term.See(`billing +\S+ +claude +live`)
	s.Kill()
	term.See(`billing +\S+ +claude +stale +down`)
	term.Press("R")
	confirm(term)
	term.See(`✓`)
	term.See(`claude +live`)
	if launches, _ := os.ReadFile(h.Path("launches")); !strings.HasSuffix(string(launches), h.Path("billing")+"||--resume "+s.ID+"\n") {
		t.Errorf("the launches are:\n%s", launches)
	}
	if windows := h.Tmux("list-windows", "-a", "-F", "#{pane_current_path}"); windows != h.Path("proj")+"\n"+h.Path("billing")+"\n" {
		t.Errorf("the windows are in:\n%s", windows)
	}
	term.See("enter jump")
	term.Press("Enter")
	proctest.Eventually(t, "the agent's window is shown", func() bool {
		return h.Tmux("display-message", "-p", "-t", "=wall:", "#{window_index}") == "1\n"
	})
	h.Tmux("select-window", "-t", "=wall:0")
	term.Press("x")
	confirm(term)
	term.See(`✓ stopped`)
	term.Lose(`claude +live`)
	if o := h.run("check", s.ID); o.code == 0 {
		t.Errorf("the session is still live:\n%s", o.stdout)
	}
}

func TestDashboardResumesInItsOwnTerminalOutsideTmux(t *testing.T) {
	h := newHome(t)
	id, _ := h.dead("billing", 1)
	term := h.dashboard("-u TMUX -u TMUX_PANE")
	term.Press("R")
	term.See("in this terminal")
	confirm(term)
	term.Lose(`\? help`)
	proctest.Eventually(t, "the resume is on record", func() bool {
		return slices.ContainsFunc(history.Open(h.Path(".local/state/agentwall")).Recent(), func(e model.Event) bool { return e.Action == model.Resume })
	})
	h.run("check", id).exits(0)
	if windows := h.Tmux("list-windows", "-a", "-F", "w"); windows != "w\n" {
		t.Errorf("a window was opened: %q", windows)
	}
	// Ctrl-C is the agent's, and the dashboard comes back when that has gone.
	term.Press("C-c")
	term.See(`\? help`)
	term.Press("q")
	term.See("exit 0$")
}

func TestDashboardRestoresTheTerminal(t *testing.T) {
	h := newHome(t)
	term := h.Terminal("wall", `stty -g > ~/before; echo ready$?`, 100, 30)
	term.See("ready0")
	for _, key := range []string{"q", "C-c", "TERM", "HUP", "QUIT"} {
		term.Say(`clear; sh -c 'echo $$ > ~/pid; exec agentwall --home ~'; echo "exit $? $(stty -g | cmp - ~/before && echo same)"`)
		term.See("No agents or locks found")
		if signal := unix.SignalNum("SIG" + key); signal != 0 {
			h.AwaitPID("pid").Signal(signal)
		} else {
			term.Press(key)
		}
		term.See("^exit 0 same")
		if modes := h.Tmux("display-message", "-p", "-t", "=wall:", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}"); modes != "0 1 0\n" {
			t.Errorf("after %q the alternate screen, cursor and mouse are %s", key, modes)
		}
	}
}

func TestAKilledAgentLeavesTheTerminalAsItWas(t *testing.T) {
	for _, command := range []string{"", "resume --down --yes"} {
		h := newHome(t)
		h.dead("billing", 1)
		agent := h.Write("bin/claude", "#!/bin/sh\nstty raw -echo\nprintf '\\033[?1049h\\033[?1003h\\033[?25l'\nkill -9 $$\n")
		if err := os.Chmod(agent, 0o700); err != nil {
			t.Fatal(err)
		}
		term := h.Terminal("wall", `stty -g > ~/before; env -u TMUX -u TMUX_PANE PATH="$HOME/bin:$PATH" agentwall --home ~ `+command+
			`; echo "settings $(stty -g | cmp - ~/before && echo same)"`, 100, 30)
		if command == "" {
			term.See("R resume")
			term.Press("R")
			confirm(term)
			answer(term, "any key close", "Space")
			term.Press("q")
		}
		term.See("^settings same")
		if modes := h.Tmux("display-message", "-p", "-t", "=wall:", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}"); modes != "0 1 0\n" {
			t.Errorf("after %q the alternate screen, cursor and mouse are %s", command, modes)
		}
	}
}

func TestDashboardHonoursNoColor(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])[;m]`)
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "NO_COLOR=please": false} {
		h := newHome(t)
		h.dead("billing", 1)
		h.dashboard(env).See(`>✕ billing +\S+ +claude +stale +down`)
		if screen := h.Tmux("capture-pane", "-e", "-p", "-t", "=wall:"); colour.MatchString(screen) != want {
			t.Errorf("with %s, want colour to be %v: %q", env, want, screen)
		}
	}
}

func TestCommandAsksAtATerminal(t *testing.T) {
	h := newHome(t)
	stale := h.stalePIDFile()
	term := h.Terminal("shell", "", 100, 30)
	for _, step := range []struct{ answer, code string }{{"", "3"}, {"y", "0"}} {
		term.Say(`clear; agentwall --home ~ reap ` + stale + `; echo "exit $?"`)
		term.See(`Go ahead\? \[y/N\] *\n\s*\z`)
		term.Lose("^exit")
		term.Say(step.answer)
		term.See("^exit " + step.code)
		if proctest.Exists(stale) != (step.answer == "") {
			t.Errorf("after %q the file exists: %v", step.answer, proctest.Exists(stale))
		}
	}
}

func TestAFailedResumeCanBeTriedAgain(t *testing.T) {
	h := newHome(t)
	h.dead("billing", 1)
	obstacle := h.Write("fail-to-start", "not logged in")
	term := h.dashboard("")
	term.Press("R")
	confirm(term)
	term.See("not logged in")
	answer(term, "any key close", "Space")
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	term.See(`billing +\S+ +claude +stale +down`)
	term.Press("R")
	confirm(term)
	term.See(`claude +live`)
}

func TestDashboardTakesKeysAgainAfterAStopFromOutside(t *testing.T) {
	h := newHome(t)
	term := h.Terminal("wall", "PS1='shell> ' "+proctest.Need(t, "bash")+" --norc", 100, 30)
	term.See("^shell>")
	term.Say(`sh -c 'echo $$ > ~/pid; exec agentwall --home ~'`)
	term.See("No agents or locks found")
	h.AwaitPID("pid").Signal(syscall.SIGSTOP)
	term.See("Stopped")
	term.Say("clear; fg")
	term.Lose("Stopped")
	term.See("No agents or locks found")
	term.Press("?")
	term.See("move down")
}

func TestALocaleWithoutUTF8GetsASCII(t *testing.T) {
	h := newHome(t)
	h.dead("請求", 1)
	if screen := h.dashboard("LC_ALL=C").See(`>x \?{4} +\S+ +claude +stale +down`); strings.ContainsFunc(screen, func(r rune) bool { return r > '~' }) {
		t.Error(screen)
	}
	h.Terminal("dumb", "TERM=dumb agentwall --home ~", 100, 30).See("^SESSION .* TARGET")
}

func TestEachOwnerOfADuplicateHasItsPane(t *testing.T) {
	h, id := newHome(t), proctest.UUID()
	h.Terminal("one", "STANDIN_STATUS=busy claude --session-id "+id, 80, 24)
	h.Terminal("two", "claude --session-id "+id, 80, 24)
	proctest.Eventually(t, "check tells them apart", func() bool {
		out := h.run("check", id).stdout
		return strings.Contains(out, "working, in pane one:0.0") && strings.Contains(out, "idle, in pane two:0.0")
	})
}

func TestDashboardFollowsAResizeAlsoWhileSuspended(t *testing.T) {
	h := newHome(t)
	term := h.Terminal("wall", "PS1='shell> ' "+proctest.Need(t, "bash")+" --norc", 100, 30)
	term.See("^shell>")
	term.Say("agentwall --home ~")
	footerOn := func(line string) { term.See(`\A(.*\n){` + line + `}.*\? help`) }
	footerOn("29")
	h.Tmux("resize-window", "-t", "=wall:", "-x", "80", "-y", "35")
	footerOn("34")
	term.Press("C-z")
	term.See("Stopped")
	if modes := h.Tmux("display-message", "-p", "-t", "=wall:", "#{alternate_on} #{cursor_flag} #{wrap_flag}"); modes != "0 1 1\n" {
		t.Errorf("the alternate screen, cursor and wrapping are %s", modes)
	}
	h.Tmux("resize-window", "-t", "=wall:", "-x", "90", "-y", "20")
	term.Say("fg")
	footerOn("19")
	term.Press("?")
	term.See("move down")
}
