package codex

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents/agenttest"
)

func FuzzCodexKeyboard(f *testing.F) {
	agenttest.FuzzKeyboard(f, Definition().Control.Keyboard, agenttest.CommandRequest,
		strings.Replace(commandDialog, "make one &&\n    make two", "rm -r build", 1), commandDialog,
		"• Working (2s • esc to interrupt)\n\n› ‸\x1b[2mAsk Codex\x1b[0m\n\n  ? for shortcuts", "› rm -r build‸\n\n  gpt-5 · ~/src")
}

// FuzzDaemonReplies has the daemon describe its thread with any status. A thread is changed only if that status is a known one.
func FuzzDaemonReplies(f *testing.F) {
	for _, status := range []string{idleStatus, workingStatus, waitingStatus, `{"type":"notLoaded"}`, `{"type":["idle"]}`, `"`} {
		f.Add(status, `{"type":"commandExecution","id":"a"}`)
	}
	f.Fuzz(func(t *testing.T, status, items string) {
		daemon := newMockDaemon(t, mockThread{status: status, items: items, terminals: items, questions: []string{commandQuestionFor(1, "a", "make")}})
		ctx, cancel := context.WithTimeout(t.Context(), approvalTimeout)
		defer cancel()
		sendErr, interruptErr := daemon.channel().Send(ctx, "go on"), daemon.channel().Interrupt(ctx)
		if sendErr == nil && interruptErr == nil {
			t.Error("the thread passed both for idle and for working")
		}
		if _, changes := daemon.seen(); changes != "" && !strings.ContainsAny(status, `\`) &&
			!slices.ContainsFunc([]string{"idle", "active", "systemError"}, func(word string) bool { return strings.Contains(status, word) }) {
			t.Errorf("a thread that is not loaded got %s", changes)
		}
		if daemon.channel().Answer(ctx, locks.Request{ID: "another" + idSeparator + "1", Text: "make"}, true) == nil {
			t.Error("a request that is not open was answered")
		}
	})
}

// FuzzPolicy checks that a thread's record can put only known words on a command line.
func FuzzPolicy(f *testing.F) {
	f.Add(`{"approval_policy":"--yolo","sandbox_policy":{"type":"workspace-write","writable_roots":["/a"]}}`)
	f.Add(`{"cwd":"/p","approval_policy":"never","permission_profile":{"type":"managed","network":"restricted","file_system":{"entries":[` +
		`{"path":{"type":"special","value":{"kind":"root"}},"access":"read"},{"path":{"type":"path","path":"/p"},"access":"write"}]}}}`)
	f.Fuzz(func(t *testing.T, record string) {
		p := parsePolicy(gjson.Parse(record))
		if !slices.Contains(append([]string{"", custom}, sandboxes...), p.sandbox) || !slices.Contains([]string{"", custom, "never", "on-request"}, p.approval) {
			t.Errorf("got %+v", p)
		}
	})
}
