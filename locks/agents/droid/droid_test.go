package droid

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

func said(role, rest string) string {
	return fmt.Sprintf(`{"type":"message","timestamp":%q,"message":{"role":%q,%s}}`, time.Now().Format(time.RFC3339), role, rest)
}

func putSession(t *testing.T, root string, input int, lines ...string) (settings string) {
	t.Helper()
	stem := filepath.Join(root, "sessions/-src/abcd")
	header := `{"type":"session_start","id":"abcd","title":"Fix it","cwd":"/src"}`
	agenttest.Put(t, stem+transcriptEnding, append([]string{header, said("user", `"content":[{"type":"text","text":"fix"}]`)}, lines...)...)
	return agenttest.Put(t, stem+settingsEnding, fmt.Sprintf(`{"model":"big","tokenUsage":{"inputTokens":%d,"outputTokens":5},`+
		`"lastCallTokenUsage":{"inputTokens":10,"outputTokens":5,"cacheReadTokens":20}}`, input))
}

func TestTheTranscriptSaysHowATurnStands(t *testing.T) {
	call := said("assistant", `"content":[{"type":"tool_use","id":"a","name":"Execute","input":{"command":"make"}}]`)
	outcome := func(reason string) string { return `{"type":"agent_turn_outcome","reason":"` + reason + `"}` }
	for _, c := range []struct {
		lines    []string
		want     string
		finished bool
	}{
		{[]string{call, said("user", `"content":"a note","visibility":"llm_only"`)}, "working|make", false},
		{[]string{call, said("user", `"content":[{"type":"tool_result","tool_use_id":"a"}]`)}, "working|", false},
		{[]string{call, outcome("cancelled")}, "idle|", false},
		{[]string{said("assistant", `"content":[{"type":"text","text":"done"}]`), outcome("completed")}, "idle|", true},
	} {
		root := t.TempDir()
		putSession(t, root, 100, c.lines...)
		s := describe(locks.Conversation{Root: root, Cwd: "/src"}, agenttest.LookAt(""))
		if got := agenttest.Brief(s); got != c.want+"|Fix it|big 30/0" || s.Activity.Finished.IsZero() == c.finished {
			t.Errorf("%s is %q, finished at %v", c.lines, got, s.Activity.Finished)
		}
	}
}

func TestOnlyWhatTheTotalGainsIsCounted(t *testing.T) {
	var found agents.UsageFound
	var at agents.UsagePosition
	root := t.TempDir()
	for _, input := range []int{100, 100, 40, 250} {
		var err error
		if at, err = usage.Read(putSession(t, root, input), at, &found, func() {}); err != nil {
			t.Fatal(err)
		}
	}
	if got := agenttest.Counted(found.Calls); !slices.Equal(got, []string{"abcd /src big 100/5/0/0", "abcd /src big 150/0/0/0"}) {
		t.Errorf("it counted %q", got)
	}
}

func TestALimitOfAHeadlessRunBlocksItsResume(t *testing.T) {
	root, agent := t.TempDir(), agents.New(Definition())
	putSession(t, root, 100)
	seen, _ := agent.Recognise(proc.Program{Exe: "/bin/droid", Argv: strings.Fields("droid exec --auto low -r high --remove-tools Execute fix")})
	c := seen.Conversation
	c.SessionID, c.Root = "abcd", root
	command, err := agent.Resume(c, "/home/dev", &locks.Reader{})
	blocking := slices.DeleteFunc(c.CommandLine.Omitted, func(o locks.Omission) bool { return !o.Blocks })
	if err != nil || strings.Join(command.Argv, " ") != "droid --resume abcd --auto low" || len(blocking) != 1 || blocking[0].What != "--remove-tools" {
		t.Errorf("the resume is %q, %v, and is blocked by %+v", command.Argv, err, blocking)
	}
}
