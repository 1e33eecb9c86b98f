package act

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/proc/proctest"
)

func init() { standIns["asker"] = proctest.Asker }

// askerPane is an asker in a pane of the fixture's own tmux server.
type askerPane struct {
	proctest.Terminal
	*fixture
	session, id string
}

func (f *fixture) asker(mode string) askerPane {
	f.t.Helper()
	session := proctest.UUID()
	command := shellescape.QuoteCommand([]string{proctest.Bin("asker"), session, mode})
	a := askerPane{f.Terminal(session, command, 80, 24), f, session, "claude:" + session}
	a.See("─$")
	proctest.Eventually(f.t, "the asker is on the wall", func() bool { return f.row(a.id).Status == model.Live })
	return a
}

func (a askerPane) plan(action model.Action, text string) model.Plan {
	return a.Plan(model.Request{Action: action, Targets: []string{a.id}, Text: text})
}

func (a askerPane) answers() string { return a.Read("answers-" + a.session) }

func (a askerPane) expectResult(plan model.Plan, outcome model.Outcome, code model.Code) {
	a.t.Helper()
	if result := a.apply(plan); result.Outcome != outcome || result.Code != code {
		a.t.Fatalf("%s: got %+v, want %s %s\n%s", plan.Title, result, outcome, code, a.Screen())
	}
}

func TestAnAnswerIsBoundToItsRequest(t *testing.T) {
	a := newFixture(t).asker(`deploy --token=hunter2hunter2 '#{x},' [a] "$b" \ ^`)
	first := a.plan(model.Approve, "")
	if first.Request.RequestID != "toolu_1" || !strings.HasPrefix(first.Steps[0].Text, "deploy --token=") {
		t.Fatalf("the plan does not show the request: %+v", first)
	}
	a.expectResult(first, model.Done, "")
	// The same command is asked for again, and the screen looks just as it did.
	a.expectResult(first, model.Refused, model.CodeChanged)
	a.expectResult(a.Plan(first.Request), model.Refused, model.CodeOtherRequest)
	a.expectResult(a.plan(model.Send, "hello"), model.Refused, model.CodeNotReady)
	a.expectResult(a.plan(model.Interrupt, ""), model.Refused, model.CodeNotReady)
	a.expectResult(a.plan(model.Deny, ""), model.Done, "")
	if got := a.answers(); got != "allowed toolu_1\ndenied toolu_2\n" {
		t.Errorf("the agent got %q", got)
	}
	written, _ := json.Marshal(a.Store.Recent())
	if !strings.Contains(string(written), "approved for asker: deploy") || strings.Contains(string(written)+first.Steps[0].Text, "hunter2") {
		t.Errorf("the history is %s, and the plan %q", written, first.Steps[0].Text)
	}
}

func TestNoKeyGoesToAPaneThatLeavesADoubt(t *testing.T) {
	for name, spoil := range map[string]func(a askerPane, pane string){
		"copy mode":    func(a askerPane, pane string) { a.Tmux("copy-mode", "-t", pane) },
		"input off":    func(a askerPane, pane string) { a.Tmux("select-pane", "-d", "-t", pane) },
		"synchronised": func(a askerPane, pane string) { a.Tmux("set-option", "-w", "-t", pane, "synchronize-panes", "on") },
		"wiped screen": func(a askerPane, pane string) { a.Tmux("send-keys", "-R", "-t", pane) },
	} {
		t.Run(name, func(t *testing.T) {
			a := newFixture(t).asker("make")
			plan := a.plan(model.Approve, "")
			spoil(a, "="+a.session+":")
			a.expectResult(plan, model.Refused, model.CodeChanged)
			if objection := a.plan(model.Approve, "").Refusal; objection == nil || objection.Code != model.CodeInDoubt || objection.Hint != jumpHint {
				t.Errorf("the refusal is %+v", objection)
			}
			if got := a.answers(); got != "" {
				t.Errorf("the agent got %q", got)
			}
		})
	}
}

