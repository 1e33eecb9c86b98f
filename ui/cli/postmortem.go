package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentwall/model/postmortem"
	"agentwall/ui"
)

func (a *app) postmortemCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "postmortem [TIME | SESSION]",
		Short: "Show who died, what survived, and every agent's tool calls of that moment",
		Long: "Show who died, what each was doing, what survived, and the tool calls of all agents around that moment, the open\n" +
			"and nearest first. It takes the death nearest to a TIME, the last of a SESSION, or else the last of all.\n" +
			"A call that is refused or unanswered never ran.\n" +
			"It names no signal that it did not see, and no sender but that of a signal which a fence refused.",
		Example: "  agentwall postmortem\n  agentwall postmortem 22:22:58\n  agentwall postmortem 7be1",
		RunE:    func(_ *cobra.Command, args []string) error { return a.postmortem(strings.Join(args, " ")) },
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) postmortem(when string) error {
	local, err := a.open()
	if err != nil {
		return err
	}
	local.CatchUp()
	at, notTime := parseTime(when, time.Now())
	report, err := postmortem.Report(local.Engine, when, at)
	switch {
	case errors.Is(err, postmortem.ErrNoDeath) && notTime != nil:
		return usage(fmt.Sprintf("%q is not a time, nor a session that died", when), "try 22:15:30 or 90m; `agentwall log` has the deaths and their ids")
	case errors.Is(err, postmortem.ErrNoDeath):
		return failed(err, "deaths are recorded while the dashboard or `agentwall watch` runs; give a TIME to see the tool calls of any moment")
	case err != nil:
		return failed(err, "`agentwall doctor` checks the state folder")
	case a.json:
		return printJSON(a.out, report)
	}
	fmt.Fprint(a.out, ui.PostmortemText(report))
	return nil
}
