package redact

import (
	"slices"
	"strings"
)

// findInProse reads what follows a name and a space: "config set NAME value", "PASSWORD 'value'", "my password is value".
func (f *finder) findInProse(n name, at int, quotedName bool) int {
	if n.word == "PASSWORD" && strings.HasPrefix(f.text[at:], "FOR ") {
		return f.hideValue(span{at + len("FOR "), f.until(at, ";\n")})
	}
	if strings.HasSuffix(n.word, ".") || f.byteAt(n.start-1) == '$' {
		return 0
	}
	value, quoted := f.valueAt(at)
	text := f.at(value)
	switch {
	case !quoted && isShellSyntax(text):
		return f.pass(value)
	case n.isBeingSet() && (quoted || !isCommonWord(text)) && (n.strength == certain || n.word == "AUTH" || looksSecret(text)):
		return f.hideValue(value)
	case n.follows("grep", "rg", "ag", "secret", "get", "describe", "delete") && !isScrambled(text), quotedName && !looksSecret(text):
		return f.pass(value)
	case quoted && n.strength == certain && !n.isCompound(), quoted && n.word == "PASSWORD", looksSecret(text) && (n.strength == certain || !isName(text)):
		return f.hideValue(value)
	case n.comesAfterUser() && !isCommonWord(text):
		return f.hideValue(value)
	}
	return f.findAfterVerb(n, value)
}

// isShellSyntax is an option, an operator or an assignment.
func isShellSyntax(word string) bool {
	return isOption(word) || hasPrefix(word, "<", ">", "|", "&", ";") || strings.Contains(strings.TrimRight(word, "="), "=")
}

// findAfterVerb reads "password is value" and "token for the staging server is value".
func (f *finder) findAfterVerb(n name, word span) int {
	const mostWords = 6
	for i := range mostWords {
		text := lowerASCII(f.at(word))
		if end := f.pass(word); end > 0 || text == "" {
			return end
		}
		if i == 0 && !among(text, "is", "is:", "was", "to", "as", "for", "of", "on", "in", "should", "will", "here", "here:", "-", "i", "we") {
			return 0
		}
		next, quoted := f.valueAt(f.skip(word.end, blanks))
		if among(text, "is", "was", "to", "as", "be", "now", "=", "-") || strings.HasSuffix(text, ":") {
			value := f.at(next)
			if looksSecret(value) && (n.strength == certain || !isName(value)) || quoted && n.strength == certain ||
				(among(text, "is", "is:") || strings.HasSuffix(text, ":")) && f.isStated(n, next) && (i == 0 || f.endsClause(next)) {
				return f.hideValue(next)
			}
		}
		word = next
	}
	return f.pass(word)
}

// isStated reports that a plain word after "password is" or "password:" is the password, and not a remark about it.
func (f *finder) isStated(n name, value span) bool {
	if isCommonWord(f.at(value)) || n.strength != certain {
		return false
	}
	return strings.Contains(lowerASCII(n.word), "pass") || n.word == "pw" || f.byteAt(value.start-2) == ':' && f.endsClause(value)
}

func (f *finder) endsClause(word span) bool {
	return strings.IndexByte("\x00\n\"',;}", f.byteAt(word.end)) >= 0 || f.byteAt(word.end-1) == '.'
}

func (n name) follows(words ...string) bool {
	for _, earlier := range n.earlier {
		if !strings.HasPrefix(earlier, "-") {
			return among(earlier, words...)
		}
	}
	return false
}

// comesAfterUser is true in "login NAME password" and "user NAME and password".
func (n name) comesAfterUser() bool {
	at := 1
	if among(n.earlier[0], "and", "with") {
		at++
	}
	return n.word == "password" && among(n.earlier[at], "login", "user", "username", "-u", "connect") && !among(n.earlier[at-1], "and", "or", "with", "the", "name")
}

// isBeingSet is true in "config set NAME", "git config NAME", "setenv NAME" and their like.
func (n name) isBeingSet() bool {
	configured := slices.ContainsFunc(n.earlier[:], func(word string) bool { return among(lowerASCII(word), "config", "configure") })
	if n.follows("set", "SET") || n.word[0] == '_' && slices.Contains(n.earlier[:], "set") {
		return configured || n.isCompound()
	}
	return n.isCompound() && n.follows("config", "setenv", "setx", "ENV", "set-env", "set-environment") || n.word == "requirepass" ||
		n.word == "AUTH" && slices.Contains(n.earlier[:], "redis-cli")
}

