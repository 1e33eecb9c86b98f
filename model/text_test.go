package model

import (
	"errors"
	"strings"
	"testing"
)

func TestParsePID(t *testing.T) {
	for text, want := range map[string]int{
		"1": 1, "  42\r\n": 42, "010": 10, "2147483647": MaxPID, "": 0, "0": 0, "-0": 0, "-1": 0, "+5": 0, "2147483648": 0,
		"4294967295": 0, "4294967297": 0, "99999999999999999999": 0, "0x10": 0, "1_0": 0, "1e3": 0, "4.0": 0, "1 2": 0, "hunter2": 0,
	} {
		got, err := ParsePID(text)
		if got != want || errors.Is(err, ErrBadPID) != (want == 0) || err != nil && strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"naïve 日本": "naïve 日本", "\x1b[31ma\x1b[0m": "a", "a\x1b]52;c;eA==\x07b": "ab", "a\x1b]0;unended": "a", "a\x1bPq\x1b\\b": "ab",
		"a\u009b2Jb": "ab", "a\r\nb\tc": "a b c", "a\u202eb\x00\x7f": "ab", "a\xffb": "a?b", "a\x1b": "a",
	} {
		if got := Clean(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	for _, text := range []string{
		"API_KEY=hunter2 make", "x --token hunter2", "x --password='a hunter2'", `{"apiKey": "hunter2"}`, "x --auth hunter2", "OAUTH=hunter2", "AUTH_X=hunter2",
		`curl -H "Authorization: Bearer hunter2"`, "Bearer hunter2", "Basic hunterABCdef", "curl -u me:hunter2 x", "mysql -phunter2",
		"psql postgres://me:hunter2@db/x", "psql postgres://me:p@hunter2@db/x", "get /x?sig=hunter2&a=b", "use sk-hunter2hunter2",
		"hunter2" + strings.Repeat("a1", 16), "x --to\x1b[0mken hunter2", "AUTHORIZATION=hunter2", "AUTHOR_TOKEN=hunter2",
		"x" + strings.Repeat(" ", 4*maxSummary-20) + "https://me:hunter2hunter2@host",
	} {
		if got := Summary(text); strings.Contains(got, "hunter") || !strings.Contains(got, Mask) {
			t.Errorf("%q shows as %q", text, got)
		}
	}
}

func TestOrdinaryTextStaysReadable(t *testing.T) {
	for _, text := range []string{
		"go test ./... -run TestAuth", "mkdir -p a/b", "fix the token refresh", "add basic validation", "Basic Authentication is broken",
		"support bearer tokens", "git log --author dana", "git log --author=dana", "curl https://example.org:8080/a@b", "CGO_ENABLED=0 make",
	} {
		if got := Summary(text); got != text {
			t.Errorf("%q shows as %q", text, got)
		}
	}
	if got := Summary(strings.Repeat("日", 5000)); got != strings.Repeat("日", maxSummary)+"…" {
		t.Errorf("a long text shows as %q", got)
	}
}

func TestPasswordsUnderOtherNamesAreMasked(t *testing.T) {
	for _, text := range []string{
		"DB_PASS=hunter2 make", "SSHPASS=hunter2 sshpass -e", "app --db-pass hunter2", "docker login -u me -p hunter2", "redis-cli -a hunter2",
		"curl https://hooks.slack.com/services/T0/B0/hunter2",
	} {
		if got := Redact(text); strings.Contains(got, "hunter2") {
			t.Error(got)
		}
	}
}

func TestNoCutShowsPartOfASecret(t *testing.T) {
	const secret = "hunterhunterhunter"
	for shift := range 60 {
		for _, got := range []string{
			Summary(strings.Repeat("x ", maxSummary/2-20) + strings.Repeat("y", shift) + " https://me:" + secret + "@host"),
			Summary(strings.Repeat(" ", mostRead-shift) + "https://me:" + secret + "@host"),
			SummaryOfEnd("failed with password="+secret+" again", shift),
		} {
			if strings.Contains(got, "hun") || strings.Contains(got, "ter") {
				t.Errorf("at %d it shows as %q", shift, got)
			}
		}
	}
}

func TestSummaryMasksBeforeItJoinsLines(t *testing.T) {
	if got, want := Summary("db:\r\n  password: two words\r\n  port: 1"), "db: password: *** port: 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
