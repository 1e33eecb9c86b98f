//go:build realagents

package realagents

var gemini = kind{name: "gemini", pkg: "@google/gemini-cli", version: "0.72.0", ready: "Type your message", asks: "Allow"}

func init() {
	enrol(subject{
		kind: gemini, liveOnly: []step{stepStart},
		variables: func(url string) []string {
			return []string{
				"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + apiKey, "GEMINI_MODEL=gemini-2.5-flash",
				"GEMINI_CLI_TRUST_WORKSPACE=true",
			}
		},
		settings: func(string) map[string]string {
			return map[string]string{".gemini/settings.json": `{
				"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
				"privacy": {"usageStatisticsEnabled": false},
				"security": {"folderTrust": {"enabled": false}, "auth": {"selectedType": "gemini-api-key"}}}`}
		},
	})
}
