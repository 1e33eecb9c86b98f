package opencode

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

// replied is the time of every message in these tests.
var replied = time.Now().Add(-10 * time.Second).Truncate(time.Second)

// writeSession makes a database with a prompt and one reply. NOW in the reply or its parts stands for its time.
func writeSession(t *testing.T, created time.Time, reply string, parts ...string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "opencode.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	script := fmt.Sprintf(`PRAGMA synchronous = OFF;
		CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
		INSERT INTO session VALUES ('ses_a', NULL, '/src', 'a title', %d, NOW);
		CREATE TABLE message (id, session_id, time_created, data);
		INSERT INTO message VALUES ('m1', 'ses_a', NOW, '{"role":"user"}'), ('m2', 'ses_a', NOW, '{"role":"assistant",%s}');
		CREATE TABLE part (id, message_id, session_id, time_updated, data);
		INSERT INTO part VALUES ('p', 'm1', 'ses_a', NOW, '{"type":"text","text":"build"}');`, created.UnixMilli(), reply)
	for i, part := range parts {
		script += fmt.Sprintf(`INSERT INTO part VALUES ('p%d', 'm2', 'ses_a', NOW, '%s');`, i, part)
	}
	if _, err := db.Exec(strings.ReplaceAll(script, "NOW", fmt.Sprint(replied.UnixMilli()))); err != nil {
		t.Fatal(err)
	}
	return path
}

func writeLog(t *testing.T, database string, at time.Time, entry string) {
	agenttest.Put(t, logOf(database), "timestamp="+at.Format(time.RFC3339)+" "+entry)
}

func activityOf(path, cwd, screen string) locks.Activity {
	look := agenttest.LookAt("")
	look.Now, look.Screen = replied.Add(2*time.Second), func() []string { return strings.Split(screen, "\n") }
	return agents.New(Definition()).Describe(locks.Conversation{Root: path, Cwd: cwd}, look).Activity
}

const (
	open = `"time":{"created":NOW}`
	done = `"time":{"created":NOW,"completed":NOW}`

	inputField = "  ┃\n  ╹▀▀▀▀\n"
)

func shellCall(state string) string {
	return `{"type":"tool","tool":"bash","state":{"input":{"command":"make"},"time":{"start":NOW},` + state + `}}`
}

func TestTheDatabaseSaysHowATurnEnded(t *testing.T) {
	a := activityOf(writeSession(t, replied, done+`,"finish":"stop"`, `{"type":"text","text":"built"}`), "/src", "")
	if !a.Finished.Equal(replied) || a.LastPrompt != "build" || a.LastReply != "built" || a.NoConversation {
		t.Errorf("a good reply: %+v", a)
	}
	const limit = done + `,"error":{"name":"APIError","data":{"statusCode":429,"responseHeaders":{"retry-after":"7200"}}}`
	a = activityOf(writeSession(t, replied, limit), "/src", "")
	if a.Trouble.Kind != locks.Limited || !a.Trouble.ResetsAt.Equal(replied.Add(2*time.Hour)) {
		t.Errorf("a limit: %+v", a)
	}
	for name, path := range map[string]string{
		"a fork's copy":   writeSession(t, replied.Add(time.Second), limit),
		"an interruption": writeSession(t, replied, done+`,"error":{"name":"MessageAbortedError"}`),
		"a rejected call": writeSession(t, replied, done+`,"finish":"tool-calls"`, shellCall(`"status":"error","error":"`+rejected+`."`)),
	} {
		if a := activityOf(path, "/src", ""); a.State != locks.Idle || a.Trouble.Kind != 0 || !a.Finished.IsZero() {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

func TestNoConversationNeedsAProjectThatNobodyUsed(t *testing.T) {
	path := writeSession(t, replied, done)
	for cwd, want := range map[string]bool{"/other": true, "/src2": true, "/src/sub": false, "/src": false} {
		if got := activityOf(path, cwd, "").NoConversation; got != want {
			t.Errorf("%s: %t", cwd, got)
		}
	}
}

func TestTheLogShowsABackOff(t *testing.T) {
	const notice = " slow down [retrying in 1h 59m attempt #1]\n"
	for name, c := range map[string]struct {
		after           time.Duration
		request, screen string
		want            locks.TroubleKind
	}{
		"a retry":          {time.Second, "ses_a small=false", "", locks.Retrying},
		"a long wait":      {time.Second, "ses_a small=false", inputField + notice, locks.Limited},
		"a printed wait":   {time.Second, "ses_a small=false", notice + inputField, locks.Retrying},
		"an earlier error": {-time.Second, "ses_a small=false", "", 0},
		"a title's error":  {time.Second, "ses_a small=true", "", 0},
		"another session":  {time.Second, "ses_b small=false", "", 0},
	} {
		path := writeSession(t, replied, open)
		writeLog(t, path, replied.Add(c.after), `level=ERROR run=1 message="stream error" providerID=p modelID=m session.id=`+
			c.request+` agent=build error.error="AI_APICallError: Too Many Requests"`)
		got := activityOf(path, "/src", c.screen).Trouble
		if got.Kind != c.want || c.want == locks.Limited && got.ResetsAt.Sub(replied).Round(5*time.Minute) != 2*time.Hour {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestOnlyOpenCodesOwnDialogAsksForPermission(t *testing.T) {
	const buttons = "  ┃   Allow once   Allow always   Reject\n  ┃\n"
	path := writeSession(t, replied, open, `{"type":"tool","tool":"edit","state":{"status":"running"}}`)
	for screen, want := range map[string]locks.State{buttons: locks.Waiting, buttons + inputField: locks.Working} {
		if a := activityOf(path, "/src", screen); a.State != want {
			t.Errorf("%q: %+v", screen, a)
		}
	}
}

func TestACallRanOrWasRefusedOrNeverAnswered(t *testing.T) {
	for state, want := range map[string]agents.Outcome{
		`"status":"completed"`:                        agents.Ran,
		`"status":"running","metadata":{"output":""}`: agents.Ran,
		`"status":"running"`:                          agents.Unanswered,
		`"status":"error","error":"` + rejected + `"`: agents.Refused,
	} {
		path := writeSession(t, replied, open, shellCall(state))
		if calls := listCalls(path, replied); len(calls) != 1 || calls[0].Outcome == agents.Unanswered {
			t.Errorf("with no request in the log, %s: %+v", state, calls)
		}
		writeLog(t, path, replied, "level=INFO run=1 message=asking id=per_1")
		if calls := listCalls(path, replied); len(calls) != 1 || calls[0].Outcome != want {
			t.Errorf("%s: %+v", state, calls)
		}
	}
}

func TestSubcommandsAndTheirAliasesAreNoSessions(t *testing.T) {
	for args, helper := range map[string]bool{
		"plug x": true, "generate": true, "--log-level INFO models": true, "run models": false, "--agent debug": false,
	} {
		program := proc.Program{Exe: "/opencode", Argv: strings.Fields("opencode " + args)}
		if seen, ok := agents.New(Definition()).Recognise(program); !ok || (seen.Part == agents.Helper) != helper {
			t.Errorf("%s: %+v, %t", args, seen, ok)
		}
	}
}

func TestATurnThatTheExitCutOffStaysOpen(t *testing.T) {
	for _, reply := range []string{done, done + `,"error":{"name":"MessageAbortedError"}`} {
		for entry, want := range map[string]bool{"process session.id=ses_a": true, "cancel session.id=ses_a": false, "other": false} {
			path := writeSession(t, replied, reply)
			writeLog(t, path, replied, "level=INFO run=1 message="+entry)
			c := locks.Conversation{Root: path, SessionID: "ses_a"}
			if a := describe(c, agents.Look{Files: &locks.Reader{}}).Activity; a.OpenTurn != want {
				t.Errorf("%s, after %q: %+v", reply, entry, a)
			}
		}
	}
}
