package codex

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// outcome reads the rollout. That has nothing of an allowed command until it ends or yields, so the daemon is asked about those.
func (a codex) outcome(c locks.Conversation, request locks.Request, files *locks.Reader) agents.RequestOutcome {
	item := request.ID[:max(0, strings.LastIndex(request.ID, idSeparator))]
	if item == "" {
		return agents.StillOpen
	}
	path := a.rollouts.find(c.Root, c.SessionID, files)
	// A refused file change leaves only the end of its turn. That is read first, so that an allowed one cannot come in between.
	dropped := changeHeading.MatchString(request.Text) && wasAborted(path)
	switch fate := readFate(path, item); {
	case fate == agents.Ran, fate == "" && slices.Contains(runningCalls(c), item):
		return agents.Allowed
	case fate == agents.Refused, dropped:
		return agents.Denied
	}
	return agents.StillOpen
}

// changeHeading is how describeChanges starts.
var changeHeading = regexp.MustCompile(`^(add|delete|update) "`)

// wasAborted reports that the last turn has been cut short.
func wasAborted(path string) bool {
	for text := range locks.Backwards(path) {
		switch gjson.GetBytes(text, "payload.type").Str {
		case "turn_aborted":
			return true
		case "task_started", "task_complete":
			return false
		}
	}
	return false
}

// readFate says what became of the newest call with this id. For a script, that is what became of the first call that it made.
func readFate(path, id string) (fate agents.Outcome) {
	var scripted agents.Outcome
	for text := range locks.Backwards(path) {
		payload := gjson.GetBytes(text, "payload")
		kind, item := payload.Get("type").Str, payload.Get("item.id").Str
		switch ours := payload.Get("call_id").Str == id; {
		case kind == "item_completed" && item == id:
			return outcomeOfStatus[payload.Get("item.status").Str]
		case kind == "item_completed" && strings.HasPrefix(item, scriptedItem):
			scripted = outcomeOfStatus[payload.Get("item.status").Str]
		case ours && strings.HasSuffix(kind, "_call_output"):
			fate = outcomeOfOutput(payload.Get("output").Str)
		case ours && isCall(kind) && payload.Get("name").Str == scriptTool:
			return scripted
		case ours && isCall(kind):
			return fate
		}
	}
	return fate
}

// runningCalls lists the calls whose processes run in the thread. It is empty where no daemon has the thread.
func runningCalls(c locks.Conversation) (ids []string) {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	client, err := dialDaemon(ctx, c.Root)
	if err != nil {
		return nil
	}
	defer client.close()
	if _, err := client.readLoaded(ctx, c.SessionID); err != nil {
		return nil
	}
	result, _ := client.call(ctx, "thread/backgroundTerminals/list", rpcParams{ThreadID: c.SessionID})
	for _, terminal := range result.Get("data").Array() {
		ids = append(ids, terminal.Get("itemId").Str)
	}
	return ids
}

func (a codex) prompts(c locks.Conversation, since time.Time, files *locks.Reader) (prompts []string) {
	// The record's times are cut to milliseconds.
	since = since.Truncate(time.Millisecond)
	for text := range locks.Backwards(a.rollouts.find(c.Root, c.SessionID, files)) {
		line := gjson.ParseBytes(text)
		at := locks.Time(line.Get("timestamp"))
		if at.IsZero() {
			continue
		}
		if at.Before(since) {
			break
		}
		switch payload := line.Get("payload"); {
		case payload.Get("type").Str == "user_message":
			prompts = append(prompts, payload.Get("message").Str)
		case payload.Get("type").Str == "item_completed" && payload.Get("item.type").Str == "UserMessage":
			prompts = append(prompts, payload.Get("item.content.#(text).text").Str)
		}
	}
	slices.Reverse(prompts)
	return prompts
}
