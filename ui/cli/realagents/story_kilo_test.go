//go:build realagents

package realagents

var kilo = kind{
	name: "kilo", pkg: "@kilocode/cli", version: "7.7.7", link: "postinstall.mjs", ready: `ctrl\+p`, asks: "Allow", program: `\.?kilo`,
}

func init() {
	enrol(subject{
		kind: kilo, optional: true, folder: "more", quit: "/exit", liveOnly: []step{stepAsk},
		variables: func(string) []string {
			return []string{"KILO_PURE=1", "KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_DEFAULT_PLUGINS=1", "KILO_DISABLE_LSP_DOWNLOAD=1"}
		},
		settings: func(url string) map[string]string {
			return map[string]string{".config/kilo/kilo.json": openCodeConfig(url)}
		},
	})
}
