//go:build realagents

package realagents

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"agentwall/locks/agents/builtin"
)

var crush = kind{name: "crush", version: "0.46.1", ready: `ctrl\+p`, asks: "Allow for Session"}

func init() {
	enrol(subject{
		kind: crush, optional: true, conda: "crush", liveOnly: []step{stepAsk}, quitKeys: []string{"C-c", "y"},
		variables: func(string) []string {
			return []string{"CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1", "CRUSH_DISABLE_METRICS=1"}
		},
		settings: func(url string) map[string]string {
			const model = `{"provider": "mock", "model": "mock"}`
			return map[string]string{".config/crush/crush.json": fmt.Sprintf(`{"models": {"large": %s, "small": %[1]s},
				"providers": {"mock": {"type": "openai-compat", "base_url": "%s/v1", "api_key": %q,
					"models": [{"id": "mock", "name": "mock", "context_window": 200000, "default_max_tokens": 4000}]}}}`, model, url, apiKey)}
		},
		limits: map[step]limit{
			stepStart: {why: "It records nothing before the first prompt.", reads: "live unknown"},
			stepKill: {
				why:   "It marks no child, so one that detaches at once is not found.",
				reads: readings[stepKill], missesDetached: true,
			},
			stepResume: {why: "It has no `--session` before 0.51, so the resume is refused."},
			stepTwin:   {why: "It cannot be resumed."},
		},
	})
}

func TestCrushsFlagTableCoversItsHelp(t *testing.T) {
	subjectOf(crush).scenario(t, func(b *box) {
		own, _, _ := b.try("crush", "--help")
		run, _, _ := b.try("crush", "run", "--help")
		flags := regexp.MustCompile(`--[a-z-]+`).FindAllString(strings.ReplaceAll(own+run, "[--flags]", ""), -1)
		if len(flags) < 10 {
			b.Fatalf("only %d flags were found in:\n%s%s", len(flags), own, run)
		}
		for _, flag := range flags {
			if _, known := builtin.FlagTables()["crush"].Arity(flag); !known {
				b.Errorf("%s is not in the flag table", flag)
			}
		}
	})
}
