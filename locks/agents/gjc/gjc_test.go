package gjc

import (
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/locks/agents/cmdline"
)

func TestGjcIncarnationsInAnUnknownFormAreNotCompared(t *testing.T) {
	for text, want := range map[string]locks.Start{
		`"linux:8812"`:                      {Kind: locks.StartTicks, Value: 8812},
		`"darwin:1798197482:42"`:            {Kind: locks.StartMicros, Value: 1798197482_000042},
		`"darwin:Fri Dec 25 13:18:02 2026"`: {Kind: locks.StartUnknown},
		`"linux:-1"`:                        {Kind: locks.StartUnknown},
		`8812`:                              {Kind: locks.StartUnknown},
		``:                                  {},
	} {
		if got, _ := incarnation(gjson.Parse(text)); got != want {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}

func TestGjcResumesTheManagedTranscriptWithANewKeyEachTime(t *testing.T) {
	root, files := t.TempDir(), &locks.Reader{}
	header := `{"type":"session","id":"` + agenttest.SomeID + `","cwd":"/src","title":"first"}`
	agenttest.Put(t, filepath.Join(root, "sessions", "-src", "1_"+agenttest.SomeID+".jsonl"), header)
	agenttest.Put(t, filepath.Join(root, "sessions", "v2-z", "1_"+agenttest.SomeID+".jsonl"), `{"type":"session","id":"another"}`)
	managed := agenttest.Put(t, filepath.Join(root, "sessions", "v2-a", "1_"+agenttest.SomeID+".jsonl"), header, `{"type":"header_patch","patch":{"title":"second"}}`)
	agent := agents.New(Definition())
	found := agent.Find(root, agenttest.SomeID[:6], files)
	if len(found) != 1 || agent.Describe(found[0], agents.Look{Files: files}).Activity.Name != "second" {
		t.Fatalf("%+v", found)
	}
	first, err := agent.Resume(found[0], "/home/dev", files)
	second, _ := agent.Resume(found[0], "/home/dev", files)
	if err != nil || gjson.Get(cmdline.Option(first.Argv, "--json-input"), "sessionPath").Str != managed || first.Dir != "/src" || first.Env[profileVariable] != root {
		t.Errorf("%+v, %v", first, err)
	}
	if cmdline.Option(first.Argv, "--idempotency-key") == cmdline.Option(second.Argv, "--idempotency-key") {
		t.Error("two attempts share a key")
	}
}
