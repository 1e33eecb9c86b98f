package act

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

const (
	madeUpKey = "madeup-4711-value"
	gateway   = "ANTHROPIC_BASE_URL=http://127.0.0.1:1/gateway"
)

// diedWith is a session that was seen running with these variables and arguments, and was then killed.
func (f *fixture) diedWith(env []string, args ...string) proctest.Session {
	f.t.Helper()
	session := f.Claude(proctest.Claude{Env: env, Args: args})
	f.remember()
	session.Kill()
	return session
}

func (f *fixture) environmentOf(rowID string) map[string]string {
	f.t.Helper()
	row := f.row(rowID)
	if len(row.Owners) != 1 {
		f.t.Fatalf("want one owner: %+v", row)
	}
	return proc.WholeEnvironment(row.Owners[0])
}

func (f *fixture) stateHolds(text string) (found bool) {
	_ = filepath.WalkDir(f.Store.Dir(), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		found = found || strings.Contains(string(content), text)
		return nil
	})
	return found
}

func says(plan model.Plan, verb model.Verb, words string) bool {
	return slices.ContainsFunc(plan.Steps, func(s model.Step) bool { return s.Verb == verb && strings.Contains(s.What+" "+s.Why, words) })
}

func TestResumeRestoresSettingsAndTakesNoneOfTheCallers(t *testing.T) {
	f := newFixture(t)
	own := f.Path("own-bin")
	proctest.Must(t, errors.Join(os.Mkdir(own, 0o700), os.Link(proctest.Bin("claude"), own+"/claude")))
	had := []string{gateway, "https_proxy=http://127.0.0.1:2", "AWS_PROFILE=work", "MY_GATEWAY=https://127.0.0.1:3", "PATH=" + own + ":/bin"}
	session := f.diedWith(had)
	for _, name := range []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "HTTP_PROXY", "CLAUDE_CODE_USE_BEDROCK", "DEPLOY_TOKEN", "EDITOR"} {
		t.Setenv(name, "callers")
	}
	f.do(resume(session.ID))
	env := f.environmentOf(session.RowID)
	for name, value := range proc.EnvMap(had) {
		if env[name] != value {
			t.Errorf("%s is %q, want %q", name, env[name], value)
		}
	}
	for name, value := range env {
		if (value == "callers") != (name == "EDITOR") {
			t.Errorf("%s is %q", name, value)
		}
	}
	if exe, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", f.row(session.RowID).Owners[0].PID)); err == nil && exe != own+"/claude" {
		t.Errorf("%s was run, and not the program on the agent's own PATH", exe)
	}
}

func TestASecretIsKeptByDigestAndComesFromTheCaller(t *testing.T) {
	f := newFixture(t)
	session := f.diedWith([]string{gateway, "ANTHROPIC_API_KEY=" + madeUpKey, "NPM_TOKEN=" + madeUpKey})
	f.refuses(resume(session.ID), model.CodeSecretLost, "ANTHROPIC_API_KEY")

	// The caller's own key is for the default endpoint, and must not reach the gateway.
	t.Setenv("ANTHROPIC_API_KEY", "another")
	f.refuses(resume(session.ID), model.CodeSecretLost, "ANTHROPIC_API_KEY")
	forced := resume(session.ID)
	forced.Force = true
	if plan := f.Plan(forced); !says(plan, model.Warn, "no shell at hand has the ANTHROPIC_API_KEY") {
		t.Errorf("%+v", plan)
	}

	t.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	result := f.do(resume(session.ID))
	if env := f.environmentOf(session.RowID); env["ANTHROPIC_API_KEY"] != madeUpKey || !strings.Contains(result.Hint, "NPM_TOKEN") {
		t.Errorf("the key is %q, and the result %+v", env["ANTHROPIC_API_KEY"], result)
	}
	if f.stateHolds(madeUpKey) || !f.stateHolds("ANTHROPIC_API_KEY") {
		t.Error("the state folder must have the key's name, and not its value")
	}
}

