package opencode

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc/proctest"
)

func FuzzOpenCodeKeyboard(f *testing.F) {
	whole := asking("Allow once", "rm -r build")
	agenttest.FuzzKeyboard(f, Definition().Control.Keyboard, agenttest.CommandRequest, whole, withSidebar(whole),
		input("‸", "Build", "ctrl+p commands"), input("rm -r build‸", "Build", "esc interrupt"))
}

// FuzzOpenCodeRows takes a session's id, which is also its title, its last message, a part of that, and a line of the log.
func FuzzOpenCodeRows(f *testing.F) {
	const running = `{"type":"tool","tool":"bash","state":{"status":"running","input":{"command":"make"},"time":{"start":4000000000000}}}`
	f.Add("ses_a", `{"role":"assistant","modelID":"m","tokens":{"input":2}}`, running, "timestamp=2026-01-02T03:04:05Z message=asking permission=bash")
	f.Add("--yolo", `{"role":"assistant","time":{"completed":1},"error":{"name":"APIError","data":{"statusCode":429}}}`, `{"type":"text","text":"hi"}`, "")
	f.Add("ses_a", `{"role":"user"`, "[", "timestamp=")
	path := filepath.Join(proctest.MemoryDir(f), "opencode.db")
	f.Fuzz(func(t *testing.T, id, message, part, log string) {
		agenttest.Put(t, path)
		agenttest.Put(t, logOf(path), log)
		agenttest.Execute(t, path, `PRAGMA synchronous = OFF;
			CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
			CREATE TABLE message (id, session_id, time_created, data);
			CREATE TABLE part (id, message_id, session_id, time_updated, data);
			INSERT INTO session VALUES (?1, NULL, '/src', ?1, ?4, ?4);
			INSERT INTO message VALUES ('m', ?1, ?4, ?2);
			INSERT INTO part VALUES ('p', 'm', ?1, ?4, ?3)`, id, message, part, time.Now().UnixMilli())
		agent, files := agents.New(Definition()), &locks.Reader{}
		s := agent.Describe(locks.Conversation{Root: path, Cwd: "/src"}, agenttest.LookAt(""))
		agenttest.WantSoundSummary(t, s)
		if agents.ValidID(id) && s.Conversation.Likely != id {
			t.Errorf("its rows hid the session: %+v", s.Conversation)
		}
		if request := s.Activity.Request; request.ID != "" && !strings.Contains(part, "tool") && !strings.Contains(part, `\`) {
			t.Errorf("with no tool call, it asks for %+v", request)
		}
		for _, found := range agent.Find(path, "", files) {
			agenttest.WantSoundSummary(t, locks.Summary{Conversation: found})
		}
		for _, written := range writtenSince(path, "/src", time.Unix(0, 0), files) {
			agenttest.WantSoundSummary(t, locks.Summary{Conversation: locks.Conversation{SessionID: written.SessionID}})
		}
		for _, call := range agent.Calls(path, time.Unix(0, 0)) {
			agenttest.WantSoundSummary(t, locks.Summary{Conversation: locks.Conversation{SessionID: call.SessionID}, Activity: locks.Activity{Doing: call.Text}})
		}
		if readOutcome(locks.Conversation{Root: path, SessionID: id}, locks.Request{ID: "another"}, files) != agents.StillOpen {
			t.Error("one call decided the outcome of another")
		}
	})
}
