package claude

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc/safetext"
	"agentwall/proc/screen"
)

// notPermissions are the tools whose dialog is a question or a choice of mode, and those that only start a subagent.
var notPermissions = []string{"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "Agent", "Task"}

// noteRequest finds the call that a permission prompt is about. The marker says only that one is open.
func noteRequest(a *locks.Activity, c locks.Conversation, transcript string, look agents.Look) {
	marker := filepath.Join(c.Root, "sessions", strconv.Itoa(look.Owner.PID)+".json")
	status, _ := look.Files.Summarise("status", marker, func() locks.Summary {
		return locks.Summary{Activity: markerStatus(gjson.ParseBytes(locks.Slurp(marker)))}
	})
	if !status.Activity.Approval {
		return
	}
	var waiting []locks.Activity
	for _, path := range withSubagents(transcript, look.Files) {
		s, _ := look.Files.Summarise("request", path, func() locks.Summary { return locks.Summary{Activity: firstWaitingCall(path)} })
		if s.Activity.Request.ID != "" && s.Activity.Since.After(look.Owner.Started.Add(-time.Second)) {
			waiting = append(waiting, s.Activity)
		}
	}
	// Several subagents can wait at once, and only the screen says whose turn it is.
	if len(waiting) > 1 && look.Screen != nil {
		waiting = shownAmong(waiting, look.Screen())
	}
	if len(waiting) == 1 {
		a.Request, a.Doing = waiting[0].Request, waiting[0].Doing
	}
}

// shownAmong keeps the calls that a masked screen's dialog could be about.
func shownAmong(waiting []locks.Activity, lines []string) []locks.Activity {
	shown := screen.Screen{Lines: lines}
	if rule := shown.LastRow(len(lines), func(line string) bool { return strings.HasPrefix(line, solidLine) }); rule >= 0 {
		shown.Width = strings.Count(lines[rule], solidLine)
	}
	d, found := findDialog(shown)
	return slices.DeleteFunc(waiting, func(a locks.Activity) bool {
		call := gjson.Parse(a.Request.Call)
		return !found || !d.isAbout(call) && !d.isAboutCommand(safetext.Lines(call.Get("input.command").Str))
	})
}

func withSubagents(transcript string, files *locks.Reader) []string {
	if transcript == "" {
		return nil
	}
	paths, dir := []string{transcript}, filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
	names, _ := files.List(dir)
	for _, name := range names {
		if strings.HasSuffix(name, ".jsonl") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// firstWaitingCall is the oldest call of a transcript's last reply that has neither begun nor ended.
// The calls of one reply are asked about in their order.
func firstWaitingCall(path string) (waiting locks.Activity) {
	settled, lastReply := map[string]bool{}, ""
	for text := range locks.Backwards(path) {
		if bytes.HasPrefix(text, []byte(`{"type":"api-request`)) {
			continue
		}
		line := gjson.ParseBytes(text)
		switch line.Get("type").Str {
		case "call-started":
			settled[line.Get("toolUseId").Str] = true
		case "user":
			for _, id := range line.Get("message.content.#.tool_use_id").Array() {
				settled[id.Str] = true
			}
		case "assistant":
			reply := line.Get("message.id").Str
			if lastReply = cmp.Or(lastReply, reply); reply != lastReply {
				return waiting
			}
			for _, call := range slices.Backward(line.Get(`message.content.#(type=="tool_use")#`).Array()) {
				id, tool := call.Get("id").Str, call.Get("name").Str
				// A line that is still being written could hold only the start of a command.
				if settled[id] || slices.Contains(notPermissions, tool) || !line.Get("timestamp").Exists() || !gjson.ValidBytes(text) {
					continue
				}
				waiting.Request = locks.Request{ID: id, Text: requestText(tool, call.Get("input")), Call: call.Raw}
				waiting.Doing, waiting.Since = agents.DescribeCall(tool, call.Get("input")), locks.Time(line.Get("timestamp"))
			}
		}
	}
	return waiting
}

// requestText is all that a call would do.
func requestText(tool string, input gjson.Result) string {
	path := input.Get("file_path").Str
	switch tool {
	case "Bash":
		if input.Get("dangerouslyDisableSandbox").Bool() {
			return "# outside the sandbox\n" + input.Get("command").Str
		}
		return input.Get("command").Str
	case "Read":
		return "Read " + path
	case "Write":
		return "Write " + path + marked("+ ", input.Get("content").Str)
	case "Edit":
		if input.Get("replace_all").Bool() {
			path += ", at every match"
		}
		return "Edit " + path + marked("- ", input.Get("old_string").Str) + marked("+ ", input.Get("new_string").Str)
	}
	lines := []string{tool}
	for name, value := range input.ForEach {
		lines = append(lines, name.Str+": "+value.String())
	}
	return strings.Join(lines, "\n")
}

// marked gives each line of a text after a line break and a mark.
func marked(mark, text string) string {
	var all strings.Builder
	for line := range strings.Lines(text) {
		all.WriteString("\n" + mark + strings.TrimRight(line, "\r\n"))
	}
	return all.String()
}

func outcome(c locks.Conversation, request locks.Request, files *locks.Reader) agents.RequestOutcome {
	for _, path := range withSubagents(findTranscript(c, files, true), files) {
		found := agents.StillOpen
		for text := range locks.Backwards(path) {
			if !bytes.Contains(text, []byte(request.ID)) {
				continue
			}
			line := gjson.ParseBytes(text)
			if line.Get("type").Str == "call-started" && line.Get("toolUseId").Str == request.ID {
				return agents.Allowed
			}
			for _, block := range line.Get("message.content").Array() {
				if block.Get("tool_use_id").Str == request.ID {
					found = answerIn(line, block)
				} else if block.Get("id").Str == request.ID {
					return found
				}
			}
		}
	}
	return agents.StillOpen
}

func answerIn(line, result gjson.Result) agents.RequestOutcome {
	denials := []string{"The user doesn't want to proceed", "Permission for this tool use was denied"}
	switch outcome := outcomeOfResult(line, result); {
	case outcome.NeverRan(), result.Get("is_error").Bool() && agents.StartsWithAny(result.Get("content").Str, denials):
		return agents.Denied
	case outcome == agents.Ran, line.Get("permissionDecision.decision").Str == "accept":
		return agents.Allowed
	}
	return agents.StillOpen
}

// pasteTag is what Claude Code puts before and after a long text that was pasted.
var pasteTag = regexp.MustCompile(`\A\s*<pasted_content id="\w+">\n|\n</pasted_content id="\w+">\s*\z`)

func withoutPasteTags(prompt string) string {
	if !strings.Contains(prompt, "<pasted_content") {
		return prompt
	}
	return pasteTag.ReplaceAllString(prompt, "")
}

func promptsSince(c locks.Conversation, since time.Time, files *locks.Reader) (prompts []string) {
	for text := range locks.Backwards(findTranscript(c, files, true)) {
		line := gjson.ParseBytes(text)
		if line.Get("type").Str != "user" || line.Get("isMeta").Bool() || line.Get("isSidechain").Bool() {
			continue
		}
		if locks.Time(line.Get("timestamp")).Before(since) {
			break
		}
		if prompt := textOf(line.Get("message")); prompt != "" {
			prompts = append(prompts, withoutPasteTags(prompt))
		}
	}
	slices.Reverse(prompts)
	return prompts
}
