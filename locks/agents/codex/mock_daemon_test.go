package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/agenttest"
	"agentwall/proc"
)

const (
	// mockPID is only ever compared with the pid file.
	mockPID = 4242

	idleStatus    = `{"type":"idle"}`
	workingStatus = `{"type":"active","activeFlags":[]}`
	waitingStatus = `{"type":"active","activeFlags":["waitingOnApproval"]}`
)

// mockDaemon plays Codex's daemon for one thread, on a socket of the test's own.
type mockDaemon struct {
	root       string
	definition agents.Definition

	mu sync.Mutex
	mockThread
	// resumes counts the subscriptions, and changes lists the messages that would change the thread.
	resumes int
	changes []string
}

// mockThread is what the daemon says of its thread, as JSON.
type mockThread struct {
	status string
	// questions are replayed after a resume. Items are those of the open turn, and terminals its running commands.
	questions        []string
	items, terminals string
	// refuses is a method that gets an error, and hangsUp closes the connection at an answer.
	refuses string
	hangsUp bool
}

func newMockDaemon(t *testing.T, thread mockThread) *mockDaemon {
	t.Helper()
	d := &mockDaemon{root: t.TempDir(), definition: Definition(), mockThread: thread}
	// A socket's path must be short, so the real one lies elsewhere too.
	short, err := os.MkdirTemp("", "codex")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(short) })
	listener, err := net.Listen("unix", filepath.Join(short, "s"))
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: d, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	agenttest.Put(t, filepath.Join(d.root, "app-server-daemon/daemon.pid"), fmt.Sprintf(`{"pid":%d}`, mockPID))
	control := filepath.Dir(agenttest.Put(t, filepath.Join(d.root, "app-server-control/other")))
	if err := os.Symlink(listener.Addr().String(), filepath.Join(control, "app-server-control.sock")); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d *mockDaemon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	for {
		_, message, err := conn.Read(r.Context())
		replies, goesOn := d.reply(gjson.ParseBytes(message))
		if err != nil || !goesOn {
			return
		}
		for _, reply := range replies {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(reply))
		}
	}
}

func (d *mockDaemon) reply(message gjson.Result) (replies []string, goesOn bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	method, id, result := message.Get("method").Str, message.Get("id").Raw, "{}"
	switch {
	case id == "":
		return nil, true
	case method == "":
		d.changes = append(d.changes, id+" "+message.Get("result").Raw)
		d.questions = slices.DeleteFunc(slices.Clone(d.questions), func(q string) bool { return gjson.Get(q, "id").Raw == id })
		return []string{`{"method":"serverRequest/resolved","params":{"requestId":` + id + `}}`}, !d.hangsUp
	case method == d.refuses:
		return []string{`{"id":` + id + `,"error":{"message":"not now"}}`}, true
	case method == "thread/read":
		result = `{"thread":{"cwd":"/src","status":` + d.status + `}}`
	case method == "thread/resume":
		d.resumes, replies = d.resumes+1, d.questions
		if message.Get("params.initialTurnsPage").Exists() {
			result = `{"initialTurnsPage":{"data":[{"items":[` + d.items + `]}]}}`
		}
	case method == "thread/turns/list":
		result = `{"data":[{"id":"turn","status":"inProgress"}]}`
	case method == "thread/backgroundTerminals/list":
		result = `{"data":[` + d.terminals + `]}`
	case strings.HasPrefix(method, "turn/"):
		d.changes = append(d.changes, method+" "+message.Get("params").Raw)
	}
	return append([]string{`{"method":"configWarning"}`, `{"id":` + id + `,"result":` + result + `}`}, replies...), true
}

func (d *mockDaemon) become(thread mockThread) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mockThread = thread
}

func (d *mockDaemon) seen() (resumes int, changes string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.resumes, strings.Join(d.changes, "\n")
}

func (d *mockDaemon) conversation() locks.Conversation {
	return locks.Conversation{Root: d.root, SessionID: threadID}
}

func (d *mockDaemon) channel() agents.Channel {
	return d.definition.Control.Channel(d.conversation(), mockPID)
}

// awaitActivity scans until the thread has a request, since a scan gives a slow daemon little time.
func (d *mockDaemon) awaitActivity(t *testing.T) locks.Activity {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		look := agenttest.LookAt("")
		look.Shared, look.Owner = true, &proc.Process{Identity: proc.Identity{PID: mockPID}}
		if activity := d.definition.Describe(d.conversation(), look).Activity; activity.Request.ID != "" {
			return activity
		}
	}
	t.Fatal("the thread never had a request")
	return locks.Activity{}
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always has a JSON form
	return string(encoded)
}

func question(method string, id int, item, rest string) string {
	return fmt.Sprintf(`{"method":%q,"id":%d,"params":{%s,"threadId":%q,"itemId":%q}}`, method, id, rest, threadID, item)
}

func commandQuestionFor(id int, item, script string) string {
	return question(commandApproval, id, item, `"cwd":"/src","command":"/bin/bash -lc '`+script+`'"`)
}

func waitingOn(questions ...string) mockThread {
	return mockThread{status: waitingStatus, questions: questions}
}
