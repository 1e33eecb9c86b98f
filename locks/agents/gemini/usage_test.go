package gemini

import (
	"fmt"
	"path/filepath"
	"testing"

	"agentwall/locks/agents/agenttest"
)

func headerAt(minute int, session string) string {
	return fmt.Sprintf(`{"sessionId":%q,"projectHash":"a6","startTime":"2026-03-01T10:%02d:00Z"}`, session, minute)
}

// replyAt is a call whose input is 100 tokens for each of its minutes.
func replyAt(minute int) string {
	return fmt.Sprintf(`{"id":"m%d","timestamp":"2026-03-01T10:%02[1]d:00Z","type":"gemini","model":"flash",`+
		`"tokens":{"input":%d,"output":6,"cached":50,"thoughts":4,"tool":5}}`, minute, 100*minute+45)
}

func wholeChat(header string, messages string) string {
	return header[:len(header)-1] + ",\n  \"messages\": [\n" + messages + "\n]}"
}

func TestEachCallOfGeminiCountsOnce(t *testing.T) {
	root := filepath.Join(t.TempDir(), ".gemini")
	put := func(name string, lines ...string) { agenttest.Put(t, filepath.Join(root, "tmp/src", name), lines...) }
	put(".project_root", "/src")
	put("logs.json", "[]")
	put("chats/session-main.json", wholeChat(headerAt(0, "main"), replyAt(1)))
	put("chats/session-main.jsonl", headerAt(0, "main"), replyAt(1), replyAt(2), replyAt(2),
		`{"$rewindTo":"m2"}`, `{"$patch":{"removeIds":["m1"]}}`, `{"id":"m9","type":"gemini","tokens":null}`, replyAt(3))
	put("chats/main/subagent.jsonl", headerAt(4, "subagent"), replyAt(4))
	put("chats/session-fork.jsonl", headerAt(5, "fork"), replyAt(1), replyAt(3), replyAt(6))
	agenttest.Put(t, filepath.Join(sandboxRecords(root), "tmp/a6/chats/session-past.json"), wholeChat(headerAt(0, "past"), replyAt(7)))
	agenttest.WantCounted(t, Definition().Usage, root,
		"main /src flash 100/10/50/0", "main /src flash 200/10/50/0", "main /src flash 300/10/50/0", "main /src flash 400/10/50/0",
		"fork /src flash 600/10/50/0", "past  flash 700/10/50/0")
}

func TestWhatGeminiCannotCountIsAProblem(t *testing.T) {
	root := t.TempDir()
	agenttest.Put(t, filepath.Join(root, "tmp/src/chats/torn.json"), `{"messages":[`)
	agenttest.Put(t, filepath.Join(root, "tmp/src/chats/undated.jsonl"),
		headerAt(0, "main"), `{"id":"m","type":"gemini","tokens":{"input":1}}`, replyAt(1))
	if found := agenttest.ReadUsage(t, usage, root); len(found.Calls) != 1 || len(found.Problems) != 2 {
		t.Errorf("got %+v, want one call and two problems", found)
	}
}

func FuzzGeminiUsage(f *testing.F) {
	agenttest.FuzzUsage(f, usage, "tmp/src/chats/session.jsonl", []string{headerAt(0, "main"), replyAt(1), replyAt(2)})
}

func FuzzOlderGeminiUsage(f *testing.F) {
	agenttest.FuzzUsage(f, usage, "tmp/src/chats/session.json", []string{wholeChat(headerAt(0, "main"), replyAt(1))})
}
