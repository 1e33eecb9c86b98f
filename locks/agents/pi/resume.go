package pi

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

var (
	defaultTools = []string{"read", "bash", "edit", "write"}
	otherTools   = []string{"powershell", "grep", "find", "ls"}
)

// resume makes up for a launch that pi has hidden, as far as the transcript allows. Pi restores the model itself.
func resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	command, err := arguments.Resume(c, home, files)
	command.Env = profile.Env(c.Root, home)
	if c.CommandLine != nil {
		return command, err
	}
	note := "pi hides its arguments, and its transcript does not say which tools it had, so it gets the default ones"
	if tools, known := recordedTools(pathOf(c.Root, c.SessionID, files)); known {
		command.Argv = append(command.Argv, withholding(tools)...)
		note = "pi hides its arguments: it keeps its model and gets no default tool that it lacked, " +
			"but any other flag, such as --no-extensions, is lost"
	}
	command.Notes = append(command.Notes, note)
	return command, err
}

// recordedTools replays the system messages, which declare each tool that the model gained or lost.
func recordedTools(path string) (tools map[string]bool, known bool) {
	tools = map[string]bool{}
	for line := range locks.Forwards(path, agents.PolicyReach) {
		if !bytes.Contains(line, []byte(`"system"`)) || gjson.GetBytes(line, "message.role").Str != "system" {
			continue
		}
		known = true
		for _, name := range gjson.GetBytes(line, "message.toolsRemoved.#.name").Array() {
			delete(tools, name.Str)
		}
		for _, name := range gjson.GetBytes(line, "message.toolsAdded.#.name").Array() {
			tools[name.Str] = true
		}
	}
	return tools, known
}

// withholding is the flags that keep back what a session did not have. They hold no word from the transcript.
func withholding(tools map[string]bool) []string {
	had := func(name string) bool { return tools[name] }
	switch lacked := slices.DeleteFunc(slices.Clone(defaultTools), had); {
	case len(tools) == 0:
		return []string{"--no-tools"}
	case len(lacked) > 0:
		return []string{"--exclude-tools", strings.Join(slices.Concat(lacked, slices.DeleteFunc(slices.Clone(otherTools), had)), ",")}
	}
	return nil
}
