package act

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/proctest"
)

// withRecords is an agent that finds the same conversations under any prefix, and has none of the optional abilities.
type withRecords struct {
	agents.Agent
	records []locks.Conversation
}

func (a withRecords) Find(string, string, *locks.Reader) []locks.Conversation { return a.records }

func (f *fixture) claudeFinds(records ...locks.Conversation) {
	f.Agents = []agents.Agent{withRecords{f.Agents.Named("claude"), records}}
}

func TestRecordsAreSearchedOnlyForAnIDThatNoRowHas(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	p, row := f.plannerWithDeadRow()
	f.claudeFinds(locks.Conversation{SessionID: "on-record"})
	for text, want := range map[string]string{row.SessionID: row.SessionID, "on-re": "on-record", "../on-record": "", "--on-record": ""} {
		if found, err := p.resolveOnRecord(p.view, text); found.row.SessionID != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q and %v, want %q", text, found.row.SessionID, err, want)
		}
	}
}

func TestRecordsThatCannotBeReadAreNotTakenForEmpty(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Write(".local/share/opencode/opencode.db", "no database")
	f.refuses(resume("ses_abcdef"), model.CodeUnsupported, "cannot be read")
}

func TestAnUnknownFolderComesFromTheRecordWithTheVerySameID(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	p, row := f.plannerWithDeadRow()
	f.claudeFinds(locks.Conversation{SessionID: row.SessionID + "-2", Cwd: f.Path("run")}, locks.Conversation{SessionID: row.SessionID, Cwd: f.Path("proj")})
	row.Conversation.Cwd = ""
	if proctest.Must(t, p.resumeRow(row)); p.resumes[0].command.Dir != f.Path("proj") {
		t.Errorf("it would run in %s", p.resumes[0].command.Dir)
	}
}

func TestAFileInPlaceOfTheFolderRefusesTheResume(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	p, row := f.plannerWithDeadRow()
	row.Conversation.Cwd = f.Write("was-a-folder", "")
	refusedFor(t, p.resumeRow(row), "is gone or unknown")
}

// A resume of all that are down names no target, so each row is checked as it is planned.
func TestARowFromAContainerIsRefusedEvenIfItWasNotNamed(t *testing.T) {
	t.Parallel()
	p, row := newFixture(t).plannerWithDeadRow()
	row.Container = "box"
	refusedFor(t, p.resumeRow(row), "would run unconfined here")
}

func TestWhatIsNoFileIsNoOtherUsers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	p, row := f.plannerWithDeadRow()
	// A file that is not there has the uid 0, as has a claim with no file.
	p.Scope.UID = 54321
	row.Conversation.Root, row.Claims = f.Path("no-profile"), []locks.Claim{{}}
	refusedFor(t, p.resumeRow(row), "no transcript")
}

func TestASessionOfARunComesBackUnderItsNameAndFence(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	p, row := f.plannerWithDeadRow()
	if proctest.Must(t, p.resumeRow(row)); filepath.Base(p.resumes[0].command.Argv[0]) != "claude" {
		t.Errorf("a session of no run would run %q", p.resumes[0].command.Argv)
	}
	row.Conversation.RunName = "night"
	for i, says := range []string{"under run", "under run --fence"} {
		row.Conversation.Fenced = strings.HasSuffix(says, "--fence")
		proctest.Must(t, p.resumeRow(row))
		argv, why := p.resumes[i+1].command.Argv, p.Steps[len(p.Steps)-1].Why
		if !slices.Contains(argv, "--name=night") || slices.Contains(argv, "--fence") != row.Conversation.Fenced || !strings.HasSuffix(why, says) {
			t.Errorf("it would run %q %s, want it %s", argv, why, says)
		}
	}
	lost := errors.New("agentwall's own file cannot be found")
	f.ownProgram = func() (string, error) { return "", lost }
	if err := p.resumeRow(row); !errors.Is(err, lost) {
		t.Errorf("with no program to run it under, got %v", err)
	}
}

