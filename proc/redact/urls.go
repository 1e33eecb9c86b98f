package redact

import "strings"

// findURLs finds the secrets in an address: its user part, its query, and the path of a webhook.
func (f *finder) findURLs() {
	for i := 0; ; {
		n := strings.Index(f.text[i:], "://")
		if n < 0 {
			return
		}
		start := i + n + len("://")
		// Another address may follow in the same word.
		i = start
		for i < len(f.text) && strings.IndexByte(spaces+`"`, f.text[i]) < 0 && !strings.HasPrefix(f.text[i:], "://") {
			i++
		}
		address := span{start, i}
		address.start = f.findUserPart(address)
		f.findWebhookPath(address)
		f.findInQuery(address)
	}
}

// findUserPart returns where the host starts. A password may hold slashes and at signs, so the last at sign ends it.
func (f *finder) findUserPart(address span) int {
	text := f.at(address)
	end := strings.LastIndexByte(text, '@')
	if end < 0 {
		return address.start
	}
	authority := text
	if n := strings.IndexAny(text, "/?#"); n >= 0 {
		authority = text[:n]
	}
	user, after, hasColon := strings.Cut(authority, ":")
	switch {
	case hasColon && !strings.Contains(user, "@"):
		isPort := all(after, isDigit) && (strings.Contains(user, ".") || user == "localhost" || !isScrambled(text[:end]))
		if isPort || strings.HasPrefix(user, "[") || isPlaceholder(text[len(user)+1:max(end, len(user)+1)]) {
			return address.start
		}
	case strings.Contains(authority, "@"):
		const longestName = 12
		if end = strings.LastIndexByte(authority, '@'); end <= longestName && !looksSecret(text[:end]) || text[:end] == "ec2-user" {
			return address.start + end + 1
		}
	default:
		return address.start
	}
	f.hide(span{address.start, address.start + end})
	return address.start + end + 1
}

// findWebhookPath hides the path where knowing the address is all that it takes to post.
func (f *finder) findWebhookPath(address span) {
	host, path, _ := strings.Cut(f.at(address), "/")
	if hasPrefix(host, "hooks.", "hc-ping.", "ntfy.") || hasSuffix(host, "webhook.office.com") || strings.HasPrefix(path, "api/webhooks/") ||
		host == "api.telegram.org" {
		f.hide(span{address.end - len(path), address.end - len(path) + len(strings.TrimRight(path, "')"))})
	}
}

// findInQuery hides a value that looks secret under any name, since services call it what they like.
func (f *finder) findInQuery(address span) {
	n := strings.IndexAny(f.at(address), "?#")
	if n < 0 {
		return
	}
	at := address.start + n + 1
	for pair := range strings.SplitSeq(f.text[at:address.end], "&") {
		key, value, named := strings.Cut(pair, "=")
		start := at + len(key) + 1
		if !named {
			start, value = at, key
		}
		const shortest = 8
		value = strings.TrimRight(value, "')")
		if len(value) >= shortest && looksSecret(value) && !all(value, isDigit) && !isName(value) && (named || isScrambled(value)) &&
			(!strings.ContainsAny(value, "%+") || isScrambled(value)) && !among(key, "ref", "sha", "rev", "q", "since", "until") {
			f.hide(span{start, start + len(value)})
		}
		at += len(pair) + 1
	}
}

// findLogins finds user:password@host with no scheme before it, as database drivers and proxies take it.
func (f *finder) findLogins() {
	if !strings.Contains(f.text, "@") {
		return
	}
	for i := 0; i < len(f.text); i++ {
		word := span{i, f.until(i, spaces+`"'`)}
		i = word.end
		login, host, _ := cutLast(f.at(word), "@")
		user, password, ok := strings.Cut(login, ":")
		if ok && host != "" && user != "" && !strings.Contains(user, "@") && !strings.Contains(login, "://") && !strings.HasPrefix(host, "sha256:") &&
			!hasSuffix(user, "mailto", "npm", "jsr", "github", "author") && (looksSecret(password) || hasPrefix(host, "tcp(", "unix(")) {
			f.hideValue(span{word.start + len(user) + 1, word.start + len(login)})
		}
	}
}
