package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/model/act"
)

const sessionHelp = "TARGET is a row's id, its session id, or 4 or more characters that start one."

// answerCommand is approve or deny.
func (a *app) answerCommand(action model.Action, short string, alike ...string) *cobra.Command {
	request := &model.Request{Action: action}
	var id *string
	cmd := a.actionCommand(&cobra.Command{
		Use:        string(action) + " TARGET",
		SuggestFor: alike,
		Short:      short,
		Long: short + ". The plan shows the whole request, and the answer is bound to it:\n" +
			"it is refused if another has taken its place, or if the agent's screen leaves any doubt.\n" + sessionHelp,
		Example: fmt.Sprintf("  agentwall %s 7be1\n  agentwall %[1]s 7be1 --request toolu_01A9 --yes", action),
		Args:    oneTarget,
	}, request, func() error {
		if id == nil {
			return nil
		}
		if request.RequestID = *id; *id == "" {
			return usage("--request is empty", "an unset variable, perhaps? `agentwall ls --json` has the id in request.id")
		}
		return nil
	})
	cmd.Flags().Var(optional{&id, "ID"}, "request", "answer only the request with this id, which ls --json gives")
	return cmd
}

func (a *app) interruptCommand() *cobra.Command {
	return a.actionCommand(&cobra.Command{
		Use:        "interrupt TARGET...",
		SuggestFor: []string{"cancel", "abort"},
		Short:      "End a session's turn, and leave the agent running",
		Long:       "End a working session's turn, as Esc would in its terminal. The agent stays, with its conversation.\n" + sessionHelp,
		Example:    "  agentwall interrupt 7be1",
		Args:       someTargets,
	}, &model.Request{Action: model.Interrupt}, func() error { return nil })
}

func (a *app) sendCommand() *cobra.Command {
	request := &model.Request{Action: model.Send}
	return a.actionCommand(&cobra.Command{
		Use:        "send TARGET TEXT",
		SuggestFor: []string{"say", "tell", "prompt"},
		Short:      "Give an idle session a prompt",
		Long: "Give an idle session a text as one prompt, exactly as it is. It is never typed over a draft or into a dialog.\n" +
			fmt.Sprintf("A TEXT of - is read from standard input. It may have %d KiB, and no control characters but line breaks and tabs.\n",
				act.MaxPrompt>>10) + sessionHelp,
		Example: "  agentwall send 7be1 'now run the tests'\n  agentwall send 7be1 - --yes < review.txt",
	}, request, func() (err error) {
		if len(request.Targets) != 2 {
			return usage("send needs a target and one text", "quote the text, as in `agentwall send 7be1 'now run the tests'`")
		}
		request.Targets, request.Text = request.Targets[:1], request.Targets[1]
		if request.Text == "-" {
			if request.Text, err = readPrompt(a.in); err != nil {
				return failed(err, "give the text as an argument")
			}
		}
		// JSON would mend a text that is not UTF-8 on its way to another host.
		if objection := act.CheckPrompt(request.Text); objection != nil {
			return a.conclude(actionReport{
				Version: model.SnapshotVersion, Result: new(act.Refused(objection)),
				Plan: model.Plan{Request: model.Request{Action: model.Send}, Title: "send", Steps: []model.Step{}, Refusal: objection},
			})
		}
		return nil
	})
}

// readPrompt reads a file as editors save it: a byte order mark, the kind of line ending and the last line break do not count.
// It reads enough to tell a text that is too long.
func readPrompt(in io.Reader) (string, error) {
	content, err := io.ReadAll(io.LimitReader(in, 3*act.MaxPrompt))
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
	return strings.TrimSuffix(text, "\n"), err
}
