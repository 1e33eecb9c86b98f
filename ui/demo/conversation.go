package demo

import (
	"errors"
	"strings"
	"time"

	"agentwall/proc"
)

// What Claude Code records of a call that a person has refused or interrupted.
const (
	rejection = "The user doesn't want to proceed with this tool use. The tool use was rejected " +
		"(eg. if it was a file edit, the new_string was NOT written to the file)."
	interruption = "[Request interrupted by user for tool use]"
)

// nextCommand is what a stand-in asks to run after any prompt, so that there is always a request to try.
const nextCommand = "make test"

// conversation is the script of a stand-in agent. It keeps the records in step with the screen, and never runs a command.
type conversation struct {
	records
	owner proc.Identity
	// callID names the open call.
	callID string
	// said is what the screen shows above the input box or the dialog.
	said []string
}

func newConversation(r records, owner proc.Identity) *conversation {
	c := &conversation{records: r, owner: owner, callID: r.openingCallID()}
	c.show("❯ ", r.prompt)
	if r.errorStatus != 0 {
		c.show("● ", r.errorText())
	} else if r.reply != "" {
		c.show("● ", r.reply)
	}
	if r.status != idle {
		c.show("● ", "Bash("+r.command+")")
	}
	return c
}

func (c *conversation) show(lead, text string) {
	c.said = append(c.said, lead+strings.ReplaceAll(text, "\n", "\n  "), "")
}

// become writes the transcript first, since a reader takes the marker's status to be about its last line.
func (c *conversation) become(next status, entries ...entry) error {
	c.status = next
	return errors.Join(c.appendAt(time.Now(), entries...), c.writeMarker(c.owner, ownDomain(), next, time.Now()))
}

func (c *conversation) takePrompt(prompt string) error {
	const reply = "I am only a stand-in, so all that I can do is ask to run the tests."
	c.callID, c.command = newCallID(), nextCommand
	c.show("❯ ", prompt)
	c.show("● ", reply)
	c.show("● ", "Bash("+c.command+")")
	return c.become(waiting, fromUser(textBlock(prompt)),
		c.fromModel("tool_use", textBlock(reply)), c.fromModel("tool_use", callBlock(c.callID, c.command)))
}

func (c *conversation) allow() error {
	reply := "`" + c.command + "` went well."
	c.show("● ", reply)
	result := fromUser(block{Type: "tool_result", CallID: c.callID, Content: "ok"})
	return c.become(idle, callStarted(callBlock(c.callID, c.command)), result, c.fromModel("end_turn", textBlock(reply)))
}

// breakOff ends the open call, whether that waits to be allowed or runs.
func (c *conversation) breakOff() error {
	c.show("  ⎿  ", "Interrupted")
	result := fromUser(block{Type: "tool_result", CallID: c.callID, Content: rejection, IsError: true})
	result.ToolUseResult = "User rejected tool use"
	return c.become(idle, result, fromUser(textBlock(interruption)))
}
