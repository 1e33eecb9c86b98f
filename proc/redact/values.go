package redact

import "strings"

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }

// name is a word that may have a secret after it.
type name struct {
	span
	word     string
	strength strength
	// earlier has the words before it, the nearest first.
	earlier [4]string
}

// isCompound tells db_password and authToken from a word of a sentence.
func (n name) isCompound() bool {
	return strings.ContainsAny(n.word, "_-.") || strings.ContainsFunc(n.word[1:], func(r rune) bool { return 'A' <= r && r <= 'Z' })
}

// findNamedValues finds the value after a credential's name, in any syntax.
func (f *finder) findNamedValues() {
	var n name
	// sinceCredential counts words, for a name and a value that are given apart: name: DB_PASSWORD, value: x.
	sinceCredential := len(n.earlier)
	for i := 0; i < len(f.text); {
		if !isNameByte(f.text[i]) {
			// The n of a written \n belongs to no name.
			if i++; f.text[i-1] == '\\' && f.byteAt(i) == 'n' {
				i++
			}
			continue
		}
		n.earlier = [4]string{n.word, n.earlier[0], n.earlier[1], n.earlier[2]}
		n.span = span{i, f.run(i, isNameByte)}
		n.word, i = f.at(n.span), n.end
		n.strength = strengthOf(n.word)
		if n.strength == possible && strings.EqualFold(n.word, "key") && isSecretKindOfKey(lowerASCII(n.earlier[0])) {
			n.strength = certain
		}
		switch sinceCredential++; {
		case n.strength == certain:
			sinceCredential = 0
		case sinceCredential <= len(n.earlier) && among(n.word, "value", "Value", "--value", "ParameterValue"):
			if n.word != "value" || f.byteAt(n.end) != ' ' {
				n.strength = certain
			}
		}
		if n.strength != harmless {
			i = max(i, f.findValueOf(n))
		}
		if i == n.end {
			i = max(i, f.findAfterKeyword(n))
		}
	}
}

// findValueOf hides a name's value, and returns where the search goes on.
func (f *finder) findValueOf(n name) int {
	closer := f.quoteAt(n.end)
	at := f.skip(f.skip(n.end+len(closer), "]`"), blanks)
	rest := f.text[at:]
	switch {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "!="):
		return f.hideIfQuoted(n, f.skip(at, "!= "))
	case hasPrefix(rest, "=>", ":=", "?="):
		return f.findAssigned(n, f.skip(at+2, blanks), true)
	case strings.HasPrefix(rest, "=") && at == n.end:
		return f.findAssigned(n, at+1, false)
	case strings.HasPrefix(rest, "="):
		return f.findAssigned(n, f.skip(at+1, blanks), true)
	case strings.HasPrefix(rest, ":-") && f.byteAt(n.start-1) == '{':
		return f.hideValue(span{at + 2, f.until(at, "}\n")})
	case strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "://"):
		return 0
	case strings.HasPrefix(rest, ":"):
		return f.findAfterColon(n, at+1, closer != "")
	case strings.HasPrefix(rest, ">") && at == n.end+len(closer) && (closer != "" || f.byteAt(n.start-1) == '<' || f.byteAt(n.start-1) == ':'):
		return f.findInElement(n, at+1)
	case strings.HasPrefix(rest, ",") && closer != "" && (n.word[0] == '-' || n.isCompound() && f.byteAt(n.start-len(closer)-1) == '('):
		return f.hideIfQuoted(n, f.skip(at+1, spaces))
	case strings.HasPrefix(rest, "(") && at == n.end:
		return f.hideIfQuoted(n, at+1)
	case !hasSuffix(f.text[:at], " ", "\t"):
		return 0
	case n.word[0] == '-':
		return f.findOptionValue(n, at)
	}
	return f.findInProse(n, at, closer != "")
}

