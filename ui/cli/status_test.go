package cli_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// server starts a named tmux server with the lines of docs/tmux.md, confined to the home.
func (h home) server(name string) {
	h.t.Helper()
	page, err := os.ReadFile("../../docs/tmux.md")
	if err != nil {
		h.t.Fatal(err)
	}
	_, lines, _ := strings.Cut(string(page), "```tmux\n")
	lines, _, _ = strings.Cut(lines, "```")
	h.Tmux("-L", name, "new-session", "-d", "-s", "desk", "echo desk of "+name+"; exec sleep 600")
	h.Tmux("-L", name, "source-file", h.Write("tmux.conf", strings.ReplaceAll(lines, "agentwall ", "agentwall --home "+h.Dir+" ")))
}

// client attaches to a named server from a terminal, whose screen then has that server's status line.
func (h home) client(server string) proctest.Terminal {
	h.t.Helper()
	term := h.Terminal("client", "TMUX= tmux -u -L "+server+" attach -t desk", 140, 30)
	term.See("desk of " + server)
	return term
}

func TestStatusCountsAndNames(t *testing.T) {
	h := newHome(t)
	h.run("status").exits(0).prints(`\A0 sessions\n\z`)
	h.Claude(proctest.Claude{Name: "api", Status: "busy"})
	h.Claude(proctest.Claude{Name: "fix #12", Status: "waiting"})
	h.run("status", "--plain").exits(0).prints(`\A1 waiting, 1 working → fix #12\n\z`)
	h.run("status", "--json").prints(`"sessions":2,"down":0,"duplicate":0,"waiting":1,"leftovers":0,"working":1,"first":"fix #12"`)
}

func TestANameStaysTextInTheStatusLine(t *testing.T) {
	for name, want := range map[string]string{
		"\x1b[31m#(touch x); $(touch y)\x1b]2;title\a": "#(touch x); $(touch y)",
		"#[bg=red]#{pid} #S %H `touch y`":              "#[bg=red]#{pid} #S %H `touch y`",
	} {
		h := newHome(t)
		id, marker := h.dead("placeholder", 1)
		quoted, _ := json.Marshal(name)
		content := proctest.Marker(proc.Identity{PID: proctest.DeadPID(1), Start: 1}, id, h.Path("proj"), `,"status":"busy","name":`+string(quoted))
		if err := os.WriteFile(marker, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		h.server("one")
		term := h.client("one")
		term.See(`1 down +→ ` + regexp.QuoteMeta(want) + ` \d\d:\d\d$`)
		// The message of next names it too.
		term.Press("C-b", "N")
		term.See(`^` + regexp.QuoteMeta(want) + ` needs you, but no terminal`)
		for _, file := range []string{"x", "y", "proj/x", "proj/y"} {
			if proctest.Exists(h.Path(file)) {
				t.Errorf("%q made %s", name, file)
			}
		}
	}
}
