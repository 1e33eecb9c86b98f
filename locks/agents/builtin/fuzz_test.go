package builtin

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

const fuzzID = "0199aaaa-bbbb-7ccc-8ddd-eeeeffff0000"

// wantBounded checks text that is handed up raw. The rows' own fuzzer checks that any such text is cleaned.
func wantBounded(t *testing.T, agent agents.Agent, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if locks.Excerpt(text) != text {
			t.Errorf("%s keeps %d bytes of a text", agent.Name(), len(text))
		}
	}
}

// wantHarmless checks what can reach the screen or a command line.
func wantHarmless(t *testing.T, agent agents.Agent, c locks.Conversation, a locks.Activity) {
	t.Helper()
	wantBounded(t, agent, a.Name, a.Doing, a.Model)
	for _, id := range []string{c.SessionID, c.Job, c.Likely} {
		if id != "" && !agents.ValidID(id) {
			t.Errorf("%s took %q for an id", agent.Name(), id)
		}
	}
}

func FuzzClaims(f *testing.F) {
	for _, name := range []string{
		"42.json", "4100.lock", "2.1.0#42.lock", fuzzID + ".lock", "inuse.42.lock", "daemon.pid", "gateway.a.lock",
		fuzzID + ".lifecycle.json", fuzzID + ".lifecycle.ready.json", "gemini-ide-server-42-4100.json",
	} {
		f.Add(name, "42")
		f.Add(name, `[{"pid":42,"port":1,"name":"\u001b[2J"},{"pid":-1}]`)
		f.Add(name, `{"pid":42,"ppid":7,"sessionId":"-x","kind":"bg","jobId":"--y","cwd":"/p","name":"\u001b[2J","ideName":"\u009b","status":"waiting",`+
			`"waitingFor":"\u0007","procStart":"9","pidDomain":"\u001bc","hostname":"\r","startedAt":1700000000000,"instances":[{"pid":0}]}`)
	}
	home := f.TempDir()
	sources := []agents.Source{
		{Name: "bare", Glob: filepath.Join(home, "*"), SessionID: agents.FromName},
		{Name: "fields", Glob: filepath.Join(home, "*"), PID: "pid", Time: "startedAt", SessionID: "sessionId", Folder: "cwd", Title: "name"},
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		agenttest.Put(t, filepath.Join(home, "profile", "session-state", fuzzID, "events.jsonl"), "")
		site := agents.Site{Home: home, Roots: []string{filepath.Join(home, "profile")}, Workspaces: []string{home}, Temp: home, Files: &locks.Reader{}}
		for _, agent := range WithSources(sources) {
			places := agent.Places(site)
			if agent.Name() == agents.RunAgent {
				places = append(places, agents.RunPlace(home))
			}
			for _, place := range places {
				file := place.Name
				if place.Match != nil {
					file = name
				}
				if place.Parse == nil || !place.Holds(file) || filepath.Base(file) != file {
					continue
				}
				for _, c := range place.Parse(locks.Content{File: proc.File{Path: filepath.Join(place.Dir, file)}, Bytes: []byte(text)}) {
					if proc.CheckPID(int64(c.PID)) != nil && (c.PID != 0 || c.Flaw == "" && !c.LockOnly) {
						t.Errorf("%s's %s has pid %d and flaw %q", agent.Name(), place.Kind, c.PID, c.Flaw)
					}
					v := locks.Judge(c, locks.Observation{})
					wantBounded(t, agent, append(v.Evidence, v.Reason, c.Kind)...)
					wantHarmless(t, agent, c.Conversation, c.Activity)
				}
			}
		}
	})
}

