package safetext

import (
	"strings"
	"testing"

	"agentwall/proc/redact"
)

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
		if got := Summary(text); strings.Contains(got, "hunter") || !strings.Contains(got, redact.Mask) {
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
		if got := redact.Text(text); strings.Contains(got, "hunter2") {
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
