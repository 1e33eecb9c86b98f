package redact

import (
	"slices"
	"strings"
)

// deepest is how far quotations are searched for commands, as in ssh host "sh -c 'mysql -pX'".
const deepest = 4

// pipeline is what has been read of commands that are joined by pipes.
type pipeline struct {
	// input is the text that it feeds to a command: the arguments of echo, and here-strings.
	input []span
	// heredoc is the word that ends the lines after it.
	heredoc     string
	readsSecret bool
}

// findInCommands reads a part of the text as shell commands. It never fails, since the text may be prose or cut short.
func (f *finder) findInCommands(part span, depth int) {
	var pipe pipeline
	var words []span
	for i := part.start; ; {
		c := byte('\n')
		if i < part.end {
			c = f.text[i]
		}
		switch {
		case c == ' ' || c == '\t' || c == '(' || c == '`':
			i++
		case c == '\\' && f.byteAt(i+1) == '\n':
			i += 2
		case c == '|' || c == ';' || c == '&' || c == '\n':
			f.findInCommand(words, &pipe)
			words = words[:0]
			if c == '|' && f.byteAt(i+1) != '|' && f.byteAt(i-1) != '|' {
				i = f.skip(i+1, spaces)
				continue
			}
			i = f.endPipeline(&pipe, i, part.end)
			if i++; i > part.end {
				return
			}
		default:
			word := span{i, f.wordEnd(i, part.end, depth)}
			words, i = append(words, word), word.end
		}
	}
}

// wordEnd finds the end of a shell word, and searches its quotations on the way.
func (f *finder) wordEnd(i, limit, depth int) int {
	if f.text[i] == '<' || f.text[i] == '>' {
		return min(limit, f.skip(i, "<>-"))
	}
	for start := i; i < limit && (i == start || strings.IndexByte(" \t\n|;&`<>", f.text[i]) < 0); {
		quote := f.quoteAt(i)
		switch {
		case quote != "" && i+len(quote) <= limit && !f.isApostrophe(i):
			inner := span{i + len(quote), f.closingQuote(i+len(quote), limit, quote)}
			if depth < deepest {
				f.findInCommands(inner, depth+1)
			}
			i = inner.end + len(quote)
		case f.text[i] == '\\':
			i += 2
		default:
			i++
		}
	}
	return min(i, limit)
}

// isApostrophe tells "it's" and "don't" from the start of a quotation.
func (f *finder) isApostrophe(i int) bool {
	return f.text[i] == '\'' && isLetter(f.byteAt(i-1)) && hasPrefix(f.text[i+1:], "s ", "t ", "m ", "d ", "re ", "ve ", "ll ")
}

// endPipeline hides what a pipeline feeds to a command that reads a secret. It returns where the search goes on.
func (f *finder) endPipeline(pipe *pipeline, at, limit int) int {
	ended := *pipe
	if *pipe = (pipeline{}); !ended.readsSecret {
		return at
	}
	for _, input := range ended.input {
		f.hideValue(f.unquoted(input))
	}
	if ended.heredoc == "" || at >= limit {
		return at
	}
	lineEnd := strings.IndexByte(f.text[at:limit], '\n')
	if lineEnd < 0 {
		f.hide(span{at, limit})
		return limit
	}
	body := span{at + lineEnd + 1, limit}
	at = body.start
	for line := range strings.Lines(f.at(body)) {
		if strings.TrimSpace(line) == ended.heredoc {
			break
		}
		at += len(line)
	}
	f.hide(span{body.start, at})
	return at - 1
}

// findInCommand takes any word for a program, so that sudo, env, docker exec and a sentence around it change nothing.
func (f *finder) findInCommand(words []span, pipe *pipeline) {
	var running []call
	printing, userGiven := false, false
	for i, word := range words {
		text, before := f.at(f.unquoted(word)), ""
		if i > 0 {
			before = f.at(words[i-1])
		}
		switch {
		case before == "<<<":
			pipe.input = append(pipe.input, word)
		case before == "<<" || before == "<<-":
			pipe.heredoc = text
		case before == ">" || before == ">>" || before == "tee":
			pipe.readsSecret = pipe.readsSecret || isSecretFile(text)
		case hasPrefix(f.at(word), "<", ">"):
			printing = false
		case printing && !among(text, "-n", "-e", "%s", `%s\n`):
			pipe.input = append(pipe.input, word)
		}
		if userGiven && isPasswordOption(before, text) {
			f.hide(f.unquoted(word))
		}
		userGiven = userGiven || among(text, "-u", "-U", "--user", "--username")
		pipe.readsSecret = pipe.readsSecret || asksForSecret(before, text)
		for j := range running {
			running[j].read(f, words[i:], pipe)
		}
		program := text[strings.LastIndexAny(text, "/(")+1:]
		printing = printing || among(program, "echo", "printf", "yes")
		if among(program, "ssh", "scp", "sftp", "rsync") && before != "-p" {
			running = running[:0]
		}
		const mostPrograms = 8
		if rules, known := programs()[program]; known && before != "-p" &&
			!slices.ContainsFunc(running, func(c call) bool { return c.program == program }) {
			running = append(running[max(0, len(running)-mostPrograms):], call{program: program, rules: rules, active: rules.after == ""})
		}
	}
}

