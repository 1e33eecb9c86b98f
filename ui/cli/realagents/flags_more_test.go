//go:build realagents

package realagents

import (
	"strings"
	"testing"

	"agentwall/locks/agents/builtin"
	droidagent "agentwall/locks/agents/droid"
)

func TestTheFlagTablesOfTheOptionalAgentsCoverTheRealHelp(t *testing.T) {
	// Droid's --fork takes a value only outside `droid resume`, so the table has that as optional.
	differs := map[string]string{"droid --fork": "0-1", "droid resume --fork": "0-1"}
	for k, subcommands := range map[kind][]string{qwen: {""}, pi: {""}, kilo: {"", "run"}, droid: {"", "resume", "exec"}} {
		t.Run(k.name, func(t *testing.T) {
			subjectOf(k).scenario(t, func(b *box) {
				for _, subcommand := range subcommands {
					command, table := strings.TrimSpace(k.name+" "+subcommand), builtin.FlagTables()[k.name]
					if command == "droid exec" {
						table = droidagent.ExecFlags
					}
					stdout, stderr, _ := b.try(strings.Fields(command + " --help")...)
					// Droid goes on with prose that quotes its flags.
					help, _, _ := strings.Cut(stdout+stderr, "Stream JSON-RPC Mode:")
					arities := helpArities(help)
					if len(arities) < 12 {
						b.Fatalf("only %d flags were found in the help of %s:\n%s", len(arities), command, help)
					}
					for flag, want := range arities {
						if other, ok := differs[command+" "+flag]; ok {
							want = other
						}
						if got, known := table.Arity(flag); !known || got != want {
							b.Errorf("%s %s takes %s values, and the flag table says %s (known: %v)", command, flag, want, got, known)
						}
					}
				}
			})
		})
	}
}
