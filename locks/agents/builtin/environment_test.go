package builtin

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
)

// fateOfVariable says what a resume does with a variable, which is given as NAME=VALUE.
func fateOfVariable(variable string) string {
	env := proc.EnvMap([]string{variable})
	switch kept := agents.RememberEnvironment(env); {
	case len(kept.Settings) > 0:
		return "stored"
	case len(kept.Secrets) > 0:
		return "kept by digest"
	case len(agents.RestoreEnvironment(kept, env).Env) > 0:
		return "inherited"
	}
	return "dropped"
}

func TestASettingIsStoredAndASecretNeverIs(t *testing.T) {
	for want, variables := range map[string][]string{
		"stored": {
			"no_proxy=localhost", "AWS_PROFILE=me@work", "AWS_PROFILE=why?not", "CLAUDE_CODE_USE_BEDROCK=1", "DISABLE_TELEMETRY=1",
			"MAX_THINKING_TOKENS=9", "GH_HOST=example.com", "MY_GATEWAY=https://example.com", "MY_TUNNEL=socks5://example.com",
			"OPENAI_BASE_URL=https://example.com/@team", "GOOGLE_APPLICATION_CREDENTIALS=/a.json",
			"PATH=bin:password=hunter2", "SSL_CERT_FILE=/certs/password=hunter2", `OPENAI_CONFIG={"apiKey":"{env:WORK_API_KEY}"}`,
		},
		"kept by digest": {
			"NPM_TOKEN=hunter2", "AWS_SECRET_ACCESS_KEY=/hunter2", "GOOGLE_APPLICATION_CREDENTIALS=hunter2", "AWS_PROFILE=caf\xe9",
			"MY_GATEWAY=https://me@example.com", "MY_GATEWAY=https://example.com?hunter2", "HTTPS_PROXY=me@example.com",
			"ANTHROPIC_CUSTOM_HEADERS=X-Route: a", "OPENAI_CONFIG=password=hunter2",
		},
		"inherited": {"EDITOR=vim", "MIRROR=ftp://example.com", "MODE=http:only", "FORMAT=%zz"},
		"dropped":   {"CLAUDE_CODE_SSE_PORT=1234", "NPM_TOKEN="},
	} {
		for _, variable := range variables {
			if got := fateOfVariable(variable); got != want {
				t.Errorf("%q is %s, want it %s", variable, got, want)
			}
		}
	}
}

func TestARotatedKeyIsTakenOnlyFromAShellWithTheSameRoutes(t *testing.T) {
	const key, gateway, proxy = "OPENAI_API_KEY", "OPENAI_BASE_URL=https://example.com", "HTTPS_PROXY=me@example.com"
	const oldKey, newKey, routes = key + "=old ", key + "=new ", gateway + " " + proxy
	for _, c := range []struct{ had, shell, want string }{
		{routes, oldKey, "old"},
		{routes, routes, ""},
		{routes, newKey + routes, "new"},
		{"PATH=/bin", newKey + "PATH=/usr/bin", "new"},
		{"", newKey + "PATH=/bin NPM_TOKEN=a EDITOR=vim AWS_PROFILE=", "new"},
		{routes, newKey + proxy, ""},
		{routes, newKey + gateway, ""},
		{"", newKey + gateway, ""},
		{"", newKey + proxy, ""},
		{"", newKey + "GOOGLE_APPLICATION_CREDENTIALS=/a.json", ""},
	} {
		was := agents.RememberEnvironment(proc.EnvMap(strings.Fields(oldKey + c.had)))
		got := agents.RestoreEnvironment(was, agents.Env{}, proc.EnvMap(strings.Fields(c.shell)))
		if got.Env[key] != c.want || slices.Contains(got.Missing, key) != (c.want == "") || slices.Contains(got.Changed, key) != (c.want == "new") {
			t.Errorf("it had %q, and a shell has %q: got %+v, want the key %q", c.had, c.shell, got, c.want)
		}
	}
}

func TestOnlyAKeyIsEverTakenToHaveRotated(t *testing.T) {
	for name, value := range map[string]string{"HTTPS_PROXY": "me@example.com", "PATH": "/caf\xe9"} {
		was := agents.RememberEnvironment(agents.Env{name: value})
		if got := agents.RestoreEnvironment(was, agents.Env{name: value + ".other"}); len(got.Env) > 0 || len(got.Missing) != 1 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAResumedAgentGetsNoSettingThatItDidNotHave(t *testing.T) {
	was := agents.RememberEnvironment(agents.Env{"AWS_PROFILE": "work"})
	got := agents.RestoreEnvironment(was, agents.Env{"AWS_PROFILE": "home", "HTTPS_PROXY": "example.com", "NPM_TOKEN": "a", "EDITOR": "vim"})
	if !maps.Equal(got.Env, agents.Env{"AWS_PROFILE": "work", "EDITOR": "vim"}) {
		t.Errorf("got %v", got.Env)
	}
}

func TestASecretMattersByWhatItsAgentDoesWithIt(t *testing.T) {
	for _, c := range []struct {
		agent, name string
		want        agents.Need
	}{
		{"crush", "https_proxy", agents.RouteSecret},
		{"crush", "OPENAI_BASE_URL", agents.RouteSecret},
		{"crush", "AWS_SESSION_TOKEN", agents.AccountSecret},
		{"crush", "GROQ_API_KEY", agents.AccountSecret},
		{"crush", "NPM_TOKEN", agents.ToolSecret},
		{"claude", "ANTHROPIC_API_KEY", agents.AccountSecret},
		{"claude", "GROQ_API_KEY", agents.ToolSecret},
	} {
		if got := agents.NeedOf(locks.Conversation{Agent: c.agent, Env: &locks.Environment{}}, c.name); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
