package claude

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

func TestClaudeTranscriptsGiveTheTurnAndTheOpenCall(t *testing.T) {
	const (
		prompt   = `{"type":"user","message":{"content":"fix it"}}`
		usage    = `"model":"claude-opus-5-6","usage":{"input_tokens":1000,"cache_creation_input_tokens":200,"cache_read_input_tokens":30,"output_tokens":9}`
		reply    = `{"type":"assistant","message":{"stop_reason":"end_turn","content":[{"type":"text"}],` + usage + `}}`
		call     = `{"type":"assistant","message":{"stop_reason":"tool_use","content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"go test"}}],` + usage + `}}`
		started  = `{"type":"call-started","toolUseId":"b","name":"Edit","input":{"file_path":"/src/main.go"}}`
		answered = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a"}]}}`
		over     = `{"type":"system","subtype":"turn_duration"}`
	)
	bookkeeping := `{"type":"attachment","text":"` + strings.Repeat("x", 200_000) + `"}`
	for name, c := range map[string]struct {
		lines []string
		open  bool
		doing string
	}{
		"finished":             {[]string{prompt, call, answered, reply, over, bookkeeping}, false, ""},
		"headless, finished":   {[]string{prompt, reply}, false, ""},
		"thinking":             {[]string{reply, over, prompt}, true, ""},
		"in a call":            {[]string{prompt, call, bookkeeping}, true, "go test"},
		"killed before a line": {[]string{reply, over, prompt, started}, true, "Edit main.go"},
		"after a call":         {[]string{prompt, call, answered}, true, ""},
		"interrupted":          {[]string{call, `{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}}`}, false, ""},
		"after /exit":          {[]string{reply, over, `{"type":"user","message":{"content":"<command-name>/exit</command-name>"}}`}, false, ""},
		"a sub-agent's call":   {[]string{reply, over, `{"isSidechain":true,` + call[1:]}, false, ""},
		"a torn last line":     {[]string{reply, over, `{"type":"assis`}, false, ""},
	} {
		root := t.TempDir()
		agenttest.Put(t, filepath.Join(root, "projects", "-src-caf-", agenttest.SomeID+".jsonl"), c.lines...)
		a := agents.New(Definition()).Describe(locks.Conversation{Root: root, Cwd: "/src/café", SessionID: agenttest.SomeID}, agents.Look{Files: &locks.Reader{}}).Activity
		if a.OpenTurn != c.open || a.Doing != c.doing || a.Tokens != 1230 || a.Window != 400_000 || a.Model != "claude-opus-5-6" {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestAKeyOfANewerProcessWithTheSamePidIsNoCompanion(t *testing.T) {
	root := t.TempDir()
	own := agenttest.Put(t, filepath.Join(root, "sessions", "41.aa.key"), `{"procStart":"100"}`)
	agenttest.Put(t, filepath.Join(root, "sessions", "41.bb.key"), `{"procStart":"900"}`)
	agenttest.Put(t, filepath.Join(root, "sessions", "410.aa.key"), `{"procStart":"100"}`)
	content, _ := locks.Read(agenttest.Put(t, filepath.Join(root, "sessions", "41.json"), `{"pid":41,"procStart":"100"}`))
	if got := parseMarker(content, root, &locks.Reader{}).Removal.Companions; !slices.Equal(got, []string{own}) {
		t.Errorf("companions %q", got)
	}
}

func TestClaudeComesBackInTheNarrowerOfItsLaunchAndItsLastMode(t *testing.T) {
	for _, c := range []struct{ launch, modes, want string }{
		{"--dangerously-skip-permissions --settings f", "bypassPermissions", "--dangerously-skip-permissions --settings f"},
		{"--dangerously-skip-permissions", "bypassPermissions plan", "--allow-dangerously-skip-permissions --permission-mode plan"},
		{"--permission-mode=acceptEdits --verbose", "acceptEdits default", "--verbose --permission-mode default"},
		{"--permission-mode plan", "plan bypassPermissions", "--permission-mode plan"},
		{"--permission-mode manual", "default", "--permission-mode manual"},
		{"", "auto default", "--permission-mode default"},
		{"", "default bypassPermissions", ""},
		{"", "default --resume", ""},
	} {
		root, lines := t.TempDir(), ""
		for mode := range strings.FieldsSeq(c.modes) {
			lines += `{"type":"user","permissionMode":"` + mode + `"}` + "\n"
		}
		agenttest.Put(t, filepath.Join(root, "projects", "p", agenttest.SomeID+".jsonl"), lines)
		recognition, _ := agents.New(Definition()).Recognise(proc.Program{Exe: "/bin/claude", Argv: agenttest.Split("claude " + c.launch)})
		recognition.Conversation.Fill(locks.Conversation{SessionID: agenttest.SomeID, Root: root})
		command, err := agents.New(Definition()).Resume(recognition.Conversation, root, &locks.Reader{})
		if want := agenttest.Split("claude --resume " + agenttest.SomeID + " " + c.want); err != nil || !slices.Equal(command.Argv, want) {
			t.Errorf("%q in the modes %s: %q, %v", c.launch, c.modes, command.Argv, err)
		}
	}
}