// findAfterKeyword reads the values that follow a fixed word and not a credential's name.
func (f *finder) findAfterKeyword(n name) int {
	at := f.skip(n.end, blanks)
	switch word := n.word; {
	case at > n.end && among(lowerASCII(word), "bearer", "basic"):
		value, _ := f.valueAt(at)
		const longestWord = 16
		text := strings.TrimRight(f.at(value), ".,?:")
		if looksSecret(text) || all(text, isLetter) && (len(text) > longestWord || count(text[1:], isUpper) > 2 && count(text, isLower) > 2) {
			return f.hideValue(value)
		}
		return f.pass(value)
	case among(word, "login", "credentials", "creds") && hasPrefix(f.text[n.end:], ": ", " is ", " are "):
		return f.findLoginPair(f.skip(f.until(n.end+1, blanks), blanks))
	case word == "as" && hasPrefix(f.text[at:], "the password", "my password", "password", "the token", "the key", "the API key", "the api key"):
		f.findWordBefore(n)
	case word == "pass" && f.byteAt(n.end) == ':' && strings.HasPrefix(n.earlier[0], "-pass"):
		value, _ := f.valueAt(n.end + 1)
		return f.hideValue(value)
	case strings.EqualFold(word, "by") && slices.ContainsFunc(n.earlier[:3], func(w string) bool { return strings.EqualFold(w, "identified") }),
		at > n.end && word == "--mcp-config" && (f.quoteAt(at) != "" || f.byteAt(at) == '{'):
		value, quoted := f.valueAt(at)
		if quoted || word != "by" || looksSecret(f.at(value)) {
			return f.hideValue(value)
		}
		return f.pass(value)
	}
	return 0
}

// findWordBefore reads "use VALUE as the password", where n is the word "as".
func (f *finder) findWordBefore(n name) {
	const longest = 200
	before := strings.TrimRight(f.text[max(0, n.start-longest):n.start], blanks)
	value := before[strings.LastIndexAny(before, spaces)+1:]
	if start := max(0, n.start-longest) + len(before) - len(value); looksSecret(value) || !isCommonWord(value) && n.earlier[1] == "use" {
		f.hideValue(span{start, start + len(value)})
	}
}

// findLoginPair reads user:password, user/password and user / password.
func (f *finder) findLoginPair(at int) int {
	sign := f.skip(f.run(at, func(c byte) bool { return isNameByte(c) || c == '@' }), blanks)
	if c := f.byteAt(sign); sign == at || c != ':' && c != '/' || hasPrefix(f.text[sign:], "://", ": ") {
		return 0
	}
	value, _ := f.valueAt(f.skip(sign+1, blanks))
	if isPath(f.at(value)) || isCommonWord(f.at(value)) {
		return f.pass(value)
	}
	return f.hideValue(value)
}

// isName is an identifier in lower case, such as user_2024 or build-v2.
func isName(word string) bool {
	return strings.ContainsAny(word, "_-:") && count(word, isUpper) == 0 && count(word, isDigit) <= 4
}

// isCommonWord is what people say about a password, as in "the password is wrong".
func isCommonWord(word string) bool {
	word = lowerASCII(strings.TrimRight(word, ".,?!:"))
	if !all(word, func(c byte) bool { return isLower(c) || c == '-' || c == '\'' }) {
		return word == ""
	}
	return len(word) <= 3 || hasSuffix(word, "ed", "ing", "ly", "ble", "ive", "less", "tion") || among(word, "wrong", "incorrect", "correct",
		"invalid", "valid", "empty", "blank", "weak", "strong", "short", "long", "still", "never", "always", "also", "only", "just", "sent",
		"kept", "shown", "hidden", "broken", "gone", "lost", "stale", "optional", "mandatory", "fine", "right", "safe", "secure", "insecure",
		"unknown", "unset", "reset", "read", "from", "with", "here", "there", "what", "that", "this", "same", "different", "null", "plain",
		"plaintext", "present", "absent", "written", "taken", "given", "already", "under", "over", "below", "above", "inside", "very", "less",
		"more", "longer", "shorter", "please", "make", "allow", "handle", "check", "update", "remove", "support", "require", "command", "your")
}
