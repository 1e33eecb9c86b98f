package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/proc/safetext"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"dirs = [\"~/run\"]\r\nrefresh = \"5s\"\nhosts = [\"box\"]\n", "refresh = 5", "hosts = [\"-oX\"]", "\"\\u001b\" = 1", "[alerts]\ndown_after = \"1m\"\n",
		"[[source]]\nname = \"tool\"\n", "source = [{name = 1}]", "alerts.down_after = 7", "a = [[[[",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(text, "/h")
		if err != nil {
			if message := err.Error(); safetext.Clean(message) != message || !strings.HasPrefix(message, "line ") {
				t.Errorf("want a clean message with its line, got %q", message)
			}
			return
		}
		if c.Refresh.Duration < minRefresh || slices.ContainsFunc(slices.Concat(c.Dirs, c.Workspaces), func(dir string) bool { return !filepath.IsAbs(dir) }) ||
			slices.ContainsFunc(c.Hosts, func(host string) bool { return strings.HasPrefix(host, "-") || strings.ContainsAny(host, " ;$`\n") }) {
			t.Errorf("it took %+v", c)
		}
	})
}
