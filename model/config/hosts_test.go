package config

import (
	"strings"
	"testing"
)

func TestAHostsCommandIsAnArgv(t *testing.T) {
	const good = "[[host]]\nname = 'dev'\ncommand = ['docker', 'exec', '-i', 'dev']\n[[host]]\n"
	for entry, want := range map[string]string{
		"name = 'b'\ncommand = 'docker exec -i b'":   "line 6: host.command: want a list",
		"name = 'b'\ncommand = ['docker exec -i b']": "line 6: host.command: want a list with one word",
		"name = 'b'":                      "line 4: host.command: want a list",
		"name = 'dev'\ncommand = ['sbx']": "line 5: host.name: another host",
		"name = 'a/b'\ncommand = ['sbx']": "line 5: host.name: want a name",
	} {
		if _, err := Parse(good+entry, "/h"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}
