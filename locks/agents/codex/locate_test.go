package codex

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// A scene's terminals and threads are in /src unless they say otherwise, and their times are in seconds.
type (
	sceneThread struct {
		created      int64
		name, prompt string
	}
	sceneTerminal struct {
		started            int64
		title, screen, cwd string
	}
)

// forkOfFirst, as a thread's name, makes it a nameless fork of the scene's first thread.
const forkOfFirst = "fork"

const blankScreen = ">_ OpenAI Codex (v1)\n› Ask Codex to do anything"

func chat(prompt string) string {
	return ">_ OpenAI Codex (v1)\n› " + prompt + "\n• ok\n› Ask Codex to do anything"
}

// play describes each thread's location: its terminal's number, a ? for each possible one, and "background" or "deserted".
func play(t *testing.T, threads []sceneThread, terminals []sceneTerminal) string {
	root := t.TempDir()
	var sessions []agents.Loaded
	for _, th := range threads {
		id := fmt.Sprintf("%08x-%04x-7000-8000-000000000000", th.created*1000>>16, th.created*1000&0xffff)
		if th.name == forkOfFirst {
			th.name = ""
			putRollout(t, root, id, `{"payload":{"forked_from_id":"`+sessions[0].Conversation.SessionID+`"}}`)
		} else if th.prompt != "" {
			putRollout(t, root, id, plainStart)
		}
		sessions = append(sessions, agents.Loaded{Recognition: agents.Recognition{Part: agents.Server}, Summary: locks.Summary{
			Conversation: locks.Conversation{SessionID: id, Root: root, Cwd: "/src"},
			Activity:     locks.Activity{State: locks.Idle, Name: th.name, LastPrompt: th.prompt, NoConversation: th.prompt == ""},
		}})
	}
	var clients []agents.Terminal
	for i, term := range terminals {
		clients = append(clients, agents.Terminal{
			Process:      &proc.Process{Identity: proc.Identity{PID: i + 1}, Started: time.Unix(term.started, 0)},
			Conversation: locks.Conversation{Root: root, Cwd: "/src" + term.cwd},
			Title:        func() string { return term.title },
			Screen:       func() []string { return strings.FieldsFunc(term.screen, func(r rune) bool { return r == '\n' }) },
		})
	}
	var words []string
	for _, l := range Definition().Locate(sessions, clients, &locks.Reader{}) {
		word := strings.TrimPrefix(fmt.Sprint(l.Terminal.PID), "0") + strings.Repeat("?", len(l.Possible))
		if l.Deserted {
			word += "deserted"
		} else if l.Background {
			word += "background"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestEachThreadIsFoundInItsTerminalOrNotAtAll(t *testing.T) {
	for name, c := range map[string]struct {
		threads   []sceneThread
		terminals []sceneTerminal
		want      string
	}{
		"by a title that is cut short": {
			[]sceneThread{{20, "Mend the long parser", "a"}, {21, "Docs", "b"}},
			[]sceneTerminal{{10, "Docs | src", "", ""}, {10, "⠼ Mend the lo... | src", "", ""}}, "2 1",
		},
		"by prompt under one title": {
			[]sceneThread{{20, "T", "test it"}, {21, "T", "test"}},
			[]sceneTerminal{{10, "T | src", chat("test"), ""}, {10, "T | src", chat("test it"), ""}}, "2 1",
		},
		"two that have had no prompt": {
			[]sceneThread{{11, "", ""}, {21, "", ""}},
			[]sceneTerminal{{10, "src", blankScreen, ""}, {20, "src", blankScreen, ""}}, "1 2",
		},
		"after /new": {
			[]sceneThread{{11, "T", "a"}, {21, "", ""}}, []sceneTerminal{{10, "src", blankScreen, ""}}, "deserted 1",
		},
		"after /new outside tmux": {
			[]sceneThread{{11, "T", "a"}, {21, "", ""}}, []sceneTerminal{{10, "", "", ""}}, "?background ?",
		},
		"back in the old thread": {
			[]sceneThread{{11, "T", "a"}, {21, "", ""}}, []sceneTerminal{{10, "T | src", chat("a"), ""}}, "1 background",
		},
		"resumed from another folder": {
			[]sceneThread{{11, "T", "a"}}, []sceneTerminal{{20, "T | src", chat("a"), "/sub"}}, "1",
		},
		"after /fork": {
			[]sceneThread{{11, "T", "a"}, {21, forkOfFirst, ""}}, []sceneTerminal{{10, "T | src", chat("a"), ""}}, "?background ?",
		},
		"a fork in a second terminal": {
			[]sceneThread{{11, "T", "a"}, {21, forkOfFirst, ""}},
			[]sceneTerminal{{10, "T | src", chat("a"), ""}, {20, "T | src", chat("a"), ""}}, "1 2",
		},
		"two that look the same": {
			[]sceneThread{{20, "T", "a"}, {21, "T", "a"}},
			[]sceneTerminal{{10, "T | src", chat("a"), ""}, {10, "T | src", chat("a"), ""}}, "?? ??",
		},
		"one of two terminals closed": {
			[]sceneThread{{20, "T", "a"}, {21, "T", "b"}}, []sceneTerminal{{10, "T | src", chat("b"), ""}}, "deserted 1",
		},
		"a title that another folder's thread has too": {
			[]sceneThread{{11, "T", "mend it"}}, []sceneTerminal{{10, "T | sub", chat("b"), "/sub"}}, "?",
		},
	} {
		if got := play(t, c.threads, c.terminals); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAStartDialogIsAMenuWithNoThreadBehindIt(t *testing.T) {
	for screen, want := range map[string]string{
		"  Trust this folder? It can\n› 1. Trust and continue":     "trust",
		"  Welcome to Codex\n> 1. Sign in with ChatGPT":            "sign in",
		"  Update available · 1 → 2\n  1. Update now\n› 2. Skip":   "update",
		"Update available · 1 → 2\n" + blankScreen:                 "",
		">_ OpenAI Codex\n› Trust this folder?\n› 1. Yes, proceed": "",
	} {
		got := startDialog(agents.Terminal{Title: func() string { return "" }, Screen: func() []string { return strings.Split(screen, "\n") }})
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: %q, want %q", screen, got, want)
		}
	}
}

func TestOnlyTheServerOnCodexsOwnSocketIsShared(t *testing.T) {
	for line, private := range map[string]bool{
		"app-server": true, "app-server --listen stdio://": true, "app-server --listen unix:///tmp/app.sock": true, "mcp-server": true,
		"app-server --listen unix:// --managed-daemon": false, "app-server --listen unix://": false, "app-server daemon pid-update-loop": false,
	} {
		s, _ := agents.New(Definition()).Recognise(proc.Program{Exe: "/codex", Argv: strings.Fields("codex " + line)})
		if s.Part != agents.Server || s.Private != private {
			t.Errorf("%s: %+v", line, s)
		}
	}
}
