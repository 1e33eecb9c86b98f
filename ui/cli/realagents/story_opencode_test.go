//go:build realagents

package realagents

import "fmt"

var opencode = kind{name: "opencode", pkg: "opencode-ai", version: "1.19.5", link: "postinstall.mjs", ready: "ctrl\\+p", asks: "Allow"}

func init() {
	enrol(subject{
		kind: opencode, quit: "/exit",
		variables: func(string) []string {
			return []string{
				"OPENCODE_PURE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			}
		},
		settings: func(url string) map[string]string {
			return map[string]string{".config/opencode/opencode.json": openCodeConfig(url)}
		},
	})
}

func openCodeConfig(url string) string {
	return fmt.Sprintf(`{
		"model": "mock/mock", "autoupdate": false, "permission": {"bash": "ask", "external_directory": "allow"},
		"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
			"options": {"baseURL": "%s/v1", "apiKey": %q}}}}`, url, apiKey)
}