func FuzzRecords(f *testing.F) {
	const at, odd = `"timestamp":"2026-01-02T03:04:05Z",`, `"\u001b[2Jx"`
	for _, seed := range []string{
		`{"type":"assistant",` + at + `"cwd":"/p","message":{"model":` + odd + `,"usage":{"input_tokens":9},"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":` + odd + `}}]}}`,
		`{"type":"call-started",` + at + `"toolUseId":"a","name":` + odd + `,"input":{}}`,
		`{"type":"response_item",` + at + `"payload":{"type":"function_call","call_id":"a","name":` + odd + `,"arguments":"{}"}}`,
		`{"type":"turn_context",` + at + `"payload":{"model":` + odd + `,"cwd":"/p"}}`,
		`{"type":"tool.execution_start",` + at + `"data":{"toolCallId":"a","toolName":` + odd + `,"model":` + odd + `}}`,
		`{"sessionId":"` + fuzzID + `"}` + "\n" + `{"type":"gemini",` + at + `"model":` + odd + `,"toolCalls":[{"id":"a","name":` + odd + `}]}`,
		`{"type":"session","id":"` + fuzzID + `","cwd":"/p","title":` + odd + `,"thread_name":` + odd + `}`,
		"cwd: /p\nname: " + odd, "",
	} {
		f.Add(seed + "\n")
	}
	root := proctest.MemoryDir(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{
			"projects/-p/" + fuzzID + ".jsonl", "sessions/2026/01/02/rollout-2026-01-02T03-04-05-" + fuzzID + ".jsonl", "session_index.jsonl",
			"session-state/" + fuzzID + "/events.jsonl", "session-state/" + fuzzID + "/workspace.yaml", "tmp/p/chats/session-2026-01-02T03-04-" + fuzzID[:8] + ".jsonl",
			"sessions/-p/2026_" + fuzzID + ".jsonl", "sdk/sessions/index.jsonl", "sessions/cli/" + fuzzID + ".json",
			"projects/-p/chats/" + fuzzID + ".jsonl", "sessions/-p/" + fuzzID + ".jsonl", "sessions/-p/" + fuzzID + ".settings.json",
			"sessions/--p--/2026_" + fuzzID + ".jsonl", "sessions/" + fuzzID + "/" + fuzzID + ".json", "sessions/" + fuzzID + "/" + fuzzID + ".messages.json",
			"logs/cline.log", "config.toml", "settings.json",
		} {
			agenttest.Put(t, filepath.Join(root, name), text)
		}
		agenttest.Put(t, filepath.Join(root, "projects.json"), `{"projects":{"/p":"p"}}`)
		for _, agent := range All() {
			c, files := locks.Conversation{Agent: agent.Name(), SessionID: fuzzID, Root: root, Cwd: "/p"}, &locks.Reader{}
			s := agent.Describe(c, agents.Look{Files: files})
			wantHarmless(t, agent, s.Conversation, s.Activity)
			for _, found := range agent.Find(root, fuzzID[:4], files) {
				wantHarmless(t, agent, found, locks.Activity{})
			}
			wantBounded(t, agent, agent.Failure(c, files))
			control := agent.Control()
			if control.Outcome != nil && control.Outcome(c, locks.Request{ID: text + "never asked"}, files) == agents.Allowed {
				t.Errorf("%s takes a request that is in no record as allowed", agent.Name())
			}
			if control.Prompts != nil && len(control.Prompts(c, time.Time{}, files)) > len(text) {
				t.Errorf("%s finds more prompts than there are bytes", agent.Name())
			}
			if keeper, ok := agent.(agents.RecordKeeper); ok {
				for _, written := range keeper.WrittenSince(root, "/p", time.Time{}, files) {
					wantHarmless(t, agent, locks.Conversation{SessionID: written.SessionID}, locks.Activity{})
				}
			}
			for _, call := range agent.Calls(root, time.Time{}) {
				wantBounded(t, agent, call.Text, call.SessionID)
			}
		}
	})
}

// FuzzRecognise takes the arguments of a process, divided by spaces.
func FuzzRecognise(f *testing.F) {
	for _, seed := range []string{"--resume " + fuzzID, "resume -- -x", "--session=--yolo -s ../a", "app-server --listen x", "--session-id ' -r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, agent := range All() {
			for _, exe := range agent.Traits().Programs {
				found, _ := agent.Recognise(proc.Program{Exe: "/bin/" + exe, Argv: strings.Split(exe+" "+line, " ")})
				wantHarmless(t, agent, found.Conversation, locks.Activity{})
			}
			if _, recognised := agent.Recognise(proc.Program{Exe: "/bin/grep", Argv: strings.Split("grep "+line, " ")}); recognised {
				t.Errorf("%s takes grep for itself", agent.Name())
			}
		}
	})
}
