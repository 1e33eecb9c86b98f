package act

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestPlanAgreesWithAvailable(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Claude(proctest.Claude{})
	f.DeadClaude(proctest.UUID(), "dead", dead(0))
	f.Write("run/stale.pid", deadPID(1))
	f.Write("run/empty.pid", "")
	f.Write("run/live.pid", f.Bystander.Number())
	f.Write(".local/state/claude/locks/2.1.0.lock", fmt.Sprintf(`{"pid":%d}`, f.Bystander.PID))
	seen := map[model.Code]bool{}
	for _, row := range f.rows() {
		for name := range actions {
			for _, request := range []model.Request{{}, {Force: true, Replace: true}, {Leftovers: true}} {
				request.Action, request.Targets, request.Text = name, []string{row.ID}, "go on"
				objection := AvailableWith(request, row.Session)
				if objection == nil {
					continue
				}
				seen[objection.Code] = true
				plan := f.Plan(request)
				sameRefusal := plan.Refusal != nil && plan.Refusal.Code == objection.Code
				nothingToDo := objection.Code == model.CodeNothingToDo && plan.Empty()
				if !sameRefusal && !nothingToDo {
					t.Errorf("%+v: Available says %s, and the plan is %+v", request, objection.Code, plan)
				}
			}
		}
	}
	for _, code := range []model.Code{model.CodeLive, model.CodeInconclusive, model.CodeNoConversation, model.CodeNothingToDo} {
		if !seen[code] {
			t.Errorf("no row was refused as %s", code)
		}
	}
}

func TestAvailableJudgesByThePublicRow(t *testing.T) {
	lock := func(claim model.Claim) model.Session {
		claim.Path = "/run/app.pid"
		return model.Session{Lock: true, Status: claim.Status, Claims: []model.Claim{claim}}
	}
	live := model.Session{SessionID: "a", Status: model.Live, Claims: []model.Claim{{Status: model.Live}}}
	for _, c := range []struct {
		request model.Request
		row     model.Session
		want    model.Code
	}{
		{reap(), lock(model.Claim{Status: model.Stale}), ""},
		{reap(), lock(model.Claim{Status: model.Stale, NeverRemoved: "a database's"}), model.CodeNeverRemoved},
		{reap(), lock(model.Claim{Status: model.Inconclusive}), model.CodeInconclusive},
		{forced(""), lock(model.Claim{Status: model.Inconclusive}), ""},
		{stop(), lock(model.Claim{Status: model.Live, NoSignal: "others can write it"}), model.CodeUntrusted},
		{stop(), live, ""},
		{stop(), model.Session{Flags: []model.Flag{model.Unreachable}}, model.CodeUnreachable},
		{resume(), model.Session{SessionID: "a", Status: model.Stale, NoResume: true}, model.CodeUnsupported},
		{resume(), live, model.CodeLive},
		{replacing(""), live, ""},
		{model.Request{Action: "dance"}, live, model.CodeUnknownAction},
	} {
		var got model.Code
		if objection := AvailableWith(c.request, c.row); objection != nil {
			got = objection.Code
		}
		if got != c.want {
			t.Errorf("%+v on %+v: got %q, want %q", c.request, c.row, got, c.want)
		}
	}
}

func TestKeysKeepTheirFormInJSON(t *testing.T) {
	for text, kind := range map[string]model.KeyKind{
		`"owner 7:9 lock:/a b"`: model.OwnerKey, `"stays down"`: model.StaysDownKey, `"copy x 0"`: model.CopyKey, `"later kind"`: "later",
	} {
		var key model.StepKey
		proctest.Must(t, json.Unmarshal([]byte(text), &key))
		if again, _ := json.Marshal(key); key.Kind != kind || string(again) != text {
			t.Errorf("%s is read as %+v, and written as %s", text, key, again)
		}
	}
}

func TestTheManualListsEveryCode(t *testing.T) {
	source, err := os.ReadFile("../refusal.go")
	proctest.Must(t, err)
	manual, err := os.ReadFile("../../docs/json.md")
	proctest.Must(t, err)
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if len(codes) == 0 {
		t.Fatal("no code was found")
	}
	for _, code := range codes {
		if model.Code(code[1]) != model.CodeNothingToDo && !strings.Contains(string(manual), "`"+code[1]+"`") {
			t.Errorf("docs/json.md lacks %s", code[1])
		}
	}
}

func TestARefusalLeavesTheCoreClean(t *testing.T) {
	t.Parallel()
	plan := newFixture(t).Plan(stop("/no/such\x1b[2J\nfile"))
	if plan.Refusal == nil || strings.ContainsAny(plan.Refusal.Reason, "\x1b\n") {
		t.Errorf("%#v", plan.Refusal)
	}
}