// valueAt is the quotation or the word that starts at i.
func (f *finder) valueAt(i int) (value span, quoted bool) {
	if c := f.byteAt(i); (c == '$' || c == 'b' || c == 'N') && f.quoteAt(i+1) != "" {
		i++
	}
	quote := f.quoteAt(i)
	if strings.HasPrefix(f.text[i:], `"""`) || strings.HasPrefix(f.text[i:], `'''`) {
		quote = f.text[i : i+3]
	}
	if quote != "" {
		return span{i + len(quote), f.closingQuote(i+len(quote), len(f.text), quote)}, true
	}
	end := i
	for ; end < len(f.text) && !f.endsValue(end); end++ {
		if f.text[end] == '\\' && f.byteAt(end+1) == ' ' {
			end++
		}
	}
	return span{i, end}, false
}

// endsValue takes a sign for a part of the value when more of the word follows, as passwords hold signs too.
func (f *finder) endsValue(i int) bool {
	switch f.text[i] {
	case ' ', '\t', '\n':
		return true
	case '&', ';', '|', ',', '"', '\'', '`', ')', '}':
		const reach = 32
		rest := f.text[i+1 : min(len(f.text), i+reach)]
		after := strings.TrimLeft(rest, "&;|,\"'`)}]")
		nextName := strings.TrimLeftFunc(after, func(r rune) bool { return r < 0x80 && isNameByte(byte(r)) })
		return after == "" || after[0] == ' ' || after[0] == '\n' || len(nextName) > 1 && nextName[0] == '=' && nextName[1] != '=' && nextName[1] != ' '
	}
	return false
}

// hideValue hides a value unless it only stands for one. It returns where the search goes on.
func (f *finder) hideValue(value span) int {
	if isPlaceholder(f.at(value)) {
		// A command in it may have secrets of its own.
		if strings.HasPrefix(f.at(value), "$(") {
			return max(value.start, f.pass(value))
		}
		return value.end
	}
	f.hide(value)
	return value.end
}

func (f *finder) hideIfQuoted(n name, at int) int {
	if n.strength != certain || f.quoteAt(at) == "" {
		return 0
	}
	value, _ := f.valueAt(at)
	return f.hideValue(value)
}

// findAssigned reads name=value, or with spaced set, name = value.
func (f *finder) findAssigned(n name, at int, spaced bool) int {
	if f.byteAt(at) == '(' && f.quoteAt(at+1) != "" {
		// A pair of user and password.
		return f.hideValue(span{at + 1, f.until(at, ")\n")})
	}
	value, quoted := f.valueAt(at)
	text := f.at(value)
	opener := f.byteAt(n.start - 1)
	switch {
	case n.strength == possible && !mayBeSecret(n, text), spaced && !quoted && isCode(text):
		return f.pass(value)
	case quoted, isPlaceholder(text):
	case (opener == '"' || opener == '\'') && !strings.HasSuffix(f.text[:n.start-1], "c "):
		// The whole assignment is one quoted argument, unless it is the script of sh -c.
		value.end = f.closingQuote(value.start, len(f.text), string(opener))
	case spaced && f.startsLine(n.start):
		value.end = f.until(value.end, "\n")
	}
	return f.hideValue(value)
}

// pass is for a value that does not seem secret. The search goes on inside a short one. A long one is hidden unread, which
// keeps the search linear.
func (f *finder) pass(value span) int {
	const short = 200
	if value.end-value.start > short {
		f.hide(value)
		return value.end
	}
	return 0
}

func (f *finder) findOptionValue(n name, at int) int {
	if strings.HasPrefix(f.text[at:], "\\\n") {
		at = f.skip(at+2, blanks)
	}
	if strings.IndexByte("<>|&;", f.byteAt(at)) >= 0 {
		return 0
	}
	value, quoted := f.valueAt(at)
	if text := f.at(value); !quoted && isOption(text) || n.strength == possible && !mayBeSecret(n, text) {
		return f.pass(value)
	}
	return f.hideValue(value)
}

