package redact

import "testing"

func TestProgram(t *testing.T) {
	for command, want := range map[string]string{
		"git push origin main": "git push", "echo hunter": "echo", "/usr/bin/go test ./...": "go test", "git -C dir log": "git",
		`A="two words" B=1 sudo make deploy`: "make deploy", "cd 'my dir' && npm run x": "npm run", "make hunter2": "make",
		"X=$(echo a b) app": "", "X=`echo a b` app": "", "sudo -u me ls": "", "": "", "Edit main.go": "Edit", "git; hunter": "git",
		"https://example.org/hunter": "", "'unended": "", "python3.12 app.py": "python3.12",
	} {
		if got := Program(command); got != want {
			t.Errorf("%q gives %q, want %q", command, got, want)
		}
	}
}

func TestOpening(t *testing.T) {
	for title, want := range map[string]string{
		"api-server2": "api-server2", "fix the build": "fix the build", "log in with marmalade": "log in with…", "try hunter22": "try…",
		"password marmalade": "password…", "": "",
	} {
		if got := Opening(title); got != want {
			t.Errorf("%q gives %q, want %q", title, got, want)
		}
	}
}
