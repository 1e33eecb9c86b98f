package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks/agents"
)

// listCalls reads projects/PROJECT/ID.jsonl, and the sub-agents' records under projects/PROJECT/ID/.
func listCalls(root string, since time.Time) (calls []agents.Call) {
	for path, parts := range agents.RecordsSince(filepath.Join(root, "projects"), since) {
		if len(parts) < 2 {
			continue
		}
		template := agents.Call{SessionID: agents.AsSessionID(strings.TrimSuffix(parts[1], ".jsonl")), SubAgent: len(parts) > 2}
		calls = append(calls, agents.ReadCalls(path, template, since, func(l *agents.CallLog, line gjson.Result, at time.Time) {
			l.Template.SubAgent = template.SubAgent || line.Get("isSidechain").Bool()
			readCallLine(l, line, at)
		})...)
	}
	return calls
}

func readCallLine(l *agents.CallLog, line gjson.Result, at time.Time) {
	switch line.Get("type").Str {
	case "call-started":
		l.Started(line.Get("toolUseId").Str, agents.DescribeCall(line.Get("name").Str, line.Get("input")), at)
		l.Ran(line.Get("toolUseId").Str)
	case "assistant", "user":
		for _, block := range line.Get("message.content").Array() {
			if id := block.Get("tool_use_id").Str; id != "" {
				l.Ended(id, at)
				l.Decided(id, outcomeOfResult(line, block))
			} else if block.Get("type").Str == "tool_use" {
				id, tool := block.Get("id").Str, block.Get("name").Str
				l.Started(id, agents.DescribeCall(tool, block.Get("input")), at)
				if tool == "Bash" && !l.Template.SubAgent && !isCopied(line) && recordsStarts(line) {
					l.Decided(id, agents.Unanswered)
				}
			}
		}
	}
}

// outcomeOfResult leaves an error open unless it says which side it came from: one is also made up for an interrupted call.
func outcomeOfResult(line, result gjson.Result) agents.Outcome {
	text := result.Get("content").Str
	switch {
	case line.Get("toolDenialUnanswered").Exists() && line.Get("toolDenialUnanswered").Type != gjson.False:
		return agents.Unanswered
	case line.Get("toolDenialBeforeRun").Bool(), line.Get("permissionDecision.decision").Str == "reject":
		return agents.Refused
	case !result.Get("is_error").Bool(), strings.HasPrefix(text, "Exit code "):
		return agents.Ran
	// The input was not valid, or a rule blocked it.
	case agents.StartsWithAny(text, []string{"<tool_use_error>InputValidationError", "<tool_use_error>Blocked", "Permission to use "}):
		return agents.Refused
	}
	return ""
}

// recordsStarts reports a line of a version that writes call-started when a shell command is let run.
func recordsStarts(line gjson.Result) bool {
	version := make([]int, 3)
	_, err := fmt.Sscanf(line.Get("version").Str, "%d.%d.%d", &version[0], &version[1], &version[2])
	return err == nil && slices.Compare(version, []int{2, 1, 358}) >= 0 && line.Get("requestRef").Exists()
}
