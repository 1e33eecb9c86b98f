package agents

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// arity is how many values a flag takes.
type arity int

const (
	noValue arity = iota
	oneValue
	optionalValue
	manyValues
	optionalValues
)

// parser is the library that reads an agent's command line. They differ in what counts as a flag's value.
type parser int

const (
	// getopt stands for commander, clap and pflag, which give a flag that needs a value the next word, whatever it is.
	getopt parser = iota
	// yargs never takes a word with a leading dash as a value, and accepts --flag false, --no-flag and --camelCase.
	yargs
)

// fate is what a resume does with a flag.
type fate int

const (
	repeated fate = iota
	picksSession
	carriesPrompt
	// headlessOnly has no meaning in an interactive session, and restricts nothing.
	headlessOnly
	// oneOff did its work at the launch, or ties the process to whatever launched it.
	oneOff
	makesWorktree
	// namesFolder moves the agent to the session's folder. It is repeated only with an absolute path.
	namesFolder
	// headlessLimit restricts the agent or routes its requests, and an interactive session would not obey it.
	headlessLimit
	// elsewhere runs the conversation where a local resume cannot follow.
	elsewhere
	credential
	// unclear is a flag that is in no table, written so that its values cannot be told from the words after it.
	unclear
)

// content is what a flag's values hold.
type content int

const (
	settings content = iota
	// prose is a prompt, a name or a permission rule, which can mention a credential without being one.
	prose
	// paths are relative to the folder of the launch, unless they are inline JSON.
	paths
	// inlineJSON can be a file's path instead only in a run with no terminal.
	inlineJSON
)

// flagSpec is one flag of an agent.
type flagSpec struct {
	// names has the flag's main name first, and then its aliases.
	names   []string
	takes   arity
	fate    fate
	content content
	// unless is a value with which a headlessLimit restricts nothing.
	unless string
}

// flagGroup is flags that a resume treats alike. Each is written as its names, with commas between them, and then its
// arity: nothing, = for one value, =? for an optional one, =+ for one or more, and =* for any number.
type flagGroup struct {
	fate    fate
	content content
	unless  string
	flags   string
}

// flagTable is all that is known of an agent's command line. In the zero table, every flag is unknown.
type flagTable struct {
	parser parser
	// commands are the subcommands that run a conversation.
	commands []string
	// folderOperand says that a word which is no flag or subcommand is the project's folder, and not a prompt.
	folderOperand bool
	specs         map[string]flagSpec
}

// with returns the table with these flags in it.
func (t flagTable) with(groups ...flagGroup) flagTable {
	arities := map[string]arity{"=": oneValue, "=?": optionalValue, "=+": manyValues, "=*": optionalValues}
	t.specs = map[string]flagSpec{}
	for _, group := range groups {
		for entry := range strings.FieldsSeq(group.flags) {
			names, _, _ := strings.Cut(entry, "=")
			spec := flagSpec{strings.Split(names, ","), arities[entry[len(names):]], group.fate, group.content, group.unless}
			for _, name := range spec.names {
				t.specs[name] = spec
			}
		}
	}
	return t
}

// givenFlag is a flag as a command line has it.
type givenFlag struct {
	flagSpec
	// name is how it was spelled, and words is the flag with its values, ready to be passed again.
	name          string
	words, values []string
}

func (f givenFlag) is(names ...string) bool {
	return len(f.names) > 0 && slices.Contains(names, f.names[0])
}

// value is the last of the flag's values, or "".
func (f givenFlag) value() string {
	if len(f.values) == 0 {
		return ""
	}
	return f.values[len(f.values)-1]
}

// arguments is a command line, read as the agent reads it.
type arguments struct {
	commands []string
	flags    []givenFlag
	operands []string
}

// has reports a flag by its main name.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.flags, func(f givenFlag) bool { return f.is(names...) })
}

// value is that of the last flag with one of these main names, or "".
func (a arguments) value(names ...string) string {
	for _, f := range slices.Backward(a.flags) {
		if f.is(names...) {
			return f.value()
		}
	}
	return ""
}

