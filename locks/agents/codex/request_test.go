package codex

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
)

func responseItem(payload string) string {
	return `{"timestamp":"2026-12-27T14:00:00Z","ordinal":9,"type":"response_item","payload":{` + payload + `}}`
}

func shellCall(id, arguments string) string {
	return responseItem(`"type":"function_call","name":"exec_command","call_id":"` + id + `","arguments":` + quoted("{"+arguments+"}"))
}

func scriptCall(id, script string) string {
	return responseItem(`"type":"custom_tool_call","name":"exec","call_id":"` + id + `","input":` + quoted(script))
}

func callOutput(id, output string) string {
	return responseItem(`"type":"function_call_output","call_id":"` + id + `","output":` + quoted(output))
}

func itemEnd(id, status string) string {
	return event(`"type":"item_completed","item":{"id":"` + id + `","status":"` + status + `"}`)
}

func TestWithNoDaemonARequestIsTheOneOpenCall(t *testing.T) {
	const script = `await tools.exec_command({cmd: "make \"all\""})`
	long, call := strings.Repeat("x", 100<<10), shellCall("c", `"cmd":"make"`)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a command":      {[]string{shellCall("b", `"cmd":"ls"`), callOutput("b", ""), call}, "make"},
		"a long command": {[]string{shellCall("c", `"cmd":"`+long+`"`)}, long},
		"a folder and a shell": {
			[]string{shellCall("c", `"cmd":"make","workdir":"../etc","shell":"./x"`)}, "make\n# in the folder \"/etc\"\n# with the shell \"./x\"",
		},
		"a turn elsewhere":      {[]string{`{"type":"turn_context","payload":{"cwd":"/b"}}`, call}, "make\n# in the folder \"/b\""},
		"a script":              {[]string{scriptCall("c", script)}, fmt.Sprintf("make \"all\"\n# from the script %q", script)},
		"a script of two calls": {[]string{scriptCall("c", script+";"+script)}, ""},
		"a script that loops":   {[]string{scriptCall("c", "for (;;) "+script), itemEnd("exec-1", "completed")}, ""},
		"parallel calls":        {[]string{shellCall("b", `"cmd":"ls"`), call}, ""},
		"an ended turn":         {[]string{call, event(`"type":"turn_aborted"`)}, ""},
	} {
		root := t.TempDir()
		putRollout(t, root, threadID, append([]string{plainStart, prompt("go")}, c.lines...)...)
		describe := func(look agents.Look) locks.Request {
			return Definition().Describe(locks.Conversation{Root: root, SessionID: threadID}, look).Activity.Request
		}
		asks := agenttest.LookAt(asksTitle)
		if got := describe(asks); got.Text != c.want || (got.ID == "c.9") != (c.want != "") {
			t.Errorf("%s: the request is %.100q, want %.100q", name, got, c.want)
		}
		asks.LatestTool = time.Date(2026, 12, 27, 14, 0, 1, 0, time.UTC)
		if describe(agenttest.LookAt("")).ID != "" || describe(asks).ID != "" {
			t.Errorf("%s: a call that runs is a request", name)
		}
	}
}

func TestTheLastCallsSayWhatScriptsDid(t *testing.T) {
	got := activityOf(t, plainStart, prompt("one"), shellCall("a", `"cmd":"too old"`), shellCall("b", `"cmd":"ls"`),
		turnEnd(earlierTurn, `"x":1`), prompt("two"), scriptCall("c", `text(await tools.exec_command({"cmd":"go test"}))`),
		scriptCall("d", `await tools.apply_patch("*** Begin Patch\n*** Update File: src/a.go\n@@")`),
		scriptCall("e", `await tools.view_image({path})`), shellCall("f", `"cmd":"make"`)).LastCalls
	for i := range got {
		got[i] = strings.TrimSpace(got[i])
	}
	if want := []string{"ls", "go test", "apply_patch a.go", "view_image", "make"}; !slices.Equal(got, want) {
		t.Errorf("the last calls are %q, want %q", got, want)
	}
}

func TestTheRecordSaysWhatBecameOfARequest(t *testing.T) {
	call, aborted := shellCall("c", `"cmd":"make"`), event(`"type":"turn_aborted"`)
	command, change := locks.Request{ID: "c.9", Text: "make"}, locks.Request{ID: "exec-1.0", Text: `add "/x"`}
	for name, c := range map[string]struct {
		request locks.Request
		lines   []string
		want    agents.RequestOutcome
	}{
		"open":             {command, []string{call}, agents.StillOpen},
		"ended":            {command, []string{call, itemEnd("c", "failed")}, agents.Allowed},
		"yielded":          {command, []string{call, callOutput("c", "Process running with session ID 1")}, agents.Allowed},
		"declined":         {command, []string{call, callOutput("c", "aborted by user"), itemEnd("c", "declined"), aborted}, agents.Denied},
		"interrupted":      {command, []string{call, callOutput("c", "aborted by user"), aborted}, agents.StillOpen},
		"an id used again": {command, []string{call, itemEnd("c", "completed"), call}, agents.StillOpen},
		"another's end":    {command, []string{call, itemEnd("exec-1", "completed"), itemEnd("d", "completed")}, agents.StillOpen},
		"a script's call":  {command, []string{itemEnd("exec-1", "completed"), scriptCall("c", ""), itemEnd("exec-2", "declined")}, agents.Denied},
		"an open change":   {change, []string{aborted, prompt("again"), scriptCall("c", "")}, agents.StillOpen},
		"a refused change": {change, []string{scriptCall("c", ""), aborted}, agents.Denied},
		"a change made":    {change, []string{scriptCall("c", ""), itemEnd("exec-1", "completed"), aborted}, agents.Allowed},
	} {
		root := t.TempDir()
		putRollout(t, root, threadID, append([]string{plainStart, prompt("go")}, c.lines...)...)
		if got := Definition().Control.Outcome(locks.Conversation{Root: root, SessionID: threadID}, c.request, &locks.Reader{}); got != c.want {
			t.Errorf("%s: the outcome is %d, want %d", name, got, c.want)
		}
	}
}

func TestTheDaemonConfirmsACommandThatStillRuns(t *testing.T) {
	t.Parallel()
	d := newMockDaemon(t, mockThread{status: workingStatus, terminals: `{"itemId":"exec-1"}`})
	putRollout(t, d.root, threadID, plainStart, prompt("go"), scriptCall("c", ""))
	outcome := func(id string) agents.RequestOutcome {
		return d.definition.Control.Outcome(d.conversation(), locks.Request{ID: id, Text: "make"}, &locks.Reader{})
	}
	for ctx := patient(t); outcome("exec-1.0") != agents.Allowed; time.Sleep(50 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatal("a running command is not confirmed")
		}
	}
	if outcome("exec-2.1") != agents.StillOpen {
		t.Error("another command counts as running")
	}
}

func TestPromptsAreReadWhole(t *testing.T) {
	root, long := t.TempDir(), strings.Repeat("x", 100<<10)
	putRollout(t, root, threadID, plainStart, strings.ReplaceAll(prompt("old"), "T14", "T13"), prompt(`one\ntwo;`), prompt(long))
	since := time.Date(2026, 12, 27, 14, 0, 0, 500, time.UTC)
	got := Definition().Control.Prompts(locks.Conversation{Root: root, SessionID: threadID}, since, &locks.Reader{})
	if !slices.Equal(got, []string{"one\ntwo;", long}) {
		t.Errorf("the prompts are %.30q", got)
	}
}
