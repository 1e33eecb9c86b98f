//go:build realagents

package realagents

var qwen = kind{
	name: "qwen", pkg: "@qwen-code/qwen-code", version: "0.24.4", ready: "Type your message", asks: "Allow", program: "qwen|qwen-code/cli",
}

func init() {
	enrol(subject{
		kind: qwen, optional: true, folder: "more", newNode: true,
		// A reply reaches the chat a moment after the screen and the title show it.
		liveOnly: []step{stepStart, stepReply, stepAsk},
		settings: func(url string) map[string]string {
			return map[string]string{
				".qwen/settings.json": `{
					"security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": false}},
					"tools": {"approvalMode": "default"}, "model": {"name": "mock"},
					"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}}`,
				// The key reaches Qwen's environment from this file, so a resume must not ask a shell for it.
				".qwen/.env": "OPENAI_API_KEY=" + apiKey + "\nOPENAI_BASE_URL=" + url + "/v1\nOPENAI_MODEL=mock\n",
			}
		},
	})
}
