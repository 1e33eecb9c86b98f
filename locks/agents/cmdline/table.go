// Package cmdline reads an agent's command line as the agent does, and decides which flags a resume repeats.
package cmdline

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

// Parser is the library that reads an agent's command line. They differ in what counts as a flag's value.
type Parser int

const (
	// Getopt stands for commander, clap and pflag, which give a flag that needs a value the next word, whatever it is.
	Getopt Parser = iota
	// Yargs never takes a word with a leading dash as a value, and accepts --flag false, --no-flag and --camelCase.
	Yargs
)

// Fate is what a resume does with a flag.
type Fate int

// The fates. See omissions for what each tells the user.
const (
	Repeated Fate = iota
	PicksSession
	CarriesPrompt
	// HeadlessOnly has no meaning in an interactive session, and restricts nothing.
	HeadlessOnly
	// OneOff did its work at the launch, or ties the process to whatever launched it.
	OneOff
	MakesWorktree
	// NamesFolder moves the agent to the session's folder. It is repeated only with an absolute path.
	NamesFolder
	// HeadlessLimit restricts the agent or routes its requests, and an interactive session would not obey it.
	HeadlessLimit
	// Elsewhere runs the conversation where a local resume cannot follow.
	Elsewhere
	Credential
	// unclear is a flag that is in no table, written so that its values cannot be told from the words after it.
	unclear
)

// Content is what a flag's values hold.
type Content int

// The kinds of content.
const (
	Settings Content = iota
	// Prose is a prompt, a name or a permission rule, which can mention a credential without being one.
	Prose
	// Paths are relative to the folder of the launch, unless they are inline JSON.
	Paths
	// InlineJSON can be a file's path instead only in a run with no terminal.
	InlineJSON
)

// Spec is one flag of an agent.
type Spec struct {
	// names has the flag's main name first, and then its aliases.
	names   []string
	takes   arity
	fate    Fate
	content Content
	// unless is a value with which a headlessLimit restricts nothing.
	unless string
}

// Group is flags that a resume treats alike. Each is written as its names, with commas between them, and then its
// arity: nothing, = for one value, =? for an optional one, =+ for one or more, and =* for any number.
type Group struct {
	Fate    Fate
	Content Content
	Unless  string
	Flags   string
}

// Table is all that is known of an agent's command line. In the zero table, every flag is unknown.
type Table struct {
	Parser Parser
	// Commands are the subcommands that run a conversation.
	Commands []string
	// FolderOperand says that a word which is no flag or subcommand is the project's folder, and not a prompt.
	FolderOperand bool
	specs         map[string]Spec
}

// With returns the table with these flags in it.
func (t Table) With(groups ...Group) Table {
	arities := map[string]arity{"=": oneValue, "=?": optionalValue, "=+": manyValues, "=*": optionalValues}
	t.specs = map[string]Spec{}
	for _, group := range groups {
		for entry := range strings.FieldsSeq(group.Flags) {
			names, _, _ := strings.Cut(entry, "=")
			spec := Spec{strings.Split(names, ","), arities[entry[len(names):]], group.Fate, group.Content, group.Unless}
			for _, name := range spec.names {
				t.specs[name] = spec
			}
		}
	}
	return t
}

// Flag is a flag as a command line has it.
type Flag struct {
	Spec
	// Name is how it was spelled, and words is the flag with its values, ready to be passed again.
	Name          string
	words, values []string
}

// MainName is the flag's first name in its table, or "" for an unknown flag.
func (f Flag) MainName() string { return First(f.names) }

// Is reports that the flag has one of these main names.
func (f Flag) Is(names ...string) bool {
	return len(f.names) > 0 && slices.Contains(names, f.names[0])
}

// Value is the last of the flag's values, or "".
func (f Flag) Value() string {
	if len(f.values) == 0 {
		return ""
	}
	return f.values[len(f.values)-1]
}

// Arguments is a command line, read as the agent reads it.
type Arguments struct {
	Commands []string
	Flags    []Flag
	operands []string
}

// Has reports a flag by its main name.
func (a Arguments) Has(names ...string) bool {
	return slices.ContainsFunc(a.Flags, func(f Flag) bool { return f.Is(names...) })
}

// HasOperands reports a word that is no flag, value or subcommand, such as a prompt.
func (a Arguments) HasOperands() bool { return len(a.operands) > 0 }

// Value is that of the last flag with one of these main names, or "".
func (a Arguments) Value(names ...string) string {
	for _, f := range slices.Backward(a.Flags) {
		if f.Is(names...) {
			return f.Value()
		}
	}
	return ""
}

