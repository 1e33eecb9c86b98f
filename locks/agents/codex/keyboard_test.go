package codex

import (
	"regexp"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/proc/screen"
)

const commandDialog = `› tidy up
  Would you like to run the following command?

  Reason: it needs the network

  $ make one &&
    make two

› 1. Yes, proceed (y)
  2. Yes, and don't ask again for commands that start with make (p)
  3. No, and tell Codex what to do differently (esc)

  Press enter to confirm or esc to cancel
`

func TestAKeyAnswersOnlyTheDialogOfThatCommand(t *testing.T) {
	request := locks.Request{ID: "c.9", Text: "make one && make two\n# in the folder \"/b\""}
	shown := screen.Screen{Lines: strings.Split(commandDialog, "\n")}
	for allow, want := range map[bool]string{true: "y", false: "Escape"} {
		if key, err := answerKey(shown, request, allow); key != want {
			t.Errorf("the key is %q, want %q: %v", key, want, err)
		}
	}
	for name, change := range map[string][2]string{
		"another command":        {"make two", "make three"},
		"other blanks":           {"make two", "maketwo"},
		"a longer command":       {"make two", "make two; rm x"},
		"a part of the command":  {"    make two\n", ""},
		"a command in the words": {"the network\n", "\n  $ make one && make two\n› 1. Yes, proceed (y)\n"},
		"a rebound key":          {"(y)", "(o)"},
		"a file change":          {"run the following command", "make the following edits"},
		"a sub-agent's dialog":   {"to cancel", "to cancel or o to open thread"},
		"a dialog that has gone": {"to cancel\n", "to cancel\n› Ask Codex"},
	} {
		shown.Lines = strings.Split(strings.Replace(commandDialog, change[0], change[1], 1), "\n")
		if key, err := answerKey(shown, request, true); key != "" || !isObstacle(err) {
			t.Errorf("%s gets the key %q: %v", name, key, err)
		}
	}
}

func TestKeysNeedAnEmptyInputBox(t *testing.T) {
	const mark, working = "\x1b[1m\x1b[39m›\x1b[0m\x1b[39m\x1b[49m ", "◦ Working (4s • esc to interrupt)"
	const empty = mark + "\x1b[2mAsk Codex to do anything\x1b[0m\x1b[39m\x1b[49m"
	for name, c := range map[string]struct {
		status, input       string
		hidden              bool
		isEmpty, interrupts bool
	}{
		"idle":                  {input: empty, isEmpty: true},
		"working":               {status: working, input: empty, isEmpty: true, interrupts: true},
		"a dialog":              {status: working, input: empty, hidden: true},
		"a draft like the hint": {status: working, input: mark + "Ask Codex to do anything"},
		"a blank first line":    {input: mark},
	} {
		plain := regexp.MustCompile("\x1b\\[\\d*m").ReplaceAllString(c.input, "")
		shown := screen.Screen{
			Lines: []string{c.status, plain}, Styled: []string{c.status, c.input}, CursorX: 2, CursorY: 1, CursorHidden: c.hidden,
		}
		keys, _ := interruptKeys(shown)
		if err := checkInputEmpty(shown); (err == nil) != c.isEmpty || (len(keys) > 0) != c.interrupts {
			t.Errorf("%s: the keys to interrupt are %q, and the input box gives %v", name, keys, err)
		}
	}
}

func TestEnterNeedsThePastedTextInTheInputBox(t *testing.T) {
	for box, holds := range map[string]bool{
		"› é one\n  two\n  three\n  four;": true, "› two\n  three\n  four;": true, "› [Pasted Content 21 chars]": true,
		"› mine é one\n  two\n  three\n  four;": false, "› four;": false,
		"› [Pasted Content 22 chars]": false, "› 1. Yes, proceed (y)": false,
	} {
		lines := strings.Split("› an earlier prompt\n"+box, "\n")
		shown := screen.Screen{Lines: lines, Styled: lines, CursorY: len(lines) - 1}
		const text = "é one\ntwo\nthree\nfour;"
		if err := checkInputHolds(shown, text); (err == nil) != holds {
			t.Errorf("%q gives %v", box, err)
		}
		if shown.CursorHidden = true; checkInputHolds(shown, text) == nil {
			t.Errorf("%q passes in a dialog", box)
		}
	}
}

func TestTextThatTheInputBoxWouldChangeIsRefused(t *testing.T) {
	for text, plain := range map[string]bool{
		"say \"it's\" $(id) C-c #{pane_id}\nsecond line;": true, "mail a@b": true,
		"/quit": false, " !rm x": false, "hello\n": false, "look at @src": false, "use $skill": false, "/tmp/a.png": false, "a.PNG": false,
	} {
		if err := checkPrompt(text); (err == nil) != plain {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
