package codex

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

const useTerminal = "do it in Codex's own terminal: Enter on its row in the dashboard jumps there"

func (a codex) control() agents.Control {
	return agents.Control{
		Channel: func(c locks.Conversation, daemon int) agents.Channel {
			if daemon == 0 {
				return nil
			}
			return channel{thread: c, daemon: daemon, daemons: a.daemons}
		},
		Keyboard: &agents.Keyboard{
			AnswerKey: answerKey, InterruptKeys: interruptKeys,
			CheckInputEmpty: checkInputEmpty, CheckInputHolds: checkInputHolds, CheckPrompt: checkPrompt,
		},
		Outcome: a.outcome, RecordsAllowedLate: true, Prompts: a.prompts,
	}
}

// channel reaches one thread through the daemon that runs it, as one more client beside its terminal.
type channel struct {
	thread  locks.Conversation
	daemon  int
	daemons *daemonCache
}

// connect also gives the daemon's view of the thread, which is known to be loaded. Its error is always an Obstacle.
func (ch channel) connect(ctx context.Context) (*daemonClient, gjson.Result, error) {
	if !managesDaemon(ch.thread.Root, ch.daemon) {
		return nil, gjson.Result{}, &agents.Obstacle{
			Reason: "it runs in a Codex server that an app started for itself, and that takes no other client", Hint: "do it in that app",
		}
	}
	client, err := dialDaemon(ctx, ch.thread.Root)
	if err != nil {
		return nil, gjson.Result{}, unreachable(err)
	}
	view, err := client.readLoaded(ctx, ch.thread.SessionID)
	if err != nil {
		client.close()
		return nil, gjson.Result{}, unreachable(err)
	}
	return client, view, nil
}

// unreachable is for a failure that came before anything was changed.
func unreachable(err error) error {
	return &agents.Obstacle{Reason: "its thread cannot be reached through Codex's daemon: " + err.Error(), Hint: useTerminal}
}

// refusalOf makes an Obstacle of the daemon's own refusal. After any other error, the daemon may have acted.
func refusalOf(err error) error {
	if refusal, refused := errors.AsType[rpcError](err); refused {
		return &agents.Obstacle{Reason: "Codex's daemon refused: " + refusal.Error(), Hint: useTerminal}
	}
	return err
}

func isActive(view gjson.Result) bool { return view.Get("status.type").Str == "active" }

func awaitsApproval(view gjson.Result) bool {
	return strings.Contains(view.Get("status.activeFlags").Raw, `"waitingOnApproval"`)
}

// Interrupt does what Esc does in the terminal, so a command that the turn started runs on.
func (ch channel) Interrupt(ctx context.Context) error {
	defer ch.daemons.forget()
	client, view, err := ch.connect(ctx)
	if err != nil {
		return err
	}
	defer client.close()
	noTurn := &agents.Obstacle{Reason: "it has no turn under way", Hint: "there is nothing to interrupt"}
	if !isActive(view) {
		return noTurn
	}
	turns, err := client.call(ctx, "thread/turns/list", rpcParams{ThreadID: ch.thread.SessionID, Limit: 1, ItemsView: "notLoaded"})
	if err != nil {
		return unreachable(err)
	}
	turn := turns.Get("data.0")
	if turn.Get("status").Str != "inProgress" {
		return noTurn
	}
	_, err = client.call(ctx, "turn/interrupt", rpcParams{ThreadID: ch.thread.SessionID, TurnID: turn.Get("id").Str})
	return refusalOf(err)
}

// Send gives the turn nothing but its text, so the thread keeps its model, sandbox and approval policy.
func (ch channel) Send(ctx context.Context, text string) error {
	if !utf8.ValidString(text) {
		return &agents.Obstacle{Reason: "the text is not valid UTF-8, so Codex would get other characters", Hint: "convert it to UTF-8"}
	}
	client, view, err := ch.connect(ctx)
	if err != nil {
		return err
	}
	defer client.close()
	switch {
	case isActive(view):
		// The daemon would add the text to the running turn.
		return &agents.Obstacle{Reason: "it is in the middle of a turn", Hint: "wait until it is idle, or interrupt it"}
	case view.Get("canAcceptDirectInput").Type == gjson.False:
		return &agents.Obstacle{Reason: "this thread takes prompts only from the agent that started it", Hint: "send the text to that one"}
	}
	_, err = client.call(ctx, "turn/start", rpcParams{ThreadID: ch.thread.SessionID, Input: []rpcInput{{Type: "text", Text: text}}})
	return refusalOf(err)
}