// Parse reads a command line, without the program's name.
func (t Table) Parse(args []string) (a Arguments) {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			a.operands = append(a.operands, args...)
			return a
		case looksLikeFlag(word):
			for words := t.uncluster(word); len(words) > 0; words = words[1:] {
				var f Flag
				if len(words) > 1 {
					f, _ = t.take(words[0], nil)
				} else {
					f, args = t.take(words[0], args)
				}
				a.Flags = append(a.Flags, f)
			}
		case len(a.operands) == 0 && slices.Contains(t.Commands, word):
			a.Commands = append(a.Commands, word)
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

// uncluster splits -abc into -a, -b and -c, as far as the letters are known to take no value. The rest of -a1 would be no flag.
func (t Table) uncluster(word string) (words []string) {
	for len(word) > 2 && word[1] != '-' && word[2] != '=' && word[2] != '-' && looksLikeFlag("-"+word[2:]) {
		_, whole := t.specs[word]
		if spec, known := t.specs[word[:2]]; whole || !known || spec.takes != noValue {
			break
		}
		words, word = append(words, word[:2]), "-"+word[2:]
	}
	return append(words, word)
}

// lookup finds a flag by any spelling that the parser accepts.
func (t Table) lookup(name string) (Spec, bool) {
	spec, known := t.specs[name]
	if known || t.Parser != Yargs || !strings.HasPrefix(name, "--") {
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
func (t Table) take(word string, rest []string) (Flag, []string) {
	name, value, joined := strings.Cut(word, "=")
	spec, known := t.lookup(name)
	if !known && word[1] != '-' && len(name) > len("-x") {
		// This is -fVALUE only for a known -f. Otherwise the other letters may be flags, a value or a secret.
		name, value, joined = word[:2], word[2:], true
		spec, known = t.specs[name]
		if !known || spec.takes == noValue || t.Parser == Yargs {
			return Flag{Spec: Spec{fate: unclear}, Name: name}, rest
		}
	}
	f := Flag{Spec: spec, Name: name, words: []string{word}}
	if joined {
		f.values = []string{value}
	}
	if !known {
		return unknownFlag(f, !joined && len(rest) > 0 && !looksLikeFlag(rest[0])), rest
	}
	n := t.countValues(f, rest)
	f.words = append(f.words, rest[:n]...)
	f.values = append(f.values, rest[:n]...)
	needsValue := spec.takes == oneValue || spec.takes == manyValues
	if needsValue && len(f.values) == 0 && t.Parser == Getopt {
		f.fate = unclear
	}
	return f, rest[n:]
}

// countValues says how many of the words after a known flag belong to it.
func (t Table) countValues(f Flag, rest []string) (n int) {
	joined, many := len(f.values) > 0, f.takes == manyValues || f.takes == optionalValues
	switch {
	case len(rest) == 0, joined && (t.Parser == Getopt || !many):
		return 0
	case f.takes == noValue:
		if t.Parser == Yargs && !strings.HasPrefix(f.Name, "--no-") && (rest[0] == "true" || rest[0] == "false") {
			return 1
		}
		return 0
	case t.Parser == Getopt && (f.takes == oneValue || f.takes == manyValues):
		n = 1
	}
	for n < len(rest) && (many || n == 0) && !looksLikeFlag(rest[n]) {
		n++
	}
	return n
}

// unknownFlag decides on a flag that is in no table, by its name and by whether the next word could be its value.
func unknownFlag(f Flag, wordFollows bool) Flag {
	switch {
	case strings.ContainsFunc(f.Name, func(r rune) bool { return !Alphanumeric(r) && !strings.ContainsRune("-_.", r) }):
		// Text that only starts with a dash is not quoted back.
		f.Name, f.fate = "an argument that starts with a dash", unclear
	case wordFollows:
		f.fate = unclear
	case isCredential(f.Name, f.Value()):
		f.fate = Credential
	}
	return f
}

// Arity says whether the table has a flag, and how many values it takes: "0", "1", "0-1", "1+" or "0+".
// The tests against the real programs compare it with their help.
func (t Table) Arity(flag string) (string, bool) {
	spec, known := t.lookup(flag)
	return [...]string{noValue: "0", oneValue: "1", optionalValue: "0-1", manyValues: "1+", optionalValues: "0+"}[spec.takes], known
}

// IsEmpty reports a table in which every flag is unknown.
func (t Table) IsEmpty() bool { return len(t.specs) == 0 }
