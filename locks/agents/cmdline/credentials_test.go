package cmdline

import (
	"strings"
	"testing"
)

func TestACredentialIsToldFromTalkOfOne(t *testing.T) {
	issued := "ghp_" + strings.Repeat("x", 20)
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for value, holds := range map[string]bool{
		"password=hunter2":               true,
		"server.api_key = 'hunter2'":     true,
		"run --token hunter2":            true,
		"https://me:hunter2@example.com": true,
		issued:                           true,
		"model=big":                      false,
		"password=true":                  false,
		"password=$SECRET":               false,
		`password="$SECRET",model=big`:   false,
		"run --token --quiet":            false,

		// These name a variable or a file.
		"provider.env_key=MY_KEY":                 false,
		"provider.env_http_headers.api_key=MY_ID": false,
		"GOOGLE_APPLICATION_CREDENTIALS=/a.json":  false,

		`{"password":"hunter2","model":"big"}`:   true,
		`{"password":1234}`:                      true,
		`{"url":"https://me:hunter2@localhost"}`: true,
		`{"args":["--token","hunter2"]}`:         true,
		`{"prompt":"use ` + issued + `"}`:        true,
		`{"model":"big"} password=hunter2`:       true,
		`[{"prompt":"password=hunter2"}]`:        true,
		nested(40):                               true,
		nested(4):                                false,
		`{"password":null}`:                      false,
		`{"args":["--token","--quiet"]}`:         false,
		`{"args":["token","list"]}`:              false,
		`{"prompt":"never type password=x"}`:     false,
	} {
		if holdsCredential(value) != holds {
			t.Errorf("%s: got %v", value, !holds)
		}
	}
}
