package redact

import (
	"slices"
	"strings"
)

// strength is how surely a name says that its value is a secret.
type strength int

const (
	harmless strength = iota
	// possible is a word that is also common in other senses, such as key or auth on its own.
	possible
	certain
)

// longestName bounds the work spent on one name. Only the end of a longer one is read.
const longestName = 120

// IsCredentialName reports whether a variable, option or key of this name holds a secret. It is true for
// ANTHROPIC_API_KEY, --db-password and authToken, and false for MAX_OUTPUT_TOKENS, SSH_AUTH_SOCK and author.
func IsCredentialName(name string) bool { return strengthOf(name) != harmless }

func strengthOf(name string) strength {
	var room [8]string
	parts := appendNameParts(room[:0], name[max(0, len(name)-longestName):])
	found := harmless
	for i, part := range parts {
		switch {
		case isSwitchWord(part) && found == harmless:
			// As in --no-password or MAX_TOKEN, but not in MAX_DB_PASSWORD, where Max may be anyone.
			if i+2 >= len(parts) || parts[len(parts)-1] == "auth" {
				return harmless
			}
		case i == len(parts)-1 && describesCredential(part):
			found = harmless
		default:
			found = max(found, strengthOfPart(parts, i))
		}
	}
	return found
}

func strengthOfPart(parts []string, i int) strength {
	part, before, last := parts[i], "", i == len(parts)-1
	if i > 0 {
		before = parts[i-1]
	}
	switch part {
	case "key", "keys":
		switch {
		case isSecretKindOfKey(before):
			return certain
		case part == "keys" || isPublicKindOfKey(before) || i == 0 && !last:
			return harmless
		}
		return possible
	case "pwd":
		if before == "" || before == "old" {
			return harmless
		}
		return certain
	case "pass", "pw", "pat", "pin", "auth", "sig", "signature", "salt", "otp", "totp", "sas", "seed":
		switch {
		case !last && part != "pass" && part != "auth" && part != "pat", part == "seed" && before != "wallet":
			return harmless
		case before != "" && last && (part == "pass" || part == "pw" || part == "pat"):
			return certain
		}
		return possible
	}
	return strengthOfWord(part)
}

// strengthOfWord judges a part of a name that means the same wherever it stands.
func strengthOfWord(part string) strength {
	switch part {
	case "secrets", "passwords", "cookies", "credentials", "creds", "cred", "bearer", "jwt", "hmac":
		return possible
	case "authorization", "authorisation", "psk", "mnemonic", "sessionid", "phpsessid", "jsessionid", "pswd", "passw":
		return certain
	case "bypass", "compass", "surpass", "overpass", "lowpass", "highpass", "multipass", "askpass", "nopass", "nopasswd", "htpasswd", "chpasswd":
		return harmless
	}
	for _, ending := range [...]string{"password", "passwd", "passphrase", "passcode", "pass", "secret", "token", "credential", "cookie"} {
		if strings.HasSuffix(part, ending) {
			return certain
		}
	}
	if kind, ok := strings.CutSuffix(part, "key"); ok && (isSecretKindOfKey(kind) || strings.HasSuffix(kind, "api")) {
		return certain
	}
	if part == "oauth" || part == "masterauth" || part == "basicauth" || strings.HasSuffix(part, "pwd") && part != "oldpwd" {
		return possible
	}
	return harmless
}

// appendNameParts splits a name at signs, digits and changes of case, and lowers it: dbAPIKey2 is db, api and key.
func appendNameParts(parts []string, name string) []string {
	lower := lowerASCII(name)
	start := -1
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && isLetter(name[i])
		newPart := letter && i > 0 && isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
		if start >= 0 && (!letter || newPart) {
			parts, start = append(parts, lower[start:i]), -1
		}
		if letter && start < 0 {
			start = i
		}
	}
	return parts
}

func among(word string, words ...string) bool { return slices.Contains(words, word) }

// isSwitchWord starts the name of a switch or a limit.
func isSwitchWord(part string) bool {
	return among(part, "no", "skip", "disable", "enable", "use", "with", "ask", "show", "max", "min", "num", "has", "is")
}

// describesCredential ends a name whose value only tells where or what a credential is, as in TOKEN_FILE.
func describesCredential(part string) bool {
	switch part {
	case "file", "files", "path", "dir", "directory", "sock", "socket", "stdin", "fd", "descriptor", "helper", "command", "cmd", "env",
		"var", "name", "names", "id", "ids", "arn", "ref", "type", "kind", "method", "mode", "provider", "scheme", "format", "store",
		"storage", "backend", "url", "uri", "endpoint", "host", "port", "domain", "region", "user", "username", "email", "count", "limit",
		"budget", "usage", "length", "len", "size", "ttl", "timeout", "expiry", "expires", "expiration", "lifetime", "ms", "seconds",
		"enabled", "disabled", "required", "policy", "prompt", "field", "jar", "scope", "scopes", "version", "algorithm", "checking",
		"authentication", "reset", "service", "manager", "error", "go", "py", "js", "ts", "tsx", "rs", "rb", "java",
		"md", "txt", "json", "yaml", "yml", "toml", "pem", "through", "rate":
		return true
	}
	return false
}

func isSecretKindOfKey(part string) bool {
	return among(part, "api", "secret", "private", "priv", "access", "auth", "master", "signing", "encryption", "license", "licence",
		"account", "app", "client", "deploy", "shared", "preshared", "session", "subscription", "admin", "service", "unseal", "pass")
}

func isPublicKindOfKey(part string) bool {
	return among(part, "public", "pub", "host", "primary", "foreign", "sort", "partition", "cache", "hot", "prefix", "index", "row", "map",
		"idempotency", "routing", "recv", "list", "gen", "generate", "object", "project", "tag")
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }

// lowerASCII keeps every byte where it is, which strings.ToLower does not.
func lowerASCII(text string) string {
	for i := range len(text) {
		if !isUpper(text[i]) {
			continue
		}
		lower := []byte(text)
		for j, c := range lower {
			if isUpper(c) {
				lower[j] += 'a' - 'A'
			}
		}
		return string(lower)
	}
	return text
}
