package tmux_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentwall/proc/proctest"
	"agentwall/proc/tmux"
)

func private(t *testing.T) (*proctest.Home, tmux.Server) {
	t.Helper()
	h := proctest.NewHome(t)
	socket := h.Tmux("new-session", "-d", "-P", "-F", "#{socket_path}", "sleep", "600")
	return h, tmux.Server{Socket: strings.TrimSpace(socket), Env: h.Env()}
}

func TestTextStaysText(t *testing.T) {
	h, s := private(t)
	for _, text := range []string{"#(touch x);", "#{pane_id} $(touch x)", `a\;`, ";", "-t 'b' %H", "a#[b]", "a##[#S"} {
		dir := h.Path("proj", text)
		h.Write("proj/"+text+"/keep", "")
		_ = os.Remove(h.Path("said"))
		w, err := s.Open(text, dir, []string{"sh", "-c", `printf '%s|%s' "$1" "$(pwd -P)" >~/part; mv ~/part ~/said; exec sleep 600`, "sh", text})
		if err != nil {
			t.Fatal(err)
		}
		var said []byte
		proctest.Eventually(t, "the command has run", func() bool { said, err = os.ReadFile(h.Path("said")); return err == nil })
		if string(said) != text+"|"+dir {
			t.Errorf("%q arrived as %q", text, said)
		}
		// A style stays escaped in the name until it is drawn.
		if names := h.Tmux("list-windows", "-F", "#{window_name}"); !strings.Contains(text, "#[") && !strings.Contains(strings.ReplaceAll(names, `\\`, `\`), "\n"+text+"\n") {
			t.Errorf("%q is not among %q", text, names)
		}
		w.Close()
	}
	if _, err := os.Stat(h.Path("proj", "x")); err == nil {
		t.Error("tmux ran the text")
	}
}

func TestAWindowKeepsAShellAndTellsItsCommandsLastWords(t *testing.T) {
	h, s := private(t)
	w, err := s.Open("a", h.Dir, []string{"sh", "-c", "echo no login TOKEN=hunter2; exit 3"})
	proctest.Must(t, err)
	proctest.Eventually(t, "a shell has taken over", func() bool {
		return regexp.MustCompile(`(?m)^[#$]`).MatchString(h.Tmux("capture-pane", "-p", "-t", "%1"))
	})
	if _, ended := w.Ended(); ended || w.LastWords() != "no login TOKEN=***" {
		t.Error(ended, w.LastWords())
	}
	w.Close()
	if _, ended := w.Ended(); !ended {
		t.Error("a closed window has not ended")
	}
}

func TestADeadPaneIsNotListed(t *testing.T) {
	h, s := private(t)
	h.Tmux("set-option", "-g", "remain-on-exit", "on", ";", "new-window", "-d", "true")
	proctest.Eventually(t, "the pane is dead", func() bool { return strings.Contains(h.Tmux("list-panes", "-a", "-F", "#{pane_dead}"), "1") })
	if panes, err := s.Panes(); err != nil || len(panes) != 1 {
		t.Error(panes, err)
	}
}

func TestOnlyAPaneIDIsATarget(t *testing.T) {
	h, s := private(t)
	if _, err := s.Capture("%0"); err != nil || !tmux.Ours(s.Socket) || tmux.Ours(h.Dir) {
		t.Fatal(err)
	}
	for _, pane := range []string{"", "%", "0", ":", "%0;", "%+0"} {
		_, capture := s.Capture(pane)
		if _, attach := s.AttachArgv(pane); slices.Contains([]error{capture, attach, s.Jump(pane)}, nil) {
			t.Errorf("%q was taken for a pane", pane)
		}
	}
	if got := tmux.SocketOf("/a,b/default,12,0"); got != "/a,b/default" {
		t.Error(got)
	}
}

func TestAMessageReachesAnAttachedClientOrFails(t *testing.T) {
	h, s := private(t)
	if err := s.Tell("unseen"); !errors.Is(err, tmux.ErrNoClient) {
		t.Errorf("with no client: %v", err)
	}
	h.Tmux("set-option", "-g", "display-time", "60000")
	client := h.Terminal("client", "TMUX= tmux attach -t '$0'", 100, 24)
	client.See(`\[0\]`)
	proctest.Must(t, s.Tell("told #{pane_id} 5%d"))
	client.See(`told #\{pane_id\} 5%d`)
	s.Env = append(s.Env, "TMUX_PANE=%0")
	proctest.Must(t, s.Say("said"))
	client.See("said")
}
