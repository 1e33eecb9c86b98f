package act

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// plainGemini starts a stand-in for Gemini in ~/proj, with no arguments.
func (f *fixture) plainGemini(env ...string) *proctest.Child {
	child := f.standIn(env, "node", f.Write("lib/@google/gemini-cli/gemini.js", ""))
	// A start time is exact only to a tick, and a message must be plainly later.
	proctest.Eventually(f.t, "a few ticks have passed", func() bool { return time.Since(proc.ThisMachine().StartOf(child.Identity)) > 50*time.Millisecond })
	return child
}

// geminiChat writes a chat that begins now, with one prompt, under a folder of records.
func (f *fixture) geminiChat(records string) (id string) {
	id, now := proctest.UUID(), time.Now().UTC().Format(time.RFC3339Nano)
	f.Write(records+"/projects.json", fmt.Sprintf(`{"projects":{%q:"proj"}}`, f.Path("proj")))
	f.Write(records+"/tmp/proj/chats/session-2026-01-02T03-04-"+id[:8]+".jsonl", fmt.Sprintf(
		`{"sessionId":%q,"startTime":%q,"kind":"main"}`+"\n"+`{"type":"user","timestamp":%[2]q,"content":[{"text":"build"}]}`+"\n", id, now))
	proctest.Eventually(f.t, "a few ticks have passed", func() bool { return time.Since(locks.Time(gjson.Parse(`"`+now+`"`))) > 50*time.Millisecond })
	return id
}

func (f *fixture) sessionOf(owner *proctest.Child) string {
	f.t.Helper()
	for _, row := range f.rows() {
		if slices.Contains(row.Owners, owner.Identity) {
			return row.SessionID
		}
	}
	f.t.Fatalf("pid %d has no row", owner.PID)
	return ""
}

func TestAnAgentWithNoMarkerOwnsWhatOnlyItCanHaveWritten(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.geminiChat(".gemini")
	first := f.plainGemini()
	if id := f.sessionOf(first); id != "" {
		t.Errorf("it got %s, which was written before it started", id)
	}
	own := f.geminiChat(".gemini")
	second := f.plainGemini()
	either := f.geminiChat(".gemini")
	if a, b := f.sessionOf(first), f.sessionOf(second); a != own || b != "" {
		t.Errorf("they have %q and %q, want %q and none", a, b, own)
	}
	f.remember()
	first.Kill()
	if id := f.restart().sessionOf(second); id != "" {
		t.Errorf("being left alone gave it %s", id)
	}
	f.refuses(resume(either), model.CodeInconclusive, "may have this session open")
}

func TestTwoAgentsWithNoEvidenceBetweenThemStayAGuess(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, second := f.plainGemini(), f.plainGemini()
	f.geminiChat(".gemini")
	f.remember()
	first.Kill()
	if id := f.sessionOf(second); id != "" {
		t.Errorf("it got %s", id)
	}
	if plan := f.Plan(model.Request{Action: model.Resume, All: true, Detach: true}); says(plan, model.Launch, "") {
		t.Errorf("%+v", plan.Steps)
	}
}

func TestAGeminiThatKeepsItsRecordsInTheSandboxCacheIsTiedAndResumable(t *testing.T) {
	f := newFixture(t)
	owner := f.plainGemini("SANDBOX=sandbox-exec")
	id := f.geminiChat(".cache/.gemini")
	f.remember()
	owner.Kill()
	f.Write("bin/gemini", "#!/bin/sh\n")
	proctest.Must(t, os.Chmod(f.Path("bin/gemini"), 0o700))
	t.Setenv("PATH", f.Path("bin")+":"+os.Getenv("PATH"))
	d := f.draw(model.Request{Action: model.Resume, All: true, Detach: true}).action.(*resumeAction).planner
	if len(d.resumes) != 1 || d.resumes[0].row.SessionID != id || !strings.Contains(fmt.Sprint(d.resumes[0].command.Env), "SANDBOX:sandbox-exec") {
		t.Errorf("%+v", d.Plan)
	}
}
