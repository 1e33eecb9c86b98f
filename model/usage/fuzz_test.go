package usage

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentwall/locks/agents"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/usage/prices"
	"agentwall/proc/proctest"
)

// FuzzReaders gives every agent's reader a record in two parts. Whatever it holds, the sums are sound and fit into JSON.
func FuzzReaders(f *testing.F) {
	f.Add([]byte(callLine("s", "a", 1)+copyLine("s", "t", "b", 2)+totalLine("s", "claude-sonnet-4-5", 3, 9, 1)), uint16(700))
	f.Add([]byte(`{"timestamp":"2026-11-10T12:00:00Z","type":"token_usage_record","payload":{"response_id":"r","thread_id":"t",`+
		`"model":"gpt-5","usage":{"input_tokens":9,"cached_input_tokens":4,"output_tokens":2}}}`+"\n"), uint16(9))
	f.Add([]byte(`{"id":"m","timestamp":"2026-11-10T12:00:00Z","type":"gemini","tokens":{"input":9,"output":1e30,"cached":40}}`), uint16(0))
	f.Add([]byte(`{"type":"session.usage_record","id":"e","timestamp":"2026-11-10T12:00:00Z","data":{"usage":{"inputTokens":9}}}`), uint16(50))
	list := prices.New(nil)
	f.Fuzz(func(t *testing.T, content []byte, cut uint16) {
		path := filepath.Join(t.TempDir(), "record.jsonl")
		index := newHome(t).open()
		readers := slices.DeleteFunc(builtin.All(), func(a agents.Agent) bool { _, counts := agents.UsageOf(a); return !counts })
		positions := make([]agents.UsagePosition, len(readers))
		for _, part := range [][]byte{content[:min(int(cut), len(content))], content} {
			proctest.Must(t, os.WriteFile(path, part, 0o600))
			for i, agent := range readers {
				var found agents.UsageFound
				counting, _ := agents.UsageOf(agent)
				positions[i], _ = counting.Read(path, positions[i], &found, func() {}) // to most readers this is no record
				index.unsaved = append(index.unsaved, encodeFound(profile{agent: agent.Name()}, &found)...)
				index.unsaved = appendAccount(index.unsaved, profile{agent: agent.Name()}, mergeAccounts(agents.Account{}, found.Account))
			}
		}
		all, err := index.load(nil)
		proctest.Must(t, err)
		all.count(list, func(_ *origin, _ int64, u *model.Usage) {
			if min(u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens) < 0 || !(u.CostUSD >= 0 && u.CostUSD < 1e15) {
				t.Errorf("a call has %+v", u)
			}
		})
		_, err = json.Marshal(all.quotas())
		proctest.Must(t, err)
	})
}

// FuzzIndex puts bytes between the frames of an index, and then the same bytes in a frame of their own.
func FuzzIndex(f *testing.F) {
	stored, err := os.ReadFile("testdata/" + indexFile)
	proctest.Must(f, err)
	_, err = readFrames(bytes.NewReader(stored), func(payload []byte) {
		f.Add(slices.Clone(payload))
		f.Add(appendFrame(nil, payload)[:len(payload)/2])
	})
	proctest.Must(f, err)
	list := prices.New(nil)
	f.Fuzz(func(t *testing.T, noise []byte) {
		var last []byte
		_, err := readFrames(bytes.NewReader(slices.Concat(stored, noise, appendFrame(nil, []byte("the last")))), func(payload []byte) {
			last = slices.Clone(payload)
		})
		if err != nil || string(last) != "the last" {
			t.Errorf("the frame after the noise is lost (%v)", err)
		}
		index := newHome(t).open()
		index.unsaved = appendFrame(slices.Clone(stored), noise)
		index.cursors()
		all, err := index.load(nil)
		proctest.Must(t, err)
		calls := 0
		if all.count(list, func(*origin, int64, *model.Usage) { calls++ }); calls == 0 {
			t.Error("one entry hid all the calls")
		}
	})
}
