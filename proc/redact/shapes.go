package redact

import "strings"

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isTokenByte(c byte) bool    { return isAlphanumeric(c) || c == '_' || c == '-' }
func isBase64Byte(c byte) bool   { return isTokenByte(c) || c == '/' || c == '+' }
func isHex(c byte) bool          { return isDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }

// tokenPrefixes are how services start their tokens. The last ones start a JWT, an age key and an OpenSSH or DER key.
var tokenPrefixes = [...]string{
	"sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glptt-",
	"xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "GOCSPX-", "ya29.", "npm_", "pypi-", "hf_",
	"dckr_pat_", "dop_v1_", "doo_v1_", "shpat_", "shpss_", "SG.", "hvs.", "hvb.", "gsk_", "xai-", "pplx-", "r8_", "lin_api_", "ntn_", "sbp_",
	"glsa_", "glc_", "dapi", "dp.pt.", "dp.st.", "tskey-", "nvapi-", "ATATT", "PMAK-", "sntrys_", "sntryu_", "figd_", "pul-", "rubygems_",
	"ops_", "nfp_", "fo1_", "sq0atp-", "sq0csp-", "pscale_", "eyJ", "AGE-SECRET-KEY-", "b3BlbnNzaC1rZXk", "MII", "LS0tLS1CRUdJT",
}

// shortestToken is the least length of a secret that only its look gives away.
const shortestToken = 12

// findShapes finds known tokens, password hashes and random words.
func (f *finder) findShapes() {
	for i := 0; i < len(f.text); i++ {
		if !isBase64Byte(f.text[i]) {
			if f.text[i] == '$' && hasPrefix(f.text[i:], "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2") {
				hash := span{i, f.until(i, spaces+`"':`)}
				if i = hash.end - 1; hash.end-hash.start >= shortestToken {
					f.hide(hash)
				}
			}
			continue
		}
		word := span{i, f.run(i, isBase64Byte)}
		i = max(word.end, f.findKnownToken(word)) - 1
		if word.end-word.start >= shortestToken {
			f.findRandom(word)
		}
	}
}

// findKnownToken looks at the start of a word and after each slash in it. It returns the end of a token that it hides.
func (f *finder) findKnownToken(word span) int {
	for at := word.start; at < word.end; at = f.run(at, isTokenByte) + 1 {
		for _, prefix := range tokenPrefixes {
			if prefix[0] != f.text[at] || !strings.HasPrefix(f.text[at:], prefix) {
				continue
			}
			// Names such as npm_config_registry start the same way.
			body := f.text[at+len(prefix) : f.run(at+len(prefix), isTokenByte)]
			const sample = 80
			body = body[:min(len(body), sample)]
			if len(body) >= shortestToken && (count(body, isDigit) > 0 && !isWords(body) || isScrambled(body) || len(prefix) > len("github_") ||
				prefix == "AKIA" || len(body) >= 2*shortestToken && all(body, isLetter)) {
				token := span{at, f.run(at, func(c byte) bool { return isBase64Byte(c) || c == '.' || c == '=' })}
				f.hide(token)
				return token.end
			}
		}
	}
	return 0
}

// isWords is a name made of short parts in one case, such as learn-tutorial-2024.
func isWords(name string) bool {
	const longestPart = 10
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '_' }) {
		if !all(part, isLower) && (len(part) > longestPart/2 || count(part, isUpper) > 0) {
			return false
		}
	}
	return true
}

func (f *finder) findRandom(word span) {
	text := f.at(word)
	// The agents' own ids are random, and so are checksums.
	if hasPrefix(text, "ses_", "msg_", "toolu_", "call_", "req_", "sha256-", "sha512-") || hasSuffix(f.text[:word.start], "sha256:", "SHA256:", "h1:") {
		return
	}
	const shortestKey = 20
	if len(text) >= shortestKey && isScrambled(text) {
		f.hide(span{word.start, f.skip(word.end, "=")})
		return
	}
	for at := word.start; at < word.end; {
		part := span{at, f.run(at, isAlphanumeric)}
		inPath := strings.Contains(text[:at-word.start][max(0, at-word.start-shortestKey):], "/")
		if at = part.end + 1; isRandomPart(f.at(part), inPath) && !strings.HasSuffix(f.text[:part.start], "ses_") {
			f.hide(part)
		}
	}
}

func isRandomPart(part string, inPath bool) bool {
	const gitHash, sha256, shortestHex, shortestInOneCase, shortestInPath = 40, 64, 32, 28, 20
	switch digits := count(part, isDigit); {
	case len(part) < shortestToken:
		return false
	case all(strings.TrimPrefix(part, "0x"), isHex):
		return len(part) >= shortestHex && len(part) != gitHash && (len(part) != sha256 || !inPath) && digits >= 3 && digits < len(part)
	case count(part, isUpper) == 0 || count(part, isLower) == 0:
		return !inPath && len(part) >= shortestInOneCase && digits >= 3 && changes(part)*5 >= len(part)
	case len(part) >= shortestInPath:
		return isScrambled(part)
	default:
		return !inPath && digits >= 2 && changes(part)*2 >= len(part)
	}
}

// changes counts the places where a new word, number or run of capitals starts. A name has few, and a random word many.
func changes(word string) (n int) {
	for i := 1; i < len(word); i++ {
		before, c := word[i-1], word[i]
		if isDigit(before) != isDigit(c) || isLower(before) && isUpper(c) || i > 1 && isUpper(word[i-2]) && isUpper(before) && isLower(c) {
			n++
		}
	}
	return n
}

// isScrambled is true for both cases mixed as chance mixes them. Hashes and UUIDs in the word count as order.
func isScrambled(word string) bool {
	length, changed := 0, 0
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r >= 0x80 || !isAlphanumeric(byte(r)) }) {
		if length += len(part); !all(part, isHex) {
			changed += changes(part)
		}
	}
	upper, lower := count(word, isUpper), count(word, isLower)
	return length >= 8 && changed*3 >= length && upper*5 >= length && lower*6 >= length
}

// findKeyBlocks hides what stands between the first and last line of a private key, or all that follows if it has no end.
func (f *finder) findKeyBlocks() {
	const begin, longestLabel = "BEGIN ", 40
	for i := 0; ; {
		n := strings.Index(f.text[i:], begin)
		if n < 0 {
			return
		}
		i += n + len(begin)
		label, _, closed := strings.Cut(f.text[i:min(len(f.text), i+longestLabel)], "----")
		if !closed || !strings.Contains(label, "PRIVATE KEY") && !strings.Contains(label, "Static key") {
			continue
		}
		body := span{f.skip(i+len(label), "-"), len(f.text)}
		if n := strings.Index(f.at(body), "-----END"); n >= 0 {
			body.end = body.start + n
		}
		f.hide(body)
		i = body.end
	}
}
