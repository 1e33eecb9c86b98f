// Package redact masks the secrets in a command, a prompt or a screen, and leaves the rest readable.
//
// A secret is found by its place (values.go, prose.go, urls.go, commands.go) or by its look (shapes.go). Each kind is one
// pass over the text, with no regular expression, so nothing is compiled when the program starts.
//
// The rules are our own because no library fits. The rule set of gitleaks adds 7 MB to the binary, takes about 80 ms to
// compile, and is made for source files: it misses a password in a URL or after a program's option. The shell parser
// mvdan.cc/sh is small, but rejects prose and commands that are cut short, which are much of the input.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "***"

// Text masks whatever looks like a credential. It keeps every line break, and masking its result changes nothing.
func Text(text string) string {
	// A mask can change how its neighbours read. Text that does not come to rest is hidden whole.
	const mostRounds = 6
	for range mostRounds {
		masked := maskOnce(text)
		if masked == text {
			return text
		}
		text = masked
	}
	return Mask + strings.Repeat("\n", strings.Count(text, "\n"))
}

// Lines masks a screen as one text, since a secret can start on one line and go on in the next.
func Lines(lines []string) []string {
	if len(lines) == 0 {
		return lines
	}
	return strings.Split(Text(strings.Join(lines, "\n")), "\n")
}

// span is the bytes of the text from start up to end.
type span struct{ start, end int }

// finder collects the places of the secrets in one text.
type finder struct {
	text    string
	secrets []span
}

func (f *finder) hide(s span) {
	if s.start < s.end {
		f.secrets = append(f.secrets, s)
	}
}

func (f *finder) at(s span) string { return f.text[s.start:s.end] }

// byteAt is 0 outside the text.
func (f *finder) byteAt(i int) byte {
	if i < 0 || i >= len(f.text) {
		return 0
	}
	return f.text[i]
}

// skip returns the first position from i on whose byte is not in the set.
func (f *finder) skip(i int, set string) int {
	for i < len(f.text) && strings.IndexByte(set, f.text[i]) >= 0 {
		i++
	}
	return i
}

// until returns the first position from i on whose byte is in the set, or the end of the text.
func (f *finder) until(i int, set string) int {
	if n := strings.IndexAny(f.text[i:], set); n >= 0 {
		return i + n
	}
	return len(f.text)
}

// run returns the end of the bytes from i on that belong.
func (f *finder) run(i int, belongs func(byte) bool) int {
	for i < len(f.text) && belongs(f.text[i]) {
		i++
	}
	return i
}

func maskOnce(text string) string {
	f := finder{text: text}
	f.findNamedValues()
	f.findURLs()
	f.findLogins()
	f.findInCommands(span{0, len(text)}, 0)
	f.findShapes()
	f.findKeyBlocks()
	if len(f.secrets) == 0 {
		return text
	}
	slices.SortFunc(f.secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(f.secrets); {
		secret := f.secrets[i]
		for i++; i < len(f.secrets) && f.secrets[i].start <= secret.end; i++ {
			secret.end = max(secret.end, f.secrets[i].end)
		}
		out.WriteString(text[done:secret.start])
		for line := range strings.Lines(f.at(secret)) {
			if line != "\n" {
				out.WriteString(Mask)
			}
			if strings.HasSuffix(line, "\n") {
				out.WriteByte('\n')
			}
		}
		done = secret.end
	}
	return out.String() + text[done:]
}
