package copilot

import (
	"testing"

	"agentwall/locks/agents/agenttest"
)

func FuzzCopilotKeyboard(f *testing.F) {
	agenttest.FuzzKeyboard(f, Definition().Control.Keyboard, agenttest.CommandRequest,
		asking("Do you want to run this command?", choices, "rm -r build"), input("❯ ‸", idleFooter), input("❯ rm -r build‸", workingFooter),
		agenttest.Framed("Create file", "1 +   hello", "Do you want to create", "/src/a.txt?", choices))
}