func TestResumingAllThatAreDownGivesEveryReasonAndEachAWindow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.diedWith(nil, "--brand-new", "word")
	f.diedWith(nil, "--newer-still", "word")
	all := model.Request{Action: model.Resume, All: true, Detach: true}
	f.refuses(all, model.CodeFlagLost, "--brand-new")
	f.refuses(all, model.CodeFlagLost, "--newer-still")
	all.Force = true
	if plan := f.Plan(all); plan.Title != "resume 2 sessions" || plan.Refusal != nil {
		t.Errorf("%+v", plan)
	}
}

func TestAProgramIsFoundByItsPathOrInAnAbsoluteFolderOfPATH(t *testing.T) {
	f := newFixture(t)
	program := f.Write("bin/tmux", "#!/bin/sh\n")
	proctest.Must(t, os.Chmod(program, 0o700))
	t.Chdir(f.Dir)
	for _, c := range []struct{ name, path, want string }{
		{program, "/nowhere", program}, {"tmux", "/nowhere:" + f.Path("bin"), program}, {"tmux", "bin", ""},
	} {
		if got, err := findProgram(c.name, c.path); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	t.Setenv("PATH", f.Path("bin"))
	if where, err := (tmuxLauncher{}).Describe(); err != nil || !strings.Contains(where, "tmux window") {
		t.Errorf("with tmux on the PATH, got %q, %v", where, err)
	}
}

func TestThePlanSaysHowMuchOfALaunchIsUnknown(t *testing.T) {
	flags, line := []string{"--model", "opus"}, &locks.CommandLine{}
	for want, c := range map[string]locks.Conversation{
		"":                                {Flags: flags, CommandLine: line, Env: &locks.Environment{}},
		"its environment was never seen":  {Flags: flags, CommandLine: line},
		"its launch is only partly known": {Flags: flags},
		"its launch was never seen":       {},
	} {
		var got string
		for _, step := range launchNotes(Row{Conversation: c}, nil) {
			got += step.What
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", c, got, want)
		}
	}
}

func TestOnlyAFlagThatHeldTheAgentBackRefusesAResume(t *testing.T) {
	harmless, limit := locks.Omission{What: "--name", Why: "it names a session"}, locks.Omission{What: "--turns", Why: "it is a limit", Blocks: true}
	for _, c := range []struct {
		line *locks.CommandLine
		want string
	}{
		{nil, ""},
		{&locks.CommandLine{Omitted: []locks.Omission{harmless}}, ""},
		{&locks.CommandLine{Omitted: []locks.Omission{harmless, limit}}, "its launch cannot be repeated with --turns (it is a limit)"},
	} {
		var got string
		row := Row{Conversation: locks.Conversation{CommandLine: c.line, Env: &locks.Environment{}}}
		if err := new(draft).checkFlagsRepeat(row); err != nil {
			got = AsRefusal(err).Cause
		}
		if got != c.want {
			t.Errorf("%+v: got %q, want %q", c.line, got, c.want)
		}
		if plan := (model.Plan{Steps: launchNotes(row, nil)}); says(plan, model.Omit, harmless.What) != (c.line != nil) {
			t.Errorf("%+v: the plan has %+v", c.line, plan.Steps)
		}
	}
}

func TestOnlyASecretThatTheAgentReadsRefusesAResume(t *testing.T) {
	const key, endpoint = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
	for _, c := range []struct {
		lost  agents.Restored
		force bool
		want  string
	}{
		{agents.Restored{Missing: []string{"NPM_TOKEN"}}, false, ""},
		{agents.Restored{Missing: []string{key, "NPM_TOKEN"}}, false, "no shell at hand has the " + key + " that it had, and it could fall back on another account"},
		{agents.Restored{Changed: []string{key}}, false, "the value of " + key + " has changed, and it could fall back on another account"},
		{agents.Restored{Missing: []string{key}}, true, ""},
		{agents.Restored{Missing: []string{endpoint}}, true, "no shell at hand has the " + endpoint + " that it had, and the conversation could go to another endpoint"},
	} {
		var got string
		d := draft{Plan: model.Plan{Request: model.Request{Force: c.force}}}
		if err := d.checkSecrets(Row{}, c.lost); err != nil {
			got = AsRefusal(err).Cause
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