// findAfterColon reads YAML, JSON and headers. A colon is also punctuation, as in "token: refresh it earlier".
func (f *finder) findAfterColon(n name, at int, quotedName bool) int {
	at = f.skip(at, blanks)
	if end := f.skip(at, "|>-+"); f.byteAt(end) == '\n' && n.strength == certain {
		return f.findOnNextLines(n, end, end > at)
	}
	if f.byteAt(at) == '[' && f.quoteAt(at+1) != "" {
		at++
	}
	value, quoted := f.valueAt(at)
	text, lower := f.at(value), lowerASCII(n.word)
	if !quoted && among(text, "string", "String", "str", "&str") && strings.HasPrefix(f.text[value.end:], " = ") {
		return f.findAssigned(n, value.end+len(" = "), true)
	}
	if n.strength == possible && among(lower, "pass", "pw") && (quotedName || f.endsClause(value)) {
		n.strength = certain
	}
	header := strings.HasSuffix(lower, "authorization") || strings.HasSuffix(lower, "cookie") && strings.Contains(text, "=")
	switch {
	case strings.HasPrefix(text, "{") && !quoted, n.strength == possible && !looksSecret(text):
		return f.pass(value)
	case quoted, isPlaceholder(text):
		return f.hideValue(value)
	case isCode(text), !header && !quotedName && !n.isCompound() && !looksSecret(text) && !f.isStated(n, value) && !f.startsLine(n.start):
		return f.pass(value)
	}
	return f.hideToEndOfField(n, value, header)
}

// hideToEndOfField hides a value of several words, which ends with the quotation that its name starts, or with its line.
func (f *finder) hideToEndOfField(n name, value span, header bool) int {
	opener := f.byteAt(n.start - 1)
	switch {
	case f.quoteAt(n.end) == "" && (opener == '"' || opener == '\''):
		value.end = f.closingQuote(value.start, len(f.text), string(opener))
	case header || f.startsLine(n.start):
		value.end = f.until(value.end, "\n")
	}
	if scheme, rest, ok := strings.Cut(f.at(value), " "); header && ok && isPlainWord(scheme) && isPlaceholder(rest) {
		return value.end
	}
	return f.hideValue(value)
}

// findOnNextLines reads a YAML block, or one word on the line after its name.
func (f *finder) findOnNextLines(n name, lineEnd int, block bool) int {
	start := f.skip(lineEnd+1, blanks)
	end := f.until(start, "\n")
	if !block {
		if line := (span{start, end}); looksSecret(f.at(line)) && !strings.ContainsAny(f.at(line), " :") {
			return f.hideValue(line)
		}
		return n.end
	}
	f.hide(span{start, end})
	for indent := f.text[lineEnd:start]; len(indent) > 1 && strings.HasPrefix(f.text[end:], indent); {
		start = end + len(indent)
		end = f.until(start, "\n")
		f.hide(span{start, end})
	}
	return end
}

// findInElement reads <password>value</password>.
func (f *finder) findInElement(n name, at int) int {
	const cdata, longest = "<![CDATA[", 4096
	if strings.HasPrefix(f.text[at:], cdata) {
		at += len(cdata)
	}
	value := span{at, f.until(at, "<>")}
	closed := strings.HasPrefix(f.text[value.end:], "</") || strings.HasSuffix(f.at(value), "]]") || value.end-at > longest
	if text := strings.TrimSpace(f.at(value)); text == "" || !looksSecret(text) && (!closed || n.strength == possible) {
		return 0
	}
	return f.hideValue(value)
}

// startsLine is true when only a short indent comes before a position in its line, and the text has several lines.
func (f *finder) startsLine(i int) bool {
	const deepest = 40
	return strings.HasSuffix(strings.TrimRight(f.text[max(0, i-deepest):i], " \t-"), "\n")
}
