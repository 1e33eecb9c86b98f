//go:build realagents

package realagents

import (
	"fmt"
	"path/filepath"
	"strings"
)

var droid = kind{name: "droid", pkg: "droid", version: "0.215.0", link: "install.js", ready: "droid>"}

// droidLoop makes one `droid exec` of each line that is typed, since Droid's own screen needs an account.
const droidLoop = `while read -erp 'droid> ' line; do [ -z "$line" ] || droid exec --auto high "$line"; done`

func init() {
	noScreen := limit{why: "Droid's screen needs an account, so only `droid exec` is run."}
	enrol(subject{
		kind: droid, optional: true, folder: "more",
		settings: func(url string) map[string]string {
			return map[string]string{".factory/settings.json": fmt.Sprintf(`{
				"customModels": [{"model": "mock", "id": "custom:mock-0", "index": 0, "displayName": "mock",
					"baseUrl": "%s/v1", "apiKey": %q, "provider": "generic-chat-completion-api"}],
				"sessionDefaultSettings": {"model": "custom:mock-0"}, "cloudSessionSync": false}`, url, apiKey)}
		},
		launch: func(b *box, dir string) *agent {
			// The run that is killed stays down, so each has a folder of its own.
			dir = strings.TrimSpace(b.run("mktemp", "-d", dir+"/runXXX"))
			script := filepath.Join(dir, "loop")
			b.write(map[string]string{strings.TrimPrefix(script, home): droidLoop})
			return &agent{b.terminal(dir, "bash", script), droid, dir}
		},
		session: func(a *agent) string {
			transcript := a.b.onlyFile(".factory/sessions/" + strings.ReplaceAll(a.dir, "/", "-") + "/*.jsonl")
			return strings.TrimSuffix(filepath.Base(transcript), ".jsonl")
		},
		limits: map[step]limit{
			stepStart: noScreen, stepAsk: noScreen, stepResume: noScreen, stepTwin: noScreen, stepQuit: noScreen,
			stepReply: {why: "`droid exec` ends with its reply.", reads: over},
		},
	})
}
