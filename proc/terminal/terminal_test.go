package terminal

import (
	"slices"
	"strings"
	"testing"

	"agentwall/proc"
)

// under is an agent in a shell whose tty a program made. The shell has inherited the variables of a kitty and of a screen.
func under(exe, kittyAddress string) []Process {
	env := map[string]string{"KITTY_WINDOW_ID": "4", "KITTY_LISTEN_ON": kittyAddress, "WINDOW": "2"}
	process := func(pid int, tty uint64, exe string) Process {
		return Process{&proc.Process{Identity: proc.Identity{PID: pid, Start: 1}, TTY: tty, Session: 20}, &proc.Program{Exe: exe, Env: env}}
	}
	return []Process{process(30, 136<<8|3, "/bin/claude"), process(20, 136<<8|3, "/bin/sh"), process(10, 0, exe)}
}

func TestTheMakerOfTheTTYOutranksInheritedVariables(t *testing.T) {
	for exe, want := range map[string]string{
		"/usr/bin/kitty":                   "kitty window 4",
		"/usr/bin/screen-4.9.1":            "GNU screen window 2",
		"/usr/bin/tmux":                    "tmux",
		"/usr/bin/wezterm-gui":             "WezTerm",
		"/usr/sbin/sshd":                   "ssh",
		"/home/a/.vscode-server/cli/node":  "VS Code",
		"/usr/libexec/gnome-terminal-serv": "gnome-terminal-serv",
	} {
		got := Identify(under(exe, "unix:/run/kitty"))
		if name, _, _ := strings.Cut(got.String(), " ("); name != want || got.CanOpen() != strings.Contains(want, "window") {
			t.Errorf("%s is %s, and can be opened: %v", exe, got, got.CanOpen())
		}
	}
}

func TestAnAdoptedProcessHasOnlyItsTTY(t *testing.T) {
	if got := Identify(slices.Delete(under("/usr/bin/kitty", "unix:/run/kitty"), 1, 2)); got.Kind != Other || got.String() != got.TTY {
		t.Errorf("%+v", got)
	}
}

func TestAKittyWithoutAUnixSocketIsOnlyNamed(t *testing.T) {
	for _, address := range []string{"", "tcp:localhost:1", "unix:relative", "fd:3", "unix:/a\x1b[2J"} {
		if _, err := Identify(under("/usr/bin/kitty", address)).Open(); err == nil || !strings.Contains(err.Error(), "listen_on") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestAHardcopyIsJoinedOnlyWhereItWrapped(t *testing.T) {
	image := "abcde\nfg\n\x00\x00\x00\x00\x00\nLLLLL\n\xcf ok\n\n"
	if got := shown(textOfHardcopy([]byte(image), 5)); !slices.Equal(got, []string{"abcdefg", "", "─────", "  ok"}) {
		t.Errorf("%q", got)
	}
}
