//go:build realagents

package realagents

import "fmt"

var droid = kind{name: "droid", pkg: "droid", version: "0.215.0", link: "install.js", ready: "droid>"}

// droidLoop makes one `droid exec` of each line that is typed, since Droid's own screen needs an account.
const droidLoop = `while read -erp 'droid> ' line; do droid exec --auto high "$line"; done`

func init() {
	noScreen := limit{why: "only `droid exec` runs without an account"}
	enrol(subject{
		kind: droid, optional: true, folder: "more",
		settings: func(url string) map[string]string {
			return map[string]string{".factory/settings.json": fmt.Sprintf(`{
				"customModels": [{"model": "mock", "id": "custom:mock-0", "index": 0, "displayName": "mock",
					"baseUrl": "%s/v1", "apiKey": %q, "provider": "generic-chat-completion-api"}],
				"sessionDefaultSettings": {"model": "custom:mock-0"}, "cloudSessionSync": false}`, url, apiKey)}
		},
		launch: func(b *box, dir string) *agent {
			b.write(map[string]string{"droid-loop": droidLoop})
			return &agent{b.terminal(dir, "bash", home+"/droid-loop"), droid, dir}
		},
		session: func(*agent) string { return "never resumed" },
		limits: map[step]limit{
			stepStart: noScreen, stepAsk: noScreen, stepResume: noScreen, stepTwin: noScreen, stepQuit: noScreen,
			stepReply: {why: "`droid exec` ends with its reply", reads: over},
		},
	})
}
