package builtin

import (
	"fmt"
	"path/filepath"
	"testing"

	"agentwall/locks/agents/agenttest"
)

func qwenResponse(session string, prompt, total int, rest string) string {
	return fmt.Sprintf(`{"uuid":"u%d","sessionId":%q,"timestamp":"2026-03-01T10:00:00Z","type":"system","cwd":"/src",`+
		`"systemPayload":{"uiEvent":{"event.name":"qwen-code.api_response","model":"coder","input_token_count":%[1]d,"output_token_count":6,`+
		`"cached_content_token_count":50,"thoughts_token_count":4,"total_token_count":%[3]d}}%s}`, prompt, session, total, rest)
}

func TestEachCallOfQwenCountsOnce(t *testing.T) {
	root := t.TempDir()
	agenttest.Put(t, filepath.Join(root, "projects/-src/chats/main.jsonl"),
		qwenResponse("main", 150, 156, ""), qwenResponse("main", 250, 260, ""),
		`{"uuid":"reply","type":"assistant","usageMetadata":{"promptTokenCount":150,"candidatesTokenCount":6}}`)
	agenttest.Put(t, filepath.Join(root, "projects/-src/chats/fork.jsonl"),
		qwenResponse("fork", 150, 156, `,"forkedFrom":{"sessionId":"main"}`), qwenResponse("fork", 350, 356, ""))
	agenttest.WantCounted(t, qwenDefinition().Usage, root,
		"main /src coder 100/6/50/0", "main /src coder 200/10/50/0", "fork /src coder 300/6/50/0")
}

func FuzzQwenUsage(f *testing.F) {
	agenttest.FuzzUsage(f, qwenUsage, "projects/src/chats/main.jsonl", []string{qwenResponse("main", 150, 256, "")})
}
