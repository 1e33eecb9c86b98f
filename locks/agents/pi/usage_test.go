package pi

import (
	"fmt"
	"path/filepath"
	"testing"

	"agentwall/locks/agents/agenttest"
)

func entryAt(minute int, kind, rest string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":"2026-03-01T10:%02d:00Z",%s}`, kind, minute, rest)
}

func usageOf(input int) string {
	return fmt.Sprintf(`"usage":{"input":%d,"output":10,"reasoning":4,"cacheRead":50,"cacheWrite":20,"cacheWrite1h":5,`+
		`"cost":{"total":0.25}}`, input)
}

// messageAt has 100 tokens of input for each of its minutes. All have one id, as they can in different transcripts.
func messageAt(minute int, role string) string {
	return entryAt(minute, "message", fmt.Sprintf(`"id":"a1","message":{"role":%q,"model":"gpt",%s}`, role, usageOf(100*minute)))
}

var someSession = []string{
	entryAt(0, "session", `"id":"main","cwd":"/src"`), messageAt(1, "assistant"), messageAt(2, "toolResult"),
	entryAt(3, "compaction", `"id":"c",`+usageOf(300)), entryAt(4, "usage", `"id":"u","model":"mini",`+usageOf(400)),
}

func TestEachCallOfPiCountsOnce(t *testing.T) {
	root := t.TempDir()
	put := func(name string, lines ...string) {
		agenttest.Put(t, filepath.Join(root, "sessions/--src--/2026-03-01T10-00-00-000Z_"+name+".jsonl"), lines...)
	}
	put("main", someSession...)
	put("main/0-search", entryAt(2, "session", `"id":"sub","cwd":"/src"`), messageAt(2, "assistant"))
	put("fork", entryAt(5, "session", `"id":"fork","cwd":"/src","parentSession":"/x"`), messageAt(1, "assistant"), messageAt(6, "assistant"))
	found := agenttest.WantCounted(t, Definition().Usage, root,
		"main /src gpt 100/10/50/20 $0.25", "main /src gpt 200/10/50/20 $0.25", "main /src gpt 300/10/50/20 $0.25",
		"main /src mini 400/10/50/20 $0.25", "fork /src gpt 600/10/50/20 $0.25")
	for _, call := range found.Calls {
		if call.CacheWriteHour != 5 {
			t.Errorf("%+v must have 5 tokens cached for an hour", call)
		}
	}
}

func FuzzPiUsage(f *testing.F) { agenttest.FuzzUsage(f, Usage, "sessions/src/a.jsonl", someSession) }
