package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/postmortem"
	"agentwall/proc"
	"agentwall/proc/units"
)

const timeOfDay = "15:04:05.000"

func (a *app) postmortemCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "postmortem [TIME | SESSION]",
		Short: "Show who died, what survived, and every agent's tool calls of that moment",
		Long: "Show who died, what each was doing, what survived, and the tool calls of all agents around that moment, the open\n" +
			"and nearest first. It takes the death nearest to a TIME, the last of a SESSION, or else the last of all.\n" +
			"A call that is refused or unanswered never ran.\n" +
			"It names no signal that it did not see, and never a sender.",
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
	a.printDeaths(report)
	fmt.Fprintln(a.out, "\nTool calls around that moment, the open and nearest first:")
	for _, call := range report.Calls {
		a.printCall(call, report.Time.Time)
	}
	if len(report.Calls) == 0 {
		fmt.Fprintln(a.out, "  none on record")
	}
	fmt.Fprintf(a.out, "\nWho sent a signal cannot be seen from outside. The system's log of that second (all of it needs sudo):\n  %s\n", report.Journal)
	return nil
}

func (a *app) printDeaths(report model.Postmortem) {
	when := "At " + report.Time.Local().Format(toTheMillisecond)
	if !report.After.IsZero() {
		when = fmt.Sprintf("Between %s and %s, while nobody watched", report.After.Local().Format(toTheMillisecond), report.Time.Local().Format(toTheMillisecond))
	}
	if report.Unseen {
		when += " or later, while nobody watched"
	}
	fmt.Fprintf(a.out, "%s: %s died.\n", when, units.Count(len(report.Died), "session"))
	for _, s := range report.Died {
		who := s.ID
		if len(s.PIDs) > 0 {
			who += ", pid " + model.Numbers(s.PIDs)
		}
		fmt.Fprintf(a.out, "  %s  %s (%s): %s\n", s.Time.Local().Format(timeOfDay), s.Name, who, s.Cause)
		if s.State != "" || s.Doing != "" {
			fmt.Fprintf(a.out, "      was: %s\n", joinWords(string(s.State), s.Doing))
		}
		for _, m := range s.Survivors {
			line := fmt.Sprintf("      outlived by pid %d %s", m.PID, m.Name)
			if proc.Running(m.Identity) {
				line += ", which still runs"
			}
			fmt.Fprintln(a.out, line)
		}
	}
	if !report.Restart.IsZero() {
		fmt.Fprintf(a.out, "\nThe machine started again at %s.\n", report.Restart.Local().Format(time.DateTime))
	}
	if len(report.Survived) > 0 {
		fmt.Fprintln(a.out, "\nSurvived:")
	}
	for _, s := range report.Survived {
		fmt.Fprintf(a.out, "  %s (%s)\n", s.Name, s.ID)
	}
}

func (a *app) printCall(call model.Call, moment time.Time) {
	state := "done"
	switch {
	case agents.Outcome(call.Outcome).NeverRan():
		state = call.Outcome
	case call.Open:
		state = "open"
	case call.Start.After(moment):
		state = "later"
	}
	who := call.Agent + " " + cmp.Or(call.Name, "session") + " " + call.SessionID[:min(8, len(call.SessionID))]
	if call.SubAgent {
		who += ", sub-agent"
	}
	fmt.Fprintf(a.out, "  %s  %+9.3fs  %-10s  %s  (%s)\n", call.Start.Local().Format(timeOfDay), call.Start.Sub(moment).Seconds(), state, call.Text, who)
}