func TestTwoAgentwallsGiveOneAnswer(t *testing.T) {
	a := newFixture(t).asker("make")
	plan := a.plan(model.Approve, "")
	var both sync.WaitGroup
	for range 2 {
		other := a.restart()
		both.Go(func() { other.apply(plan) })
	}
	both.Wait()
	if got := a.answers(); got != "allowed toolu_1\n" {
		t.Errorf("the agent got %q", got)
	}
}

func TestSendAndInterruptThroughAPane(t *testing.T) {
	a := newFixture(t).asker("idle")
	a.expectResult(a.plan(model.Approve, ""), model.Refused, model.CodeNoRequest)
	if plan := a.plan(model.Interrupt, ""); plan.Refusal != nil || !plan.Empty() {
		t.Errorf("an idle session has nothing to interrupt: %+v", plan)
	}
	for _, text := range []string{"", " \n", "a\x1b[201~b", "a\rb", "\xff", "/clear", " !ls", strings.Repeat("a", MaxPrompt+1)} {
		a.expectResult(a.plan(model.Send, text), model.Refused, model.CodeBadText)
	}
	const text = `"it's" $(id) Enter C-c #{pane_id};` + "\nsecond line;"
	a.expectResult(a.plan(model.Send, text), model.Done, "")
	if record := a.Read(proctest.Transcript(".claude", a.row(a.id).Cwd, a.session)); !strings.Contains(record, strconv.Quote(text)) {
		t.Errorf("the agent recorded %s", record)
	}
	proctest.Eventually(t, "it works", func() bool { return a.row(a.id).State == model.Working })
	a.expectResult(a.plan(model.Interrupt, ""), model.Done, "")

	plan := a.plan(model.Send, "hello")
	a.Press("x")
	a.See("❯.x")
	a.expectResult(plan, model.Refused, model.CodeChanged)
	a.expectResult(a.plan(model.Send, "hello"), model.Refused, model.CodeInDoubt)
	if written, _ := json.Marshal(a.Store.Recent()); strings.Contains(string(written), "second line") || a.Tmux("list-buffers") != "" {
		t.Errorf("the prompt was kept: %s", written)
	}
}

func TestASessionOutsideTmuxTakesNoKeys(t *testing.T) {
	f := newFixture(t)
	s := f.Claude(proctest.Claude{})
	if plan := f.Plan(model.Request{Action: model.Send, Targets: []string{s.RowID}, Text: "hello"}); model.CodeOf(plan.Refusal) != model.CodeNoPane {
		t.Errorf("the plan is %+v", plan)
	}
}

func TestOnlyARequestThatCanBeShownIsApproved(t *testing.T) {
	for _, c := range []struct {
		raw, shown string
		passes     bool
	}{
		{"a\n\tb; c", "a\n b; c", true},
		{"TOKEN=abc make", "TOKEN=*** make", true},
		{"TOKEN='$(rm x)' make", "TOKEN=*** make", false},
		{"ls \x1b]rm x\a", "ls ", false},
	} {
		if err := checkShownWhole(c.raw, c.shown); (err == nil) != c.passes {
			t.Errorf("%q: %v", c.raw, err)
		}
	}
}

func TestNoAgentAnswersItselfOrAnotherUsers(t *testing.T) {
	for want, owner := range map[model.Code]rows.Inspected{
		"": {Ours: true}, model.CodeProtected: {Ours: true, Ancestor: true}, model.CodeOtherUser: {},
	} {
		if err := checkMayContact("a", owner); model.CodeOf(err) != want {
			t.Errorf("%+v: got %v, want %q", owner, err, want)
		}
	}
}

func TestAStepMustBeTheApprovedOne(t *testing.T) {
	step := model.Step{Verb: model.Allow, Key: model.StepKey{Kind: model.OwnerKey, Subject: "7@1 a"}, Text: "make"}
	otherVerb, otherOwner, otherText := step, step, step
	otherVerb.Verb, otherOwner.Key.Subject, otherText.Text = model.Refuse, "7@2 a", "make clean"
	others := []model.Step{otherVerb, otherOwner, otherText}
	if _, refused := errors.AsType[*model.Refusal](checkApproved(step, model.Plan{Steps: others})); !refused {
		t.Error("another step was taken for this one")
	}
	proctest.Must(t, checkApproved(step, model.Plan{Steps: append(others, step)}))
}
