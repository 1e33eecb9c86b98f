package redact

import "strings"

// This file judges single words.

func all(word string, holds func(byte) bool) bool {
	for i := range len(word) {
		if !holds(word[i]) {
			return false
		}
	}
	return word != ""
}

func count(word string, holds func(byte) bool) (n int) {
	for i := range len(word) {
		if holds(word[i]) {
			n++
		}
	}
	return n
}

func hasPrefix(word string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(word, prefix) {
			return true
		}
	}
	return false
}

func hasSuffix(word string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return false
}

// isPlainWord is a word as a sentence has it, with or without a capital.
func isPlainWord(word string) bool {
	return word != "" && isLetter(word[0]) && (len(word) == 1 || all(word[1:], isLower))
}

func isOption(word string) bool {
	return strings.HasPrefix(word, "--") || strings.HasPrefix(word, "-") && !looksSecret(word[1:])
}

// isPlaceholder is a value that holds no secret itself: a variable, a command that fetches one, or a switch.
func isPlaceholder(value string) bool {
	if name, ok := strings.CutPrefix(value, "$"); ok {
		if strings.HasPrefix(name, "(") {
			return !hasPrefix(name, "(echo", "(printf")
		}
		name = strings.Trim(name, "{}")
		return name == "" || all(name, func(c byte) bool { return isUpper(c) || isDigit(c) || c == '_' }) ||
			all(name, func(c byte) bool { return isLower(c) || c == '_' }) && IsCredentialName(name)
	}
	const longest = len("undefined")
	return len(value) <= longest && among(lowerASCII(value), "", "*", "0", "1", "true", "false", "null", "nil", "none", "yes", "no", "on", "off",
		"undefined", "string", "str", "...")
}

// isCode is an expression of a program, such as getToken() or os.environ["X"].
func isCode(value string) bool {
	head, _, called := strings.Cut(strings.Replace(value, "[", "(", 1), "(")
	return called && all(head, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' }) && !isScrambled(head) ||
		hasPrefix(value, "process.env.", "self.", "this.") || among(value, "await", "new")
}

func isPath(word string) bool {
	if hasPrefix(word, "./", "../", "~/", "http://", "https://") {
		return true
	}
	if stem, extension, ok := cutLast(word, "."); ok && stem != "" && len(extension) <= 4 && all(extension, isLower) {
		return true
	}
	return strings.Contains(word, "/") && !isScrambled(word)
}

func cutLast(word, separator string) (before, after string, found bool) {
	i := strings.LastIndex(word, separator)
	if i < 0 {
		return word, "", false
	}
	return word[:i], word[i+len(separator):], true
}

// looksSecret is a word that no sentence, path or name would have: it mixes letters with digits, signs or odd capitals.
func looksSecret(word string) bool {
	const shortest = 6
	word = strings.TrimRight(word, ".,?:)")
	if len(word) < shortest || isPath(word) || isPlaceholder(word) || isCode(word) || isTerm(lowerASCII(word)) || strings.Contains(word, Mask) {
		return false
	}
	return count(word, isDigit) > 0 || strings.ContainsAny(word[1:len(word)-1], "!@#$%^&+") || isScrambled(word)
}

// isTerm is a word with digits that sentences about credentials use, or a version, a date or a ticket's number.
func isTerm(word string) bool {
	if project, number, ok := strings.Cut(word, "-"); ok && len(project) <= 5 && all(project, isLetter) && len(number) <= 5 && all(number, isDigit) {
		return true
	}
	return among(word, "oauth2", "base64", "sha256", "sha512", "ed25519", "argon2", "argon2id", "pbkdf2", "aes256", "python3", "rsa2048", "rsa4096") ||
		strings.ContainsAny(word, ".-#") && strings.Trim(word, "v#0123456789.-") == ""
}

// mayBeSecret judges the value of a name that has other senses too, as in --key=2 or auth=basic.
func mayBeSecret(n name, value string) bool {
	const shortest = 4
	if len(value) < shortest || isPath(value) || among(lowerASCII(value), "basic", "bearer", "digest", "oauth", "token", "include", "omit") {
		return false
	}
	return looksSecret(value) || !among(lowerASCII(strings.TrimLeft(n.word, "-")), "key", "sig", "signature", "secrets")
}
