package codex

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

func isCall(kind string) bool { return kind == "function_call" || kind == "custom_tool_call" }

const (
	patchTool = "apply_patch"
	// scriptTool runs JavaScript that calls the other tools. Most models get no other.
	scriptTool = "exec"
	// scriptedItem starts the id of a call that a script has made.
	scriptedItem = "exec-"
)

var (
	// patchedFile finds the first file of a patch, also inside a script's string.
	patchedFile     = regexp.MustCompile(`\*\*\* (?:Add|Update|Delete) File: ([^\n\\]+)`)
	scriptedTool    = regexp.MustCompile(`\btools\.(\w+)`)
	scriptedCommand = regexp.MustCompile(`\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*")`)
)

func describeCall(payload gjson.Result) string {
	tool, input := payload.Get("name").Str, locks.Excerpt(inputOf(payload))
	if first := scriptedTool.FindStringSubmatch(input); tool == scriptTool && first != nil {
		tool = first[1]
	}
	if command := commandInScript(input); tool == "exec_command" && command != "" {
		return command
	}
	if file := patchedFile.FindStringSubmatch(input); tool == patchTool && file != nil {
		return patchTool + " " + filepath.Base(file[1])
	}
	return agents.DescribeCall(tool, gjson.Parse(payload.Get("arguments").Str))
}

// commandInScript is the first command that a script spells out, or "".
func commandInScript(script string) string {
	if literal := scriptedCommand.FindStringSubmatch(script); literal != nil {
		return gjson.Parse(literal[1]).Str
	}
	return ""
}

// inputOf is the patch or the script of a call.
func inputOf(payload gjson.Result) string {
	return cmp.Or(payload.Get("input").Str, gjson.Get(payload.Get("arguments").Str, "input").Str)
}

// listCalls covers sub-agents too, since each is a thread with a rollout of its own.
func listCalls(root string, since time.Time) (calls []agents.Call) {
	for path := range agents.RecordsSince(filepath.Join(root, "sessions"), since) {
		calls = append(calls, agents.ReadCalls(path, agents.Call{SessionID: rolloutID(path)}, since, readCall)...)
	}
	return calls
}

// readCall leaves a call with no result undecided, since in the rollout one that waits for approval looks like one that runs.
func readCall(l *agents.CallLog, line gjson.Result, at time.Time) {
	payload := line.Get("payload")
	switch kind, id := payload.Get("type").Str, payload.Get("call_id").Str; {
	case isCall(kind):
		l.Started(id, describeCall(payload), at)
	case strings.HasSuffix(kind, "_call_output"):
		l.Ended(id, at)
		l.Decided(id, outcomeOfOutput(payload.Get("output").Str))
	case kind == "item_completed":
		l.Decided(payload.Get("item.id").Str, outcomeOfStatus[payload.Get("item.status").Str])
	}
}

var outcomeOfStatus = map[string]agents.Outcome{"completed": agents.Ran, "failed": agents.Ran, "declined": agents.Refused}

// These match only Codex's own words at the start of a result, and never what a command printed.
var (
	ranOutput     = regexp.MustCompile(`^(Chunk ID: .*\n)?(Wall time: .*\n)?(Process (exited|running) with|Exit code:) `)
	refusedOutput = regexp.MustCompile(`^(exec_command failed.*Rejected\(|(exec command|patch) rejected|approval policy is )`)
)

func outcomeOfOutput(output string) agents.Outcome {
	switch {
	case ranOutput.MatchString(output):
		return agents.Ran
	case refusedOutput.MatchString(output):
		return agents.Refused
	}
	return ""
}
