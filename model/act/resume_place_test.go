package act

import (
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

var silentTerminal = &Terminal{Out: io.Discard, Err: io.Discard}

func (f *fixture) expectPlace(request model.Request, want string) model.Plan {
	f.t.Helper()
	plan := f.Plan(request)
	if plan.Refusal != nil || !strings.HasSuffix(plan.Steps[len(plan.Steps)-1].Why, f.Path("proj")+", "+want) {
		f.t.Fatalf("want a launch %s, got %+v and %+v", want, plan.Refusal, plan.Steps)
	}
	return plan
}

func TestAResumeInThisTerminalLastsUntilItsAgentExits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.diedWith(nil)
	plan := f.expectPlace(model.Request{Action: model.Resume, Targets: []string{session.ID}}, "in this terminal, until it exits")
	if says(plan, model.Warn, "") {
		t.Errorf("nothing is lacking, and the plan warns: %+v", plan.Steps)
	}
	results := make(chan model.Result, 1)
	go func() { results <- f.Apply(t.Context(), plan, silentTerminal) }()
	proctest.Eventually(t, "the resume is in the history", func() bool {
		return len(results) > 0 || slices.ContainsFunc(f.Store.Recent(), func(e model.Event) bool { return e.Action == model.Resume })
	})
	if len(results) > 0 {
		t.Fatalf("it gave the terminal back early: %+v", <-results)
	}
	f.Adopt(f.row(session.RowID).Owners[0].PID).Kill()
	if result := <-results; result.Outcome != model.Done || !strings.HasSuffix(result.Summary, "it has since exited") {
		t.Errorf("%+v", result)
	}
}

// signposted launches as the fixture does, and knows the way there.
type signposted struct{ *fixture }

func (s signposted) Launch(name string, command proc.Command) (Launched, error) {
	launched, err := s.fixture.Launch(name, command)
	return withWay{launched}, err
}

type withWay struct{ Launched }

func (withWay) WayThere() string { return "first door on the left" }

func TestADetachedResumeSaysHowToGetThere(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Detached = signposted{f}
	result := f.do(resume(f.diedWith(nil).ID))
	if result.Next != "first door on the left" || strings.Contains(result.Summary, "exited") {
		t.Errorf("%+v", result)
	}
}

// inPane starts a session in a pane's shell, with some words before and after its command, and waits until it has been seen.
// From then on, a starter that runs in that pane leaves the file ~/asked.
func (f *fixture) inPane(before, after string) (pane proctest.Terminal, row Row) {
	f.t.Helper()
	id := proctest.UUID()
	f.Starter = []string{"/bin/sh", f.Write("starter.sh", `[ -z "$ASKED" ] || : >"$ASKED"; exec starter "$1"`)}
	pane = f.Terminal("agent", "export ASKED=~/asked; "+before+" claude --session-id "+id+after, 200, 24)
	proctest.Eventually(f.t, "the session is live", func() bool { row = f.row("claude:" + id); return row.Filed() })
	f.remember()
	return pane, row
}

func (f *fixture) awaitPrompt(row Row, atPrompt bool) {
	f.t.Helper()
	proctest.Eventually(f.t, "the shell has changed over", func() bool { return backAtShell(row.Conversation.Terminal) == atPrompt })
}

func (f *fixture) diedInPane(variables string) (proctest.Terminal, Row) {
	f.t.Helper()
	pane, row := f.inPane(variables, "")
	f.Adopt(row.Owners[0].PID).Kill()
	f.awaitPrompt(row, true)
	return pane, row
}

func TestThePlanNamesTheOldPaneOnlyWhileItCanTakeTheAgent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const elsewhere = "as a child of the test"
	f.expectPlace(replacing(f.Claude(proctest.Claude{}).ID), elsewhere)
	pane, row := f.inPane("", "")
	f.expectPlace(replacing(row.ID), "in its old pane agent:0.0 if that returns to its shell, or else "+elsewhere)
	f.Adopt(row.Owners[0].PID).Kill()
	f.awaitPrompt(row, true)
	f.expectPlace(resume(row.ID), "in its old pane agent:0.0")
	f.Tmux("copy-mode", "-t", "=agent:")
	f.expectPlace(resume(row.ID), elsewhere)
	f.Tmux("send-keys", "-X", "-t", "=agent:", "cancel")
	pane.Say("sleep 600")
	f.awaitPrompt(row, false)
	f.expectPlace(resume(row.ID), elsewhere)
}

func TestTheOldPaneIsAskedForAKeyBeforeAnythingIsTouched(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	// The agent alone had the key, and its shell has not.
	_, row := f.diedInPane("ANTHROPIC_API_KEY=" + madeUpKey)
	plan := f.Plan(resume(row.ID))
	if !says(plan, model.Warn, "must come from its pane's shell") {
		t.Errorf("%+v", plan)
	}
	f.turnsDown(plan, "ANTHROPIC_API_KEY")
	f.present(true, f.Path("asked"), row.Claims[0].Path)
}

func TestAResumeInThisTerminalTypesNothingInTheOldPane(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, row := f.diedInPane("")
	f.Write("fail-to-start", "")
	result := f.Apply(t.Context(), f.Plan(model.Request{Action: model.Resume, Targets: []string{row.ID}}), silentTerminal)
	if f.present(false, f.Path("asked")); !strings.Contains(result.Summary, "see its output") {
		t.Errorf("%+v", result)
	}
}

func TestNothingIsTypedInTheOldPaneWhileTheOwnerLives(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, row := f.inPane("", " </dev/null &")
	f.awaitPrompt(row, true)
	send := f.Signal
	f.Signal = func(id proc.Identity, signal syscall.Signal) error {
		f.present(false, f.Path("asked"))
		return send(id, signal)
	}
	f.do(replacing(row.ID))
	f.present(true, f.Path("asked"))
}

func TestNothingIsTypedInAnOldPaneThatIsBusy(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	pane, row := f.diedInPane("")
	pane.Say("cat >~/typed")
	f.awaitPrompt(row, false)
	f.do(resume(row.ID))
	pane.Say("the end")
	proctest.Eventually(t, "the pane's program has read a line", func() bool { return strings.HasSuffix(f.Read("typed"), "the end\n") })
	if typed := f.Read("typed"); typed != "the end\n" {
		t.Errorf("it has read %q", typed)
	}
}

func TestNothingIsTypedInAnOldPaneThatSharesItsKeys(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, row := f.diedInPane("")
	f.Tmux("set-option", "-w", "-t", "=agent:", "synchronize-panes", "on")
	f.do(resume(row.ID))
	f.present(false, f.Path("asked"))
}

func TestADaemonsResumeNeedsNoTerminal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id, _ := f.gjcSession()
	f.apply(f.expectPlace(model.Request{Action: model.Resume, Targets: []string{id}}, "through its own daemon"))
	f.gjcHostOf(id)
}

func TestADaemonsResumeTypesNothingInTheOldPane(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, earlier := f.diedInPane("")
	id, _ := f.gjcSession()
	d := f.draw(resume(id))
	d.action.(*resumeAction).planner.resumes[0].row.Conversation.Terminal = earlier.Conversation.Terminal
	d.apply(t.Context(), d.Plan, nil)
	f.gjcHostOf(id)
	f.present(false, f.Path("asked"))
}
