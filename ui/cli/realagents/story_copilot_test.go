//go:build realagents

package realagents

import "fmt"

var copilot = kind{name: "copilot", pkg: "@github/copilot", version: "1.0.102", ready: "commands", asks: "Allow|Do you want to"}

func init() {
	enrol(subject{
		kind: copilot, quit: "/exit",
		variables: func(url string) []string {
			return []string{
				"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=" + apiKey, "COPILOT_MODEL=gpt-4.1",
				"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			}
		},
		settings: func(string) map[string]string {
			return map[string]string{".copilot/config.json": fmt.Sprintf(`{"trustedFolders": [%q, %q]}`, project, elsewhere)}
		},
	})
}
