//go:build realagents

package realagents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/proc"
)

// answered are the agents that take answers and prompts.
var answered = []kind{
	claude,
	codex,
	copilot, gemini, opencode,
}

// awkwardPrompt has what a shell, tmux or an input box could take for something else than text.
const awkwardPrompt = `say "it's" $(touch /tmp/no) ` + "`id`" + ` \n Enter C-c Escape #{pane_id} #(id) %s ~ é;` + "\nand a second line;"

func TestAnswersReachOnlyTheRequestThatWasShown(t *testing.T) {
	for _, k := range answered {
		t.Run(k.name, func(t *testing.T) {
			scenario(t, func(b *box) {
				var args []string
				switch k {
				case claude:
					// A name changes the frame of its dialogs.
					args = []string{"--name", "named"}
				case copilot:
					// The tool lies outside the project, and Copilot would first ask about its path in a request of its own.
					args = []string{"--allow-all-paths"}
				}
				a := b.start(k, project, args...)
				denied := a.ask()
				first := a.request(denied)
				b.act("deny", first.ID, "--request", first.Request.ID)
				a.row("live idle")
				b.refused("approve", first.ID)

				approved := a.ask()
				second := a.request(approved)
				b.refused("approve", second.ID, "--request", first.Request.ID)
				b.refused("send", second.ID, "not into a dialog")
				if ran := slices.Concat(denied.processes(), approved.processes()); len(ran) > 0 {
					b.Fatalf("a command ran that nobody approved: %v", ran)
				}
				b.act("approve", second.ID, "--request", second.Request.ID)
				tools := b.tools(approved)
				b.refused("approve", second.ID)

				a.row("live working")
				b.act("interrupt", second.ID)
				a.row("live idle")
				if tools = slices.DeleteFunc(tools, func(id proc.Identity) bool { return !proc.Running(id) }); len(tools) > 0 {
					b.kill(tools...)
				}
				if third := a.request(a.ask()); third.Request.ID == second.Request.ID {
					b.Fatalf("two requests have the id %s", third.Request.ID)
				}
			})
		})
	}
}

func TestSendDeliversOneExactPrompt(t *testing.T) {
	for _, k := range answered {
		t.Run(k.name, func(t *testing.T) {
			scenario(t, func(b *box) {
				a := b.start(k, project)
				a.chat()
				row, next := a.row("live idle"), b.model.task("")
				text := next.prompt + " " + awkwardPrompt
				if k == gemini {
					b.refused("send", row.ID, text)
					a.see(a.ready)
					return
				}
				b.act("send", row.ID, text)
				a.see(next.answer)
				if request := *next.request.Load(); !hasText(gjson.Parse(request), text) {
					_, got, _ := strings.Cut(request, next.prompt)
					b.Fatalf("the model did not get the text whole: %.300s", got)
				}
			})
		})
	}
}

// request waits until the agent's row shows a task's command as its open request.
func (a *agent) request(t *task) (row model.Session) {
	a.b.Helper()
	command := fmt.Sprint(t.tool, " ", t.number)
	a.b.await("the row asks for "+command, func() bool {
		row = a.row("live waiting")
		return row.Request != nil && strings.Contains(row.Request.Text, command)
	})
	return row
}

// hasText reports that one string in a JSON value has the whole of a text. Agents put words of their own around a prompt.
func hasText(value gjson.Result, text string) (found bool) {
	if value.Type != gjson.JSON {
		return strings.Contains(value.Str, text)
	}
	value.ForEach(func(_, part gjson.Result) bool {
		found = hasText(part, text)
		return !found
	})
	return found
}