func (t flagTable) parse(args []string) (a arguments) {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			a.operands = append(a.operands, args...)
			return a
		case looksLikeFlag(word):
			for words := t.uncluster(word); len(words) > 0; words = words[1:] {
				var f givenFlag
				if len(words) > 1 {
					f, _ = t.take(words[0], nil)
				} else {
					f, args = t.take(words[0], args)
				}
				a.flags = append(a.flags, f)
			}
		case len(a.operands) == 0 && slices.Contains(t.commands, word):
			a.commands = append(a.commands, word)
		default:
			a.operands = append(a.operands, word)
		}
	}
	return a
}

// looksLikeFlag leaves out a lone dash and a negative number, which are values.
func looksLikeFlag(word string) bool {
	if len(word) < 2 || word[0] != '-' {
		return false
	}
	_, err := strconv.ParseFloat(word, 64)
	return err != nil || unicode.IsLetter(rune(word[1]))
}

// uncluster splits -abc into -a, -b and -c, as far as the letters are known to take no value.
func (t flagTable) uncluster(word string) (words []string) {
	for len(word) > 2 && word[1] != '-' && word[2] != '=' && word[2] != '-' {
		_, whole := t.specs[word]
		if spec, known := t.specs[word[:2]]; whole || !known || spec.takes != noValue {
			break
		}
		words, word = append(words, word[:2]), "-"+word[2:]
	}
	return append(words, word)
}

// lookup finds a flag by any spelling that the parser accepts.
func (t flagTable) lookup(name string) (flagSpec, bool) {
	spec, known := t.specs[name]
	if known || t.parser != yargs || !strings.HasPrefix(name, "--") {
		return spec, known
	}
	if positive, negated := strings.CutPrefix(name, "--no-"); negated {
		spec, known = t.lookup("--" + positive)
		spec.takes = noValue
		return spec, known
	}
	if len(name) == len("--x") {
		return t.lookup(name[1:])
	}
	var dashed strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			dashed.WriteByte('-')
		}
		dashed.WriteRune(unicode.ToLower(r))
	}
	spec, known = t.specs[dashed.String()]
	return spec, known
}

// take reads one flag, and as many of the words after it as are its values.
func (t flagTable) take(word string, rest []string) (givenFlag, []string) {
	name, value, joined := strings.Cut(word, "=")
	spec, known := t.lookup(name)
	if !known && word[1] != '-' && len(name) > len("-x") {
		// This is -fVALUE only for a known -f. Otherwise the other letters may be flags, a value or a secret.
		name, value, joined = word[:2], word[2:], true
		if spec, known = t.specs[name]; !known || spec.takes == noValue || t.parser == yargs {
			return givenFlag{flagSpec: flagSpec{fate: unclear}, name: name}, rest
		}
	}
	f := givenFlag{flagSpec: spec, name: name, words: []string{word}}
	if joined {
		f.values = []string{value}
	}
	if !known {
		return unknownFlag(f, !joined && len(rest) > 0 && !looksLikeFlag(rest[0])), rest
	}
	n := t.countValues(f, rest)
	f.words, f.values = append(f.words, rest[:n]...), append(f.values, rest[:n]...)
	if needed := spec.takes == oneValue || spec.takes == manyValues; needed && len(f.values) == 0 && t.parser == getopt {
		f.fate = unclear
	}
	return f, rest[n:]
}

// countValues says how many of the words after a known flag belong to it.
func (t flagTable) countValues(f givenFlag, rest []string) (n int) {
	joined, many := len(f.values) > 0, f.takes == manyValues || f.takes == optionalValues
	switch {
	case len(rest) == 0, joined && (t.parser == getopt || !many):
		return 0
	case f.takes == noValue:
		if t.parser == yargs && !strings.HasPrefix(f.name, "--no-") && (rest[0] == "true" || rest[0] == "false") {
			return 1
		}
		return 0
	case t.parser == getopt && (f.takes == oneValue || f.takes == manyValues):
		n = 1
	}
	for n < len(rest) && (many || n == 0) && !looksLikeFlag(rest[n]) {
		n++
	}
	return n
}

// unknownFlag decides on a flag that is in no table, by its name and by whether the next word could be its value.
func unknownFlag(f givenFlag, wordFollows bool) givenFlag {
	switch {
	case strings.ContainsFunc(f.name, func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("-_.", r) }):
		// Text that only starts with a dash is not quoted back.
		f.name, f.fate = "an argument that starts with a dash", unclear
	case wordFollows:
		f.fate = unclear
	case len(f.values) > 0 && isCredential(f.name, f.value()):
		f.fate = credential
	}
	return f
}
