package redact

import "strings"

const (
	blanks = " \t"
	spaces = " \t\n"
)

// quoteAt returns the quotation mark at i with the backslashes that escape it, as in JSON inside a string, or "".
func (f *finder) quoteAt(i int) string {
	const mostBackslashes = 7
	end := i
	for f.byteAt(end) == '\\' && end-i < mostBackslashes {
		end++
	}
	if c := f.byteAt(end); c == '"' || c == '\'' {
		return f.text[i : end+1]
	}
	return ""
}

// closingQuote finds the mark that closes a quotation whose content starts at i. Without one it returns limit.
func (f *finder) closingQuote(i, limit int, quote string) int {
	for i < limit {
		switch rest := f.text[i:limit]; {
		// A shell has two ways to put an apostrophe between apostrophes, and SQL has a third.
		case quote == "'" && strings.HasPrefix(rest, `'"'"'`):
			i += 5
		case quote == "'" && strings.HasPrefix(rest, `'\''`):
			i += 4
		case quote == "'" && strings.HasPrefix(rest, `''`):
			i += 2
		case strings.HasPrefix(rest, quote):
			return i
		// Between apostrophes, a shell takes a backslash as it is.
		case rest[0] == '\\' && (quote != "'" || !strings.HasPrefix(rest, `\' `) && rest != `\'`):
			i += 2
		default:
			i++
		}
	}
	return limit
}

// unquoted is a word without the quotation marks around it.
func (f *finder) unquoted(word span) span {
	quote := f.quoteAt(word.start)
	if quote == "" || word.start+len(quote) > word.end {
		return word
	}
	inner := span{word.start + len(quote), f.closingQuote(word.start+len(quote), word.end, quote)}
	if inner.end+len(quote) < word.end {
		return word
	}
	return inner
}
