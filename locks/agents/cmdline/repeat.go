package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
)

// omissions says why a flag of each fate is not repeated.
var omissions = map[Fate]locks.Omission{
	PicksSession:  {Why: "it picks or names a session"},
	CarriesPrompt: {Why: "it belongs to the first prompt"},
	HeadlessOnly:  {Why: "it is for a run with no terminal"},
	OneOff:        {Why: "it was for that one launch"},
	MakesWorktree: {Why: "the session's work tree is already there"},
	NamesFolder:   {Why: "the resume starts in the session's folder"},
	HeadlessLimit: {Why: "it applies only to a run with no terminal, so the resumed session would not obey it", Blocks: true},
	Elsewhere:     {Why: "the conversation ran on another server, and a resume would run it here", Blocks: true},
	Credential:    {Why: "it holds a credential, which is never stored or put on a command line", Blocks: true},
	unclear:       {Why: "its form is not known, so its values cannot be told from the other arguments", Blocks: true},
}

// Launch is the conversation that a command line starts, as far as its flags go.
func (t Table) Launch(args []string) locks.Conversation {
	given := t.Parse(args)
	kept, omitted := t.Sift(given)
	if len(given.operands) > 0 {
		omitted = append(omitted, t.operands(given))
	}
	return locks.Conversation{Flags: Words(kept), CommandLine: &locks.CommandLine{Omitted: omitted}}
}

// operands names the words that are no flags, without quoting them.
func (t Table) operands(given Arguments) locks.Omission {
	if t.FolderOperand && len(given.Commands) == 0 {
		return locks.Omission{What: "the project folder", Why: omissions[NamesFolder].Why}
	}
	if slices.ContainsFunc(given.Commands, func(c string) bool { return c == "resume" || c == "fork" || c == "continue" }) {
		return locks.Omission{What: "the earlier session and any prompt", Why: "the resume names the session itself, and sends nothing"}
	}
	return locks.Omission{What: "the prompt", Why: "it was already sent"}
}

// Repeat reads stored flags by the same rules as a launch, so that no record can slip in a prompt or another session.
// They must come after the session's id, where a flag with optional values cannot swallow it.
func (t Table) Repeat(stored []string) []Flag {
	kept, _ := t.Sift(t.Parse(stored))
	return kept
}

// Resume is the argv of a command that names the session, followed by the flags to repeat.
func (t Table) Resume(c locks.Conversation, command ...string) []string {
	return slices.Concat(command, Words(t.Repeat(c.Flags)))
}

// Words turns flags back into the words of a command line.
func Words(flags []Flag) []string {
	words := []string{}
	for _, f := range flags {
		words = append(words, f.words...)
	}
	return words
}

// Sift separates the flags that a resume repeats from those that it leaves out.
func (Table) Sift(given Arguments) (kept []Flag, omitted []locks.Omission) {
	hasFate := func(want Fate) bool {
		return slices.ContainsFunc(given.Flags, func(f Flag) bool { return f.fate == want })
	}
	worktree := hasFate(MakesWorktree)
	moved := worktree || hasFate(NamesFolder)
	named := map[locks.Omission]bool{}
	for _, f := range given.Flags {
		if f.fate == NamesFolder && filepath.IsAbs(f.Value()) && !worktree {
			f.fate = Repeated
		}
		if f.fate == HeadlessLimit && f.unless != "" && f.Value() == f.unless {
			f.fate = HeadlessOnly
		}
		if f.content == InlineJSON && !isJSON(f.Value()) {
			f.fate = HeadlessLimit
		}
		if f.fate == Repeated && f.content != Prose && slices.ContainsFunc(f.values, holdsCredential) {
			f.fate = Credential
		}
		omission := omissions[f.fate]
		switch {
		case f.fate != Repeated:
		case moved && f.content == Paths && slices.ContainsFunc(f.values, isRelativePath):
			omission = locks.Omission{Why: "its path is relative, and the session's folder is not the one that it was started from", Blocks: true}
		default:
			kept = append(kept, f)
			continue
		}
		omission.What = f.Name
		if !named[omission] {
			named[omission], omitted = true, append(omitted, omission)
		}
	}
	return kept, omitted
}

func isJSON(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), "{") }

// isRelativePath also looks into a list with commas, which some agents accept.
func isRelativePath(value string) bool {
	if isJSON(value) {
		return false
	}
	return slices.ContainsFunc(strings.Split(value, ","), func(path string) bool {
		return path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/")
	})
}
