package cmdline_test

import (
	"strings"
	"testing"

	"agentwall/locks/agents/builtin"
	"agentwall/locks/agents/cmdline"
)

// These tests are outside the package because the agents, whose tables they check, import it.

func TestAResumeHasEveryFlagThatWasNotMeantToBeLeftOut(t *testing.T) {
	cmdline.CheckResumeKeepsFlags(t, builtin.FlagTables())
}

func TestNoStoredWordsCanPickASessionOrCarryAPrompt(t *testing.T) {
	cmdline.CheckStoredWordsAreHarmless(t, builtin.FlagTables())
}

// FuzzFlagTables takes a command line whose words are divided by spaces.
func FuzzFlagTables(f *testing.F) {
	for _, seed := range []string{
		"--model opus --add-dir /a /b --resume x -- --yolo", "-m=big -c a=1 exec -s read-only resume --last", "-yr -dc --new=1 -1 --no-color true",
		`--settings {"env":{"API_KEY":"x"}} -p hello --allowedTools Bash Read --debug`, "--allow-tool --continue --worktree w --agent a",
		"-y1 -yy.5",
	} {
		f.Add(seed)
	}
	tables := builtin.FlagTables()
	f.Fuzz(func(t *testing.T, line string) {
		for agent, table := range tables {
			cmdline.CheckLaunchIsRepeatedFaithfully(t, agent, table, strings.Split(line, " "))
		}
	})
}
