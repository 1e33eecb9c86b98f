package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
)

// omissions says why a flag of each fate is not repeated.
var omissions = map[fate]locks.Omission{
	picksSession:  {Why: "it picks or names a session"},
	carriesPrompt: {Why: "it belongs to the first prompt"},
	headlessOnly:  {Why: "it is for a run with no terminal"},
	oneOff:        {Why: "it was for that one launch"},
	makesWorktree: {Why: "the session's work tree is already there"},
	namesFolder:   {Why: "the resume starts in the session's folder"},
	headlessLimit: {Why: "it applies only to a run with no terminal, so the resumed session would not obey it", Blocks: true},
	elsewhere:     {Why: "the conversation ran on another server, and a resume would run it here", Blocks: true},
	credential:    {Why: "it holds a credential, which is never stored or put on a command line", Blocks: true},
	unclear:       {Why: "its form is not known, so its values cannot be told from the other arguments", Blocks: true},
}

// launch is the conversation that a command line starts, as far as its flags go.
func (t flagTable) launch(args []string) locks.Conversation {
	given := t.parse(args)
	kept, omitted := t.sift(given)
	if len(given.operands) > 0 {
		omitted = append(omitted, t.operands(given))
	}
	return locks.Conversation{Flags: wordsOf(kept), CommandLine: &locks.CommandLine{Omitted: omitted}}
}

// operands names the words that are no flags, without quoting them.
func (t flagTable) operands(given arguments) locks.Omission {
	if t.folderOperand && len(given.commands) == 0 {
		return locks.Omission{What: "the project folder", Why: omissions[namesFolder].Why}
	}
	if slices.ContainsFunc(given.commands, func(c string) bool { return c == "resume" || c == "fork" || c == "continue" }) {
		return locks.Omission{What: "the earlier session and any prompt", Why: "the resume names the session itself, and sends nothing"}
	}
	return locks.Omission{What: "the prompt", Why: "it was already sent"}
}

// repeat reads stored flags by the same rules as a launch, so that no record can slip in a prompt or another session.
// They must come after the session's id, where a flag with optional values cannot swallow it.
func (t flagTable) repeat(stored []string) []givenFlag {
	kept, _ := t.sift(t.parse(stored))
	return kept
}

// resume is the argv of a command that names the session, followed by the flags to repeat.
func (t flagTable) resume(c locks.Conversation, command ...string) []string {
	return slices.Concat(command, wordsOf(t.repeat(c.Flags)))
}

func wordsOf(flags []givenFlag) []string {
	words := []string{}
	for _, f := range flags {
		words = append(words, f.words...)
	}
	return words
}

// sift parts the flags that a resume repeats from those that it leaves out.
func (flagTable) sift(given arguments) (kept []givenFlag, omitted []locks.Omission) {
	hasFate := func(want fate) bool {
		return slices.ContainsFunc(given.flags, func(f givenFlag) bool { return f.fate == want })
	}
	worktree := hasFate(makesWorktree)
	moved := worktree || hasFate(namesFolder)
	named := map[locks.Omission]bool{}
	for _, f := range given.flags {
		if f.fate == namesFolder && filepath.IsAbs(f.value()) && !worktree {
			f.fate = repeated
		}
		if f.fate == headlessLimit && f.unless != "" && f.value() == f.unless {
			f.fate = headlessOnly
		}
		if f.content == inlineJSON && !isJSON(f.value()) {
			f.fate = headlessLimit
		}
		if f.fate == repeated && f.content != prose && slices.ContainsFunc(f.values, holdsCredential) {
			f.fate = credential
		}
		omission := omissions[f.fate]
		switch {
		case f.fate != repeated:
		case moved && f.content == paths && slices.ContainsFunc(f.values, isRelativePath):
			omission = locks.Omission{Why: "its path is relative, and the session's folder is not the one that it was started from", Blocks: true}
		default:
			kept = append(kept, f)
			continue
		}
		if omission.What = f.name; !named[omission] {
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

// FlagArity says whether an agent's table has a flag, and how many values it takes: "0", "1", "0-1", "1+" or "0+".
// The tests against the real programs compare it with their help.
func FlagArity(agent, flag string) (string, bool) {
	spec, known := flagTables()[agent].lookup(flag)
	return [...]string{noValue: "0", oneValue: "1", optionalValue: "0-1", manyValues: "1+", optionalValues: "0+"}[spec.takes], known
}

func flagTables() map[string]flagTable {
	return map[string]flagTable{
		"claude": claudeFlags, "codex": codexFlags, "copilot": copilotFlags, "gemini": geminiFlags, "opencode": opencodeFlags,
		"qwen": qwenFlags, "crush": crushFlags, "pi": piFlags,
	}
}
