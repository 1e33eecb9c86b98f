package tmux_test

import (
	"os"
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

func TestDeadPaneTellsItsCauseAndIsNotListed(t *testing.T) {
	h, s := private(t)
	w, err := s.Open("a", h.Dir, []string{"sh", "-c", "echo no login TOKEN=hunter2; until [ -e go ]; do sleep .02; done; exit 3"})
	if err != nil {
		t.Fatal(err)
	}
	// A busy tmux can drop what a command prints in the instant that it exits.
	proctest.Eventually(t, "it has printed", func() bool { return w.LastWords() != "" })
	h.Write("go", "")
	proctest.Eventually(t, "the cause is told", func() bool {
		cause, ended := w.Ended()
		return ended && strings.HasSuffix(cause, ": no login TOKEN=***")
	})
	if panes, err := s.Panes(); err != nil || len(panes) != 1 {
		t.Error(panes, err)
	}
	w.Close()
	if cause, ended := w.Ended(); !ended || cause != "its window was closed" {
		t.Error(cause, ended)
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
