// Package redact masks the secrets in a command or a sentence.
package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "***"

const (
	secretWord  = `[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|(?:[_-]|ssh)pass\b|pwd|api[_-]?key|[_-]key|auth(?:oriz|oris|[^o\s=:"']|\b)|credential|cookie|mcp-config)[\w.-]*`
	secretValue = `(?:"[^"]*"?|'[^']*'?|[^\s&;|]+)`
)

// secretPatterns each keep their first group and mask the rest.
var secretPatterns = sync.OnceValue(func() []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for _, source := range []string{
		`(?i)((?:^|\s)--?(?:` + secretWord + `|key|pass)\s+)` + secretValue,
		`(?i)(\b(?:` + secretWord + `|key|pass|sig)["']?\s*=\s*)` + secretValue,
		`(?i)(\b` + secretWord + `["']\s*:\s*|\b(?:authorization|cookie|token|password|secret|[\w-]*api[_-]?key|x-[\w-]+):\s*)(?:"[^"]*"?|[^"']+)`,
		`(://)[^/\s]+(@)`,
		`((?:^|\s)(?:-u|--user)[\s=]*[^\s:]+:)\S+`,
		`(\b(?:mysql\w*|mariadb|sshpass)\b[^|;&]*?\s-p\s?)\S+`,
		`(\blogin\b[^|;&]*?\s-p\s?|\bredis-cli\b[^|;&]*?\s-a\s?)\S+`,
		`(://(?:hooks\.slack\.com|discord(?:app)?\.com/api/webhooks)/)\S+`,
		`()\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|npm_|hf_|eyJ)[\w.-]{12,}`,
	} {
		patterns = append(patterns, regexp.MustCompile(source))
	}
	return patterns
})

// Text masks whatever looks like a credential in a command or a sentence.
func Text(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	text = schemeValue().ReplaceAllStringFunc(text, maskUnlessProse)
	for _, pattern := range secretPatterns() {
		text = pattern.ReplaceAllString(text, "${1}"+Mask+"${2}")
	}
	return longWord().ReplaceAllStringFunc(text, maskIfRandom)
}

var schemeValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:bearer|basic)\s+[\w.~+/=-]{6,}`) })

// maskUnlessProse tells "Basic dXNlcjpw" from "basic validation" by what follows the first letter.
func maskUnlessProse(phrase string) string {
	const longestWord = 16
	value := strings.Fields(phrase)[1]
	if len(value) <= longestWord && !strings.ContainsFunc(strings.TrimRight(value[1:], "."), func(r rune) bool { return !unicode.IsLower(r) }) {
		return phrase
	}
	return strings.TrimSuffix(phrase, value) + Mask
}

var longWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w{32,}`) })

// maskIfRandom tells a key from a long name by its digits.
func maskIfRandom(word string) string {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	if digits >= 3 {
		return Mask
	}
	return word
}

// mayHoldSecret spares most titles the patterns: every one needs a sign, an
// option, a long word or an authorization scheme.
func mayHoldSecret(text string) bool {
	if strings.ContainsAny(text, "=:") {
		return true
	}
	for word := range strings.FieldsSeq(text) {
		if len(word) >= 15 || word[0] == '-' || len(word) >= 5 && mentionsScheme(word) {
			return true
		}
	}
	return false
}

func mentionsScheme(word string) bool {
	word = strings.ToLower(word)
	return strings.HasSuffix(word, "bearer") || strings.HasSuffix(word, "basic")
}
