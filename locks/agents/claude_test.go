package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
)

const someID = "7be1c2d4-5a10-4c6e-9d3b-0f8a2e6b1c01"

func put(t *testing.T, path string, lines ...string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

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
		put(t, filepath.Join(root, "projects", "-src-caf-", someID+".jsonl"), c.lines...)
		a := claude{}.Describe(locks.Conversation{Root: root, Cwd: "/src/café", SessionID: someID}, Look{Files: &locks.Reader{}}).Activity
		if a.OpenTurn != c.open || a.Doing != c.doing || a.Tokens != 1230 || a.Window != 400_000 || a.Model != "claude-opus-5-6" {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestAKeyOfANewerProcessWithTheSamePidIsNoCompanion(t *testing.T) {
	root := t.TempDir()
	own := put(t, filepath.Join(root, "sessions", "41.aa.key"), `{"procStart":"100"}`)
	put(t, filepath.Join(root, "sessions", "41.bb.key"), `{"procStart":"900"}`)
	put(t, filepath.Join(root, "sessions", "410.aa.key"), `{"procStart":"100"}`)
	content, _ := locks.Read(put(t, filepath.Join(root, "sessions", "41.json"), `{"pid":41,"procStart":"100"}`))
	if got := parseClaudeMarker(content, root, &locks.Reader{}).Removal.Companions; !slices.Equal(got, []string{own}) {
		t.Errorf("companions %q", got)
	}
}
