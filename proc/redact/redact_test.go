package redact

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// forms reads a file of testdata. A § only keeps secret scanners from taking a form for the real thing.
func forms(t testing.TB, name string) (list []string) {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && !strings.HasPrefix(line, "#") {
			list = append(list, strings.NewReplacer("⏎", "\n", "§", "").Replace(line))
		}
	}
	return list
}

func requireHidden(t *testing.T, text, secret string) {
	t.Helper()
	if got := Text(text); strings.Contains(got, secret[:5]) || strings.Contains(got, secret[len(secret)-5:]) || !strings.Contains(got, Mask) {
		t.Errorf("%q shows as %q", text, got)
	}
}

// None of these secrets has a look that gives it away, so each is found by its place.
func TestASecretIsFoundByItsPlace(t *testing.T) {
	for _, form := range forms(t, "secret.txt") {
		for _, secret := range []string{"marmalade", "hunter22", "Tr0ub4dor+3!x"} {
			requireHidden(t, strings.Replace(form, "@@", secret, 1), secret)
		}
	}
}

func TestOrdinaryTextStaysReadable(t *testing.T) {
	for _, text := range forms(t, "ordinary.txt") {
		if got := Text(text); got != text {
			t.Errorf("%q shows as %q", text, got)
		}
	}
}

const base62 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func randomWord(r *rand.Rand, alphabet string, length int) string {
	word := make([]byte, length)
	for i := range word {
		word[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(word)
}

func TestATokenIsFoundByItsPrefix(t *testing.T) {
	const body = "zzzzzzzz1111zzzzzz"
	if got := Text(body); got != body {
		t.Fatal("the body is masked on its own, so no prefix is tested")
	}
	for _, prefix := range tokenPrefixes {
		requireHidden(t, "try "+prefix+body+" now", body)
		requireHidden(t, "get https://example.org/a/"+prefix+body, body)
	}
}

func TestNearlyEveryRandomWordIsFound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []struct {
		alphabet string
		length   int
	}{{base62, 24}, {base62, 32}, {base62 + "+/", 40}, {base62 + "-_", 43}, {"0123456789abcdef", 32}, {base62[26:], 40}} {
		const tries = 1000
		missed := 0
		for range tries {
			if Text("deploy "+randomWord(r, kind.alphabet, kind.length)) != "deploy "+Mask {
				missed++
			}
		}
		if t.Logf("%d of %s: %d missed", kind.length, kind.alphabet, missed); missed > tries/20 {
			t.Fail()
		}
	}
}

func TestOnlyTheSecretIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"GH_TOKEN=hunter2 make test":                 "GH_TOKEN=*** make test",
		"sh -c 'GH_TOKEN=hunter2 make test'":         "sh -c 'GH_TOKEN=*** make test'",
		"sshpass -p hunter2 ssh -p 2222 host":        "sshpass -p *** ssh -p 2222 host",
		"psql postgres://app:a/b@db/app -c x":        "psql postgres://***@db/app -c x",
		"echo hunter2 | sudo -S ls; echo ok":         "echo *** | sudo -S ls; echo ok",
		"a:\n  password: two words\n  port: 1":       "a:\n  password: ***\n  port: 1",
		"chpasswd <<E\nme:hunter2\nyou:x\nE\nls -la": "chpasswd <<E\n***\n***\nE\nls -la",
	} {
		if got := Text(text); got != want {
			t.Errorf("%q shows as %q, want %q", text, got, want)
		}
	}
}

func TestArgs(t *testing.T) {
	for want, argv := range map[string][]string{
		"app --password '***' -v":        {"app", "--password", "two words", "-v"},
		"app '--password=***' -v":        {"app", "--password=it's two; words", "-v"},
		"env 'DB_PASS=***' app":          {"env", "DB_PASS=two words", "app"},
		"mysql '-p***' db":               {"mysql", "-ptwo 'quoted' words", "db"},
		"curl -u 'me:***' x":             {"curl", "-u", "me:two | words", "x"},
		"app --token '***'":              {"app", "--token", `ends in \`},
		`app --token '***' 'next one'`:   {"app", "--token", `a\`, "next one"},
		"sh -c 'GH_TOKEN=*** make test'": {"sh", "-c", "GH_TOKEN=hunter2 make test"},
		"node 'my app.js' '' --port 80":  {"node", "my app.js", "", "--port", "80"},
	} {
		if got := Args(argv); got != want {
			t.Errorf("%q shows as %q, want %q", argv, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, form := range forms(f, "secret.txt") {
		f.Add(form)
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked := Text(text)
		if again := Text(masked); again != masked || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Errorf("got %q, and from that %q", masked, again)
		}
	})
}

// The bytes per second of each case must not fall as the text grows.
func BenchmarkText(b *testing.B) {
	for _, piece := range []string{
		"fix the token refresh ", "key=", "key:", "token ", "token:\n", "a://", "'\"", "key='a ", "<key>", "sk-/", "curl -u ", "echo a|", "su <<E;", "\\", "$5$",
		"token is \"", "BEGIN ", "token=$(", "key:\n ", "basic ", "a/", ")", "token=)", "'su <<E;' ", "login: a:", "token=a:",
	} {
		for name, size := range map[string]int{"small": 1 << 12, "large": 1 << 16} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(piece+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Text(text)
				}
			})
		}
	}
}