func TestAForcedResumeSendsNoOtherKeyToTheOldEndpoint(t *testing.T) {
	f := newFixture(t)
	session := f.diedWith([]string{gateway, "ANTHROPIC_API_KEY=" + madeUpKey})
	t.Setenv("ANTHROPIC_API_KEY", "another")
	f.do(model.Request{Action: model.Resume, Targets: []string{session.ID}, Detach: true, Force: true})
	if key, has := f.environmentOf(session.RowID)["ANTHROPIC_API_KEY"]; has {
		t.Errorf("the gateway gets %q", key)
	}
}

func TestAnEndpointWithACredentialIsNeverStoredAndNeverLeftOut(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"ANTHROPIC_BASE_URL=http://me:%s@127.0.0.1:1", "HTTPS_PROXY=me:%s@127.0.0.1:1", "ANTHROPIC_CUSTOM_HEADERS=X-Route: %s"} {
		f := newFixture(t)
		request := resume(f.diedWith([]string{fmt.Sprintf(variable, madeUpKey)}).ID)
		request.Force = true
		if f.refuses(request, model.CodeSecretLost, "another endpoint"); f.stateHolds(madeUpKey) {
			t.Errorf("%s was stored", variable)
		}
	}
}

func TestReplaceHandsTheOwnersKeyToItsSuccessor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.Claude(proctest.Claude{Env: []string{"ANTHROPIC_API_KEY=" + madeUpKey}})
	f.do(model.Request{Action: model.Resume, Targets: []string{session.ID}, Detach: true, Replace: true})
	if f.gone(session.Child); f.environmentOf(session.RowID)["ANTHROPIC_API_KEY"] != madeUpKey {
		t.Error("the key was lost")
	}
}

func TestAFlagThatCannotBeRepeatedRefusesTheResumeUnlessItIsForced(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.diedWith(nil, "--model", "opus", "--brand-new", "word")
	request := resume(session.ID)
	f.refuses(request, model.CodeFlagLost, "--brand-new")
	request.Force = true
	if plan := f.Plan(request); !says(plan, model.Omit, "--brand-new") {
		t.Errorf("%+v", plan.Steps)
	}
	if f.do(request); !strings.HasSuffix(f.resumes()[0], session.ID+" --model opus") {
		t.Errorf("ran %q", f.resumes())
	}
}

func TestThePlanSaysWhatIsNotKnownOfTheLaunch(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	seen, unseen, earlier := f.diedWith(nil), proctest.UUID(), f.diedWith(nil, "--model", "opus")
	f.DeadClaude(unseen, "unseen", dead(0))
	// The first release stored allowed flags, and nothing else of a launch.
	proctest.Must(t, history.Amend(f.Store, "sessions.json", func(stored *map[string]map[string]json.RawMessage) []model.Event {
		delete((*stored)[earlier.RowID], "command_line")
		delete((*stored)[earlier.RowID], "environment")
		return nil
	}))
	// A later owner that nobody saw may have had stricter flags than the one on record.
	overtaken := f.diedWith(nil, "--dangerously-skip-permissions")
	f.Age(f.DeadClaude(overtaken.ID, "overtaken", dead(1)), -time.Second)

	for id, want := range map[string]string{seen.ID: "", unseen: "never seen", earlier.ID: "only partly known", overtaken.ID: "never seen"} {
		if plan := f.Plan(resume(id)); plan.Refusal != nil || says(plan, model.Warn, want) != (want != "") || says(plan, model.Launch, "dangerously") {
			t.Errorf("want a warning of %q: %+v", want, plan)
		}
	}
	if f.do(resume(earlier.ID)); !strings.HasSuffix(f.resumes()[0], " --model opus") {
		t.Errorf("ran %q", f.resumes())
	}
}

func TestResumingAllThatAreDownIsNotDoneIfOneStaysDown(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.diedWith(nil, "--brand-new", "word")
	all := model.Request{Action: model.Resume, All: true, Detach: true}
	f.refuses(all, model.CodeFlagLost, "--brand-new")
	good := f.diedWith(nil)
	if result := f.apply(f.Plan(all)); result.Outcome != model.Refused || !strings.Contains(result.Summary, "stays down") {
		t.Errorf("%+v", result)
	}
	f.expect(good.ID, model.Live)
}
