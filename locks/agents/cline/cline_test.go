package cline

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

const (
	id      = "1798518710534_abcde"
	metrics = `"modelInfo":{"id":"big","provider":"local"},"metrics":{"inputTokens":900,"outputTokens":42,"cacheReadTokens":800}`
	reply   = `{"id":"m2","role":"assistant","content":[{"type":"text","text":"done"}],"ts":NOW,` + metrics + `}`
	call    = `{"id":"m2","role":"assistant","content":[{"type":"tool_use","input":{"commands":["make"]}}],"ts":NOW,` + metrics + `}`
	failure = `{"role":"assistant","content":[{"type":"text","text":"bad api key"}],"ts":NOW,"metadata":{"displayRole":"error"}}`
)

func someSession(t *testing.T, status, metadata, mode string, messages ...string) locks.Conversation {
	c := locks.Conversation{SessionID: id, Root: t.TempDir()}
	agenttest.Put(t, manifestPath(c.Root, id), fmt.Sprintf(
		`{"status":%q,"cwd":"/p","interactive":true,"provider":"first","model":"small","metadata":{%s"title":"Billing"}}`, status, metadata))
	prompt := `{"role":"user","content":[{"type":"text","text":"<user_input mode=\"` + mode + `\">go</user_input>"}],"ts":NOW}`
	all := strings.Join(append([]string{prompt}, messages...), ",")
	agenttest.Put(t, messagesPath(c.Root, id), `{"messages":[`, strings.ReplaceAll(all, "NOW", fmt.Sprint(time.Now().UnixMilli())), `]}`)
	return c
}

func TestTheManifestAndTheMessagesGiveTheState(t *testing.T) {
	for _, c := range []struct {
		status, last, want, trouble string
		open                        bool
	}{
		{"idle", reply, "idle|", "", false},
		{"pending", call, "waiting|allow make?", "", true},
		{"running", call, "working|make", "", true},
		{"idle", call, "idle|", "", false},
		{"failed", call, "working|make", "", true},
		{"failed", reply, "idle|", "", false},
		{"idle", reply + "," + failure, "idle|", "authentication failed", false},
		{"a-later-status", reply, "unknown|", "", false},
	} {
		s := describe(someSession(t, c.status, "", "act", c.last), agenttest.LookAt(""))
		a := s.Activity
		if agenttest.Brief(s) != c.want+"|Billing|big 942/0" || a.OpenTurn != c.open || a.Trouble.Cause != c.trouble || a.LastPrompt != "go" {
			t.Errorf("%s after %s is %+v", c.status, c.last, a)
		}
	}
}

func TestAResumeAllowsNoMoreAndKeepsItsProvider(t *testing.T) {
	const on, off, route = `"autoApproveTools":true,`, `"autoApproveTools":false,`, " --provider local --model big"
	for _, c := range []struct{ launch, metadata, mode, want string }{
		{"", "", "act", " --auto-approve false" + route},
		{"", off, "act", " --auto-approve false" + route},
		{"", on, "act", route},
		{"--auto-approve false", on, "act", " --auto-approve false" + route},
		{"--auto-approve true", off, "act", " --auto-approve false" + route},
		{"--yolo", off, "act", " --auto-approve false" + route},
		{"--autoapprove fix~it", "", "act", " --autoapprove true" + route},
		{"--thinking -P local -m big", on, "plan", " --thinking medium -P local -m big --plan"},
	} {
		session := someSession(t, "idle", c.metadata, c.mode, reply)
		seen, _ := agents.New(Definition()).Recognise(proc.Program{Exe: "/bin/.cline", Argv: agenttest.Split(".cline " + c.launch)})
		session.Fill(seen.Conversation)
		command, err := resume(session, "/home", nil)
		if got := strings.Join(command.Argv, " "); err != nil || got != "cline --id "+id+c.want || command.Dir != "/p" {
			t.Errorf("%q with %s comes back as %q (%v)", c.launch, c.metadata, got, err)
		}
	}
	if command, err := resume(someSession(t, "idle", "", "act", strings.Replace(reply, "local", "--yolo", 1)), "/home", nil); err == nil {
		t.Errorf("a record's flag was taken for a provider: %q", command.Argv)
	}
}

func TestEachRecordNamesTheProcessThatOpenedASession(t *testing.T) {
	root, at := t.TempDir(), time.Now().UTC()
	iso := at.Format("2006-01-02T15:04:05.000Z")
	agenttest.Execute(t, filepath.Join(root, "db", "sessions.db"), `CREATE TABLE sessions (session_id, pid, started_at, is_subagent);
		INSERT INTO sessions VALUES ('own', 10, ?1, 0), ('sub', 10, ?1, 1), ('old', 10, '2020-01-01T00:00:00.000Z', 0)`, iso)
	agenttest.Execute(t, filepath.Join(root, "db", "hub-events-hub-production.db"), `
		CREATE TABLE hub_events (event, session_id, envelope_json, created_at);
		INSERT INTO hub_events VALUES ('hub.client.registered', NULL, '{"payload":{"clientId":"a","metadata":{"pid":20}}}', ?1),
			('hub.client.registered', NULL, '{"payload":{"clientId":"b","metadata":{"pid":21}}}', ?1),
			('session.created', 'hosted', '{"payload":{"session":{"createdByClientId":"a"}}}', ?1)`, at.UnixMilli())
	agenttest.Put(t, filepath.Join(root, "logs", "cline.log"),
		`{"time":"`+iso+`","pid":30,"event":"session.started","properties":{"sessionId":"logged"}}`)
	var got []string
	for _, w := range openedSince(root, "", at.Add(-time.Minute), &locks.Reader{}) {
		got = append(got, fmt.Sprint(w.SessionID, " ", w.OpenedBy))
	}
	if slices.Sort(got); !slices.Equal(got, []string{"hosted 20", "logged 30", "own 10"}) {
		t.Errorf("opened: %q", got)
	}
}

func TestAToolOfTheHubIsNotGivenToTheTerminalThatStartedTheHub(t *testing.T) {
	agent, env := agents.New(Definition()), agents.Env{"CLINE_CONNECTOR_CLI_LAUNCH": "{}"}
	_, own := agent.Mark(env)
	env["CLINE_NO_INTERACTIVE"] = "1"
	if _, hubs := agent.Mark(env); !own || hubs {
		t.Errorf("marked: a terminal's tool %v, the hub's %v", own, hubs)
	}
}

func TestACallsCachedTokensAreCountedOnce(t *testing.T) {
	c, found := someSession(t, "idle", "", "act", reply, failure), agents.UsageFound{}
	if err := readUsage(usage.Records(c.Root)[0], nil, &found); err != nil || len(found.Calls) != 1 || len(found.Problems) > 0 {
		t.Fatalf("%v: %+v", err, found)
	}
	if got := found.Calls[0]; got.Tokens != (agents.Tokens{Input: 100, Output: 42, CacheRead: 800}) || got.Session != id || got.Folder != "/p" {
		t.Errorf("counted %+v", got)
	}
}