// isPasswordOption judges -p after a user's name. Whatever the program, that is a password unless it looks like a port.
func isPasswordOption(option, value string) bool {
	return among(option, "-p", "-P") && looksSecret(value) && count(value, isLetter) > len("tcp")
}

// asksForSecret is a word that makes a command read a secret from its input.
func asksForSecret(before, word string) bool {
	if strings.HasPrefix(word, "--") {
		name, _, _ := strings.Cut(word, "=")
		for _, part := range [...]string{"stdin", "-fd", "with-", "-file"} {
			if strings.Contains(name, part) && IsCredentialName(strings.Replace(name, part, "", 1)) {
				return true
			}
		}
		return false
	}
	return among(word, "login", "chpasswd", "passwd", "smbpasswd", "vncpasswd", "htpasswd", "mkpasswd", "kinit", "cryptsetup", "su", "ssh-add",
		"secret-tool", "keyring", "sshpass", "openconnect", "signin", "base64") ||
		among(before, "secret", "secrets", "env", "credential") && among(word, "set", "create", "put", "add", "versions", "approve") ||
		among(before, "pass", "gopass") && word == "insert" || among(before, "-pass", "-passin") && word == "stdin"
}

// isSecretFile is a file such as ~/.vault-token or db_password.txt.
func isSecretFile(path string) bool {
	name := strings.TrimSuffix(path[strings.LastIndexByte(path, '/')+1:], ".txt")
	return strengthOf(name) == certain || among(name, "id_rsa", "id_ed25519") || strings.HasSuffix(name, ".key") || strings.HasPrefix(path, "/run/secrets/")
}

// call is a known program whose arguments are being read.
type call struct {
	program string
	rules
	// active is set once the subcommand that the rules need has been seen.
	active bool
	// operands counts the arguments since then that are not options.
	operands int
}

// read looks at the first of the words.
func (c *call) read(f *finder, words []span, pipe *pipeline) {
	word := f.unquoted(words[0])
	text := f.at(word)
	switch {
	case !c.active:
		c.active = listed(c.after, text)
	case strings.HasPrefix(text, "-"):
		c.readOption(f, word, words[1:], pipe)
	case hasPrefix(f.at(words[0]), "<", ">"):
		c.rules = rules{}
	default:
		c.operands++
		if c.operand > 0 && c.operands == c.operand || c.operand == lastOperand && len(words) == 1 && c.operands > 1 ||
			c.operand == secretOperand && (looksSecret(text) || c.operands == 1 && len(words) == 1) && !strings.ContainsAny(text, "=/") {
			f.hideValue(word)
		}
		if c.pairs != "" && (c.pairs != "/" || strings.Contains(text, "@") || c.operands == 1) {
			f.hideAfter(word, c.pairs)
		}
	}
}

func (c *call) readOption(f *finder, word span, rest []span, pipe *pipeline) {
	text := f.at(word)
	for option := range strings.FieldsSeq(c.options) {
		option, separator := splitRule(option)
		end := c.optionEnd(text, option)
		if end == 0 {
			continue
		}
		value := span{word.start + end, word.end}
		switch {
		case separator == "<":
			pipe.readsSecret = true
			continue
		case value.start < value.end && f.text[value.start] == '=':
			value.start++
		case value.start == value.end && (separator == "+" || len(rest) == 0 || isOption(f.at(rest[0]))):
			continue
		case value.start == value.end:
			value = rest[0]
		}
		if value = f.unquoted(value); separator != "" && separator != "+" {
			f.hideAfter(value, separator)
		} else if outer, inner, mapped := strings.Cut(f.at(value), ":"); !mapped || !all(outer, isDigit) || !all(inner, isDigit) {
			f.hideValue(value)
		}
	}
}

// optionEnd returns where an option ends in a word, or 0 if the word is another option.
func (c *call) optionEnd(word, option string) int {
	if len(option) > len("-x") || c.wordOptions {
		if word == option || strings.HasPrefix(word, option+"=") {
			return len(option)
		}
		return 0
	}
	if rest := strings.TrimLeft(word[1:], c.switches); strings.HasPrefix(rest, option[1:]) {
		return len(word) - len(rest) + 1
	}
	return 0
}

// hideAfter hides what follows a separator, such as the password of user:password.
func (f *finder) hideAfter(value span, separator string) {
	if n := strings.Index(f.at(value), separator); n >= 0 {
		f.hideValue(f.unquoted(span{value.start + n + len(separator), value.end}))
	}
}

func listed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}
