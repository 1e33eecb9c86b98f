package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/scan"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
	"agentwall/ui"
)

// consent is how far an action may go without asking.
type consent struct{ yes, dryRun bool }

// actionReport is the JSON of every action. It has no result if the plan was not applied.
type actionReport struct {
	Version int           `json:"version"`
	Plan    model.Plan    `json:"plan"`
	Result  *model.Result `json:"result,omitempty"`
}

// act plans, shows the plan, asks, applies and reports.
func (a *app) act(ctx context.Context, request model.Request, how consent) error {
	backend, err := a.backend(acting)
	if err != nil {
		return err
	}
	traits := act.TraitsOf(request)
	if traits.CatchUp {
		backend.CatchUp()
	}
	if !how.dryRun {
		restored, err := backend.Recover()
		if err != nil {
			fmt.Fprintln(a.errOut, "agentwall:", safetext.Clean(err.Error()))
		}
		if restored > 0 {
			fmt.Fprintf(a.errOut, "agentwall: put back %s that an interrupted reap had set aside\n", units.Count(restored, "file"))
		}
	}
	report := actionReport{Version: model.SnapshotVersion, Plan: backend.Plan(request)}
	refusal := report.Plan.Refusal
	if refusal == nil && !a.json && (how.dryRun || !traits.NoQuestion) {
		printPlan(a.out, report.Plan)
	}
	if refusal == nil && !how.dryRun && !how.yes && !report.Plan.Empty() {
		refusal = a.ask(report.Plan)
	}
	switch {
	case refusal != nil:
		report.Result = new(act.Refused(refusal))
	case how.dryRun:
	case report.Plan.Empty():
		report.Result = &model.Result{Outcome: model.Done, Summary: "nothing to do", Steps: []model.Step{}}
		report.Result.NameSuspects(report.Plan)
		report.Result.Hint = "" // the plan may be another host's, and only its steps say where to run a command
	default:
		// A signal must not end us between a STOP and its CONT, or between a rename and its unlink.
		ctx, stop := untilSignal(ctx)
		defer stop()
		terminal, takeBack := act.Terminal{In: a.in, Out: a.out, Err: a.errOut}, func() {}
		if traits.TakesTerminal && !request.Detach {
			takeBack = ui.Lend(terminal)
		}
		if traits.Waiting != "" && isTerminal(a.errOut) {
			defer time.AfterFunc(time.Second, func() { fmt.Fprintln(a.errOut, traits.Waiting) }).Stop()
		}
		report.Result = new(backend.Apply(ctx, report.Plan, &terminal))
		takeBack()
	}
	// Whatever became of the action, the live sessions are recorded, as by every command that scans.
	if !how.dryRun {
		_ = a.local.Record(a.local.Look(scan.Query{})) // an action that needs the state folder has reported its trouble
	}
	return a.conclude(report)
}

func (a *app) ask(plan model.Plan) *model.Refusal {
	if !isTerminal(a.in) {
		return &model.Refusal{
			Code: model.CodeNoTerminal, Reason: "there is no terminal to ask at",
			Hint: "add --yes to go ahead, or --dry-run to see the plan",
		}
	}
	if a.json {
		printPlan(a.errOut, plan)
	}
	discardTypeAhead(a.in)
	fmt.Fprint(a.errOut, "Go ahead? [y/N] ")
	answer, err := bufio.NewReader(a.in).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.errOut) // Ctrl-D leaves the cursor behind the question
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
		return nil
	}
	return &model.Refusal{Code: model.CodeNotConfirmed, Reason: "not confirmed, so nothing was touched"}
}

func printPlan(out *os.File, plan model.Plan) {
	// Output that goes to a program is not wrapped.
	cells, _, _ := term.GetSize(int(out.Fd()))
	cells = cmp.Or(cells, math.MaxInt16)
	if len(plan.Steps) > 0 {
		fmt.Fprintf(out, "Plan: %s\n", plan.Title)
	}
	for _, step := range plan.Steps {
		fmt.Fprintln(out, strings.Join(ui.StepLines(step, cells), "\n"))
		for line := range strings.Lines(step.Text) {
			fmt.Fprintln(out, "        |", strings.TrimSuffix(line, "\n"))
		}
	}
	if plan.Empty() {
		fmt.Fprintln(out, ui.NothingToDo(plan))
	}
}

func (a *app) conclude(report actionReport) error {
	if a.json {
		report.Plan = report.Plan.WithText(safetext.Lines(report.Plan.Request.Text))
		if err := printJSON(a.out, report); err != nil {
			return err
		}
	}
	switch result := report.Result; {
	case result == nil:
	case result.Outcome == model.Refused:
		return &failure{exitRefused, "refused: " + result.Summary, result.Hint}
	case result.Outcome == model.Failed:
		return &failure{exitFailed, result.Summary, result.Hint}
	case !report.Plan.Empty():
		if !a.json {
			fmt.Fprintln(a.out, "Done:", strings.TrimSuffix(result.Summary+"\n"+result.Next, "\n"))
		}
		if result.Hint != "" {
			fmt.Fprintln(a.errOut, "agentwall:", result.Hint)
		}
	}
	return nil
}
