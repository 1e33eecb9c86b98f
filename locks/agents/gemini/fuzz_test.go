package gemini

import (
	"testing"

	"agentwall/locks/agents/agenttest"
)

func FuzzGeminiKeyboard(f *testing.F) {
	agenttest.FuzzKeyboard(f, Definition().Control.Keyboard, agenttest.CommandRequest, asking("rm -r build"), empty, quotaDialog,
		" ⠴ Thinking... (esc to cancel, 2s)\n"+input(" > rm -r build"))
}
