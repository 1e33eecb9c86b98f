//go:build realagents

package realagents

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"
)

var pi = kind{name: "pi", pkg: "@earendil-works/pi-coding-agent", version: "1.10.0", ready: `\(auto\) .*mock`}

func init() {
	enrol(subject{
		kind: pi, optional: true, folder: "more", newNode: true,
		variables: func(string) []string { return []string{"PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1"} },
		settings: func(url string) map[string]string {
			return map[string]string{
				".pi/agent/settings.json": `{"defaultProvider": "mock", "defaultModel": "mock"}`,
				".pi/agent/models.json": fmt.Sprintf(`{"providers": {"mock": {
					"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": %q, "models": [{"id": "mock"}]}}}`, url, apiKey),
			}
		},
		limits: map[step]limit{stepAsk: {why: "pi runs every call without asking."}},
	})
}

func TestAResumedPiGetsNoToolThatItsHiddenFlagsWithheld(t *testing.T) {
	subjectOf(pi).scenario(t, func(b *box) {
		a := b.start(pi, project, "--tools", "read")
		a.chat()
		id := a.row("live idle").SessionID
		b.kill(pi.own()...)
		a.wipe()
		a.terminal = a.reusedOr(func() { b.act("resume", id, "--detach") })
		a.see(`task\d+`)
		if offered := gjson.Get(*a.chat().request.Load(), "tools.#.function.name").Raw; offered != `["read"]` {
			b.Errorf("the model is offered %s", offered)
		}
	})
}
