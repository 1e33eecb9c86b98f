package act

import (
	"maps"
	"slices"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// withServer is a launcher whose windows inherit some variables.
type withServer struct {
	Launcher
	env agents.Env
}

func (w withServer) Environment() map[string]string { return w.env }

func TestALaunchGetsEachSecretFromWhereverItIs(t *testing.T) {
	key, inherited := agents.Env{"ANTHROPIC_API_KEY": madeUpKey}, agents.Env{"EDITOR": "vim", "CLAUDE_PID": "7"}
	for what, c := range map[string]struct {
		was    *locks.Environment
		detach bool
		want   agents.Env
	}{
		"none is remembered":            {nil, false, agents.Env{"EDITOR": "vim", "HOME": "/h", "PWD": "/p"}},
		"the tmux server has it":        {agents.RememberEnvironment(key), true, agents.Env{"EDITOR": "vim", "HOME": "/h", "PWD": "/p", "ANTHROPIC_API_KEY": madeUpKey}},
		"but not for a resume in place": {agents.RememberEnvironment(key), false, nil},
	} {
		l := &launch{draft: &draft{Core: &Core{Detached: withServer{env: key}}}}
		l.Request.Detach, l.job.row.Conversation.Env = c.detach, c.was
		l.job.command = proc.Command{Dir: "/p", Env: agents.Env{"HOME": "/h", "CLAUDE_PID": ""}}
		err := l.restore(maps.Clone(inherited))
		if refused := model.CodeOf(err) == model.CodeSecretLost; refused != (c.want == nil) || !refused && !maps.Equal(l.env, c.want) {
			t.Errorf("%s: got %v and %v", what, l.env, err)
		}
	}
}

func TestACommandGetsItsOwnSettingsOrElseTheScopes(t *testing.T) {
	t.Parallel()
	const profile = "CLAUDE_CONFIG_DIR"
	f, had := newFixture(t), &locks.Environment{Settings: agents.Env{profile: "/had"}}
	f.Scope.Env[profile] = "/scopes"
	for what, c := range map[string]struct {
		confined  bool
		was       *locks.Environment
		own, want agents.Env
	}{
		"under --home":                   {confined: true, want: agents.Env{profile: "/scopes"}},
		"at home, where it is inherited": {},
		"one that never had it":          {confined: true, was: &locks.Environment{}},
		"one that names another":         {was: had, own: agents.Env{profile: "/own"}, want: agents.Env{profile: "/own"}},
		"one that spelt out the default": {was: had, own: agents.Env{profile: ""}, want: had.Settings},
		"one that wants the default":     {confined: true, own: agents.Env{profile: ""}, want: agents.Env{profile: ""}},
	} {
		f.Scope.Confined = c.confined
		command, err := f.prepareAs(proc.Command{Argv: []string{"sh"}, Env: c.own}, c.was)
		proctest.Must(t, err)
		if maps.DeleteFunc(command.Env, func(name, _ string) bool { return name != profile }); !maps.Equal(command.Env, c.want) {
			t.Errorf("%s: got %v, want %v", what, command.Env, c.want)
		}
	}
}

func TestARunThatIsResumedKeepsItsStateFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Scope.Env["XDG_STATE_HOME"] = "/state"
	for _, confined := range []bool{true, false} {
		f.Scope.Confined = confined
		command, err := f.underRun(proc.Command{Argv: []string{"claude"}, Env: agents.Env{}}, locks.Conversation{RunName: "night"})
		if err != nil || slices.Contains(command.Argv, "--home") != confined || (command.Env["XDG_STATE_HOME"] == "/state") == confined {
			t.Errorf("confined %v: got %+v and %v", confined, command, err)
		}
	}
}
