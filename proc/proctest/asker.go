package proctest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/term"

	"agentwall/proc"
)

// asker has the files, the permission prompt and the input box of Claude Code. It takes a key the moment that it comes.
// Each answer is a line in ~/answers-SESSION: "allowed" or "denied", and the request that was open then.
type asker struct {
	self           proc.Identity
	session, cwd   string
	serial         int
	command, draft string
	status         string
	swaps, inPaste bool
}

// longestRequest is how long a swapping asker keeps one request at most.
const longestRequest = 1500 * time.Millisecond

// Asker is a stand-in that asks and takes prompts. It takes a session id, and then "idle", "busy", "swap" or a command to ask for.
func Asker(args []string) int {
	self, _ := proc.Lookup(os.Getpid())
	a := &asker{self: self.Identity, session: args[0], status: args[1], swaps: args[1] == "swap"}
	a.cwd, _ = os.Getwd()
	if _, err := term.MakeRaw(0); err != nil {
		return 1
	}
	fmt.Print("\x1b[?2004h")
	keys := make(chan string)
	go readKeys(keys)
	if a.status != "idle" && a.status != "busy" {
		a.ask(args[1])
	}
	for {
		a.show()
		var swap <-chan time.Time
		if a.swaps {
			swap = time.After(rand.N(longestRequest))
		}
		select {
		case key, open := <-keys:
			if !open {
				return 0
			}
			a.take(key)
		case <-swap:
			a.record(`"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"tool_use_id":%q}]}`, a.id())
			a.ask(a.command)
		}
	}
}

// readKeys gives single characters, and whole escape sequences.
func readKeys(keys chan<- string) {
	defer close(keys)
	for in := bufio.NewReader(os.Stdin); ; {
		r, _, err := in.ReadRune()
		if err != nil {
			return
		}
		key := string(r)
		if r == '\x1b' && in.Buffered() > 0 {
			rest, _ := in.ReadString('~')
			key += rest
		}
		keys <- key
	}
}

func (a *asker) id() string { return fmt.Sprint("toolu_", a.serial) }

func (a *asker) ask(command string) {
	// One swap in four asks for the same command again, which only the id tells apart.
	if a.serial++; a.swaps && (a.serial == 1 || rand.N(4) > 0) {
		command = fmt.Sprint("make target", a.serial)
	}
	a.command, a.status = command, "waiting"
	a.record(`"type":"assistant","message":{"id":"msg_%d","content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%s}}]}`,
		a.serial, a.id(), quoted(command))
}

func (a *asker) take(key string) {
	switch {
	case a.status == "waiting" && key == "1":
		a.noteAnswer("allowed")
		a.record(`"type":"call-started","toolUseId":%q`, a.id())
		a.ask(a.command)
	case a.status == "waiting" && key == "\x1b":
		a.noteAnswer("denied")
		a.record(`"type":"user","toolDenialBeforeRun":true,"message":{"content":[{"type":"tool_result","tool_use_id":%q}]}`, a.id())
		a.ask(a.command)
	case key == "\x1b":
		a.status = "idle"
	case strings.HasPrefix(key, "\x1b"):
		a.inPaste = key == "\x1b[200~"
	case key == "\r" && !a.inPaste:
		a.record(`"type":"user","message":{"content":%s}`, quoted(a.draft))
		a.draft, a.status = "", "busy"
	default:
		a.draft += strings.ReplaceAll(key, "\r", "\n")
	}
}

func (a *asker) noteAnswer(word string) {
	appendTo(filepath.Join(os.Getenv("HOME"), "answers-"+a.session), word+" "+a.id()+"\n")
}

func (a *asker) show() {
	solid, dashed := strings.Repeat("─", 80), strings.Repeat("╌", 80)
	rows := append([]string{solid}, strings.Split("❯\u00a0"+strings.ReplaceAll(a.draft, "\n", "\n  "), "\n")...)
	cursor := fmt.Sprintf("\x1b[%d;%dH", len(rows), len([]rune(rows[len(rows)-1]))+1)
	rows = append(rows, solid, map[string]string{"idle": "  ? for shortcuts", "busy": "  esc to interrupt"}[a.status])
	if a.status == "waiting" {
		rows = []string{solid, " Bash command", dashed, " " + strings.ReplaceAll(a.command, "\n", "\r\n "), dashed, " ❯ 1. Yes", "   2. No", " esc to cancel"}
	}
	fmt.Print("\x1b[H\x1b[J" + strings.Join(rows, "\r\n") + cursor)
	marker := filepath.Join(os.Getenv("HOME"), ".claude", "sessions", fmt.Sprint(a.self.PID, ".json"))
	fields := fmt.Sprintf(`,"name":"asker","status":%q,"waitingFor":"permission prompt"`, a.status)
	written, _ := os.ReadFile(marker)
	if content := Marker(a.self, a.session, a.cwd, fields); string(written) != content {
		_ = os.MkdirAll(filepath.Dir(marker), 0o700)
		_ = os.WriteFile(marker, []byte(content), 0o600)
	}
}

func (a *asker) record(format string, args ...any) {
	appendTo(Transcript(filepath.Join(os.Getenv("HOME"), ".claude"), a.cwd, a.session),
		fmt.Sprintf(`{%s,"timestamp":%q}`+"\n", fmt.Sprintf(format, args...), time.Now().UTC().Format(time.RFC3339Nano)))
}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text)
	return encoded
}
