package safetext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"agentwall/proc/redact"
)

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	})
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"plain", "\x1b[2J\x1b]0;x\x07", "\x1b\x1b[m[m", "\u009b1m\u202e", "\xff\xc2", "a\r\nb", "a" + strings.Repeat("𝄞", 400), strings.Repeat(" ", 900) + "token=" + strings.Repeat("x", 999) + " a" + strings.Repeat("é", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if clean := Clean(text); !printable(clean) || Clean(clean) != clean {
			t.Errorf("Clean gave %q", clean)
		}
		if short := Summary(text); !printable(short) || utf8.RuneCountInString(short) > maxSummary+1 {
			t.Errorf("Summary gave %q", short)
		}
	})
}

func FuzzRedact(f *testing.F) {
	for _, seed := range []string{"", "curl -u a:b", "Bearer abcdef", "x=1 y:2", "https://a:b@c/", "basic\u00a0x"} {
		f.Add(seed, "go on")
	}
	const secret = "hunter2x"
	f.Fuzz(func(t *testing.T, before, after string) {
		before, after = Clean(before), Clean(after)
		if text := redact.Text(before + after); !printable(text) {
			t.Errorf("got %q", text)
		}
		if strings.Contains(before+after, secret) {
			return
		}
		for _, form := range []string{"API_KEY=" + secret, "--token " + secret, "https://me:" + secret + "@host"} {
			if text := redact.Text(before + " ; run " + form + " " + after); strings.Contains(text, secret) {
				t.Errorf("the secret shows in %q", text)
			}
		}
	})
}
