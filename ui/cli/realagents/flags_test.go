//go:build realagents

package realagents

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentwall/locks/agents/builtin"
)

var (
	// helpEntry is the start of a line that declares a flag: its names, and then any placeholder for its values.
	helpEntry = regexp.MustCompile(`^ {2,6}(--?[A-Za-z][\w-]*(?:, +--?[A-Za-z][\w-]*)*)(?: ([<\[]\S+))?(?:  |$)`)
	yargsType = regexp.MustCompile(`\[(boolean|string|number|array)\]`)
)

// helpArities reads each flag in a help text, with how many values it takes in the notation of cmdline.Table.Arity.
func helpArities(help string) map[string]string {
	arities := map[string]string{}
	var names []string
	for line := range strings.SplitSeq(help, "\n") {
		arity := ""
		if entry := helpEntry.FindStringSubmatch(line); entry != nil {
			names, arity = strings.Fields(strings.ReplaceAll(entry[1], ",", " ")), placeholderArity(entry[2])
		}
		if kind := yargsType.FindStringSubmatch(line); kind != nil {
			arity = map[string]string{"boolean": "0", "string": "1", "number": "1", "array": "1+"}[kind[1]]
		}
		for _, name := range names {
			if arity != "" {
				arities[name] = arity
			}
		}
	}
	return arities
}

func placeholderArity(placeholder string) string {
	optional, many := strings.HasPrefix(placeholder, "["), strings.Contains(placeholder, "...")
	switch {
	case placeholder == "":
		return "0"
	case optional && many:
		return "0+"
	case optional:
		return "0-1"
	case many:
		return "1+"
	}
	return "1"
}

func TestEachFlagTableCoversTheRealHelp(t *testing.T) {
	subcommands := map[string][]string{"codex": {"exec", "resume", "fork", "exec resume"}, "opencode": {"run"}}
	// Gemini's arrays take one word at a time, which its help does not say. `codex exec resume` takes one image, and the others many.
	differs := map[string]string{"codex exec resume -i": "1+", "codex exec resume --image": "1+"}
	for _, flag := range strings.Fields("--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories") {
		differs["gemini "+flag] = "1"
	}
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			scenario(t, func(b *box) {
				for _, subcommand := range append([]string{""}, subcommands[k.name]...) {
					command := strings.Fields(k.name + " " + subcommand)
					stdout, stderr, _ := b.try(append(slices.Clone(command), "--help")...)
					arities := helpArities(stdout + stderr)
					if len(arities) < 15 {
						b.Fatalf("only %d flags were found in the help of %q:\n%s%s", len(arities), command, stdout, stderr)
					}
					for flag, want := range arities {
						where := strings.Join(command, " ") + " " + flag
						if other, ok := differs[where]; ok {
							want = other
						}
						if got, known := builtin.FlagTables()[k.name].Arity(flag); !known {
							b.Errorf("%s is not in the flag table", where)
						} else if got != want {
							b.Errorf("%s takes %s values, and the flag table says %s", where, want, got)
						}
					}
				}
			})
		})
	}
}

func TestGeminiTakesTheSecondWordAfterAnArrayFlagAsItsPrompt(t *testing.T) {
	scenario(t, func(b *box) {
		// It refuses a positional prompt together with --prompt, which shows how it read the word.
		stdout, stderr, code := b.try("gemini", "--allowed-tools", "first", "second", "--prompt", "hello")
		if code == 0 || !strings.Contains(stdout+stderr, "positional prompt") {
			b.Errorf("it exited %d, so its arrays may now take several words:\n%s%s", code, stdout, stderr)
		}
	})
}
