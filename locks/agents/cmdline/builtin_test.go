package cmdline_test

import (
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
