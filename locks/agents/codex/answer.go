package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

const (
	// allowOnce and refuse are the first and the last option of the terminal's dialog. A refusal also ends the turn.
	allowOnce = "accept"
	refuse    = "cancel"
	// replayTimeout ends the wait for a request that somebody else has just answered.
	replayTimeout = 5 * time.Second
)

var errRequestGone = &agents.Obstacle{Reason: "that request is no longer open", Hint: "look at what it asks now"}

// Answer replies to the daemon's own id of the request. The daemon never uses one twice, so a late reply reaches no other request.
func (ch channel) Answer(ctx context.Context, request locks.Request, allow bool) error {
	defer ch.daemons.forget()
	client, view, err := ch.connect(ctx)
	if err != nil {
		return err
	}
	defer client.close()
	if !awaitsApproval(view) {
		return errRequestGone
	}
	replay, cancel := context.WithTimeout(ctx, replayTimeout)
	defer cancel()
	open, err := client.readApproval(replay, ch.thread.SessionID, view)
	if err != nil {
		return unreachable(err)
	}
	isOpen := func() bool { return slices.ContainsFunc(client.questions, hasID(open.rpcID)) }
	if request.ID == "" || open.request != request || !isOpen() {
		return errRequestGone
	}
	decision := refuse
	if allow {
		decision = allowOnce
	}
	err = sendJSON(ctx, client, rpcDecision{ID: json.RawMessage(open.rpcID), Result: map[string]string{"decision": decision}})
	for err == nil && isOpen() {
		_, err = client.receive(ctx)
	}
	if err != nil {
		return fmt.Errorf("the daemon did not confirm the answer: %w", err)
	}
	return nil
}

type rpcDecision struct {
	ID     json.RawMessage   `json:"id"`
	Result map[string]string `json:"result"`
}
