package codex

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const someChanges = `{"items":[{"id":"other","status":"inProgress","changes":[{"path":"/x","kind":{"type":"add"}}]},
{"id":"a","status":"inProgress","changes":[
{"path":"/src/old","kind":{"type":"update","move_path":"/src/new"},"diff":"@@ -1 +1 @@\n-a\n+b\n"},
{"path":"/src/gone","kind":{"type":"delete"},"diff":"add \"/fake\"\nend"}]}]}`

// approvalCases have a request of the daemon, and its text. That is "" where it must be left to the terminal.
var approvalCases = []struct{ method, params, want string }{
	{commandApproval, `"command":` + quoted(`/bin/bash -lc "echo \"it's\" "'$HOME # x`+"\n  make'"), "echo \"it's\" $HOME # x\n  make"},
	{commandApproval, `"command":"/tmp/bash -lc ls"`, "/tmp/bash -lc ls"},
	{commandApproval, `"command":"/bin/../tmp/bash -lc ls"`, "/bin/../tmp/bash -lc ls"},
	{commandApproval, `"command":"/usr/bin/python3 -c ls"`, "/usr/bin/python3 -c ls"},
	{commandApproval, `"command":"/bin/sh -c ls more"`, "/bin/sh -c ls more"},
	{commandApproval, `"command":"ls","cwd":"/src","kind":"command","environmentId":"local","approvalId":null`, "ls"},
	{commandApproval, `"command":"ls","cwd":"/etc"`, "ls\n# in the folder \"/etc\""},
	{commandApproval, `"command":"ls","environmentId":"far"`, "ls\n# in the environment \"far\""},
	{commandApproval, `"command":"ls","additionalPermissions":{"network": true}`, "ls\n# with the added permissions {\"network\":true}"},
	{commandApproval, `"command":"ls","availableDecisions":["accept",{"more":1},"cancel"]`, "ls"},
	{commandApproval, `"command":"ls","availableDecisions":["acceptForSession","cancel"]`, ""},
	{commandApproval, `"command":"ls","kind":"writeStdin"`, ""},
	{commandApproval, `"command":"ls","approvalId":"part"`, ""},
	{commandApproval, `"command":"ls","networkApprovalContext":{"host":"h"}`, ""},
	{commandApproval, `"command":null,"cwd":"/etc"`, ""},
	{
		changeApproval, `"grantRoot":null`,
		"update \"/src/old\" and move it to \"/src/new\"\n@@ -1 +1 @@\n-a\n+b\ndelete \"/src/gone\"\n-add \"/fake\"\n-end",
	},
	{changeApproval, `"grantRoot":"/"`, ""},
	{changeApproval, `"itemId":"unlisted"`, ""},
	{"mcpServer/elicitation/request", `"command":"ls"`, ""},
}

func TestARequestSaysAllThatItWouldAllow(t *testing.T) {
	for _, c := range approvalCases {
		got := parseApproval(gjson.Parse(question(c.method, 3, "a", c.params)), gjson.Parse(someChanges), "/src").request
		if got.Text != c.want || (got.ID == "a.3") != (c.want != "") {
			t.Errorf("%s gives %q, want %q", c.params, got, c.want)
		}
	}
}

// FuzzDaemonMessages takes one message a line. Whatever they are, a request that can be answered is an approval of a
// known kind, its id names the daemon's own, and the daemon's confirmation closes it.
func FuzzDaemonMessages(f *testing.F) {
	for _, c := range approvalCases {
		f.Add(question(c.method, 3, "a", c.params)+"\n"+`{"method":"serverRequest/resolved","params":{"requestId":2}}`, someChanges)
	}
	f.Add(`{"method":"`+commandApproval+`","id":007,"params":{"itemId":"a","command":"ls"}}`, "")
	f.Fuzz(func(t *testing.T, messages, turn string) {
		var client daemonClient
		for line := range strings.Lines(messages) {
			client.track(gjson.Parse(line))
		}
		for _, question := range slices.Clone(client.questions) {
			open := parseApproval(question, gjson.Parse(turn), "/src")
			if open == (approval{}) {
				continue
			}
			if method := question.Get("method").Str; method != commandApproval && method != changeApproval {
				t.Fatalf("%s can be answered", method)
			}
			if open.request.Text == "" || !strings.HasSuffix(open.request.ID, idSeparator+open.rpcID) || !json.Valid([]byte(open.rpcID)) {
				t.Fatalf("%s gives %+v", question.Raw, open)
			}
			before := len(client.questions)
			client.track(gjson.Parse(`{"method":"serverRequest/resolved","params":{"requestId":` + open.rpcID + `}}`))
			if len(client.questions) != before-1 {
				t.Fatalf("closing %s closed %d requests", open.rpcID, before-len(client.questions))
			}
		}
	})
}
