package ui

import (
	"strings"
	"testing"

	"agentwall/model"
)

func TestAProcessIsToldByArgumentsFolderAndPortsWithinTheWidth(t *testing.T) {
	step := model.Step{
		Verb: model.Spare, What: "pid 4200 node server.js", Why: "a server that pid 4300 of a live claude session is connected to",
		Args: "node server.js " + strings.Repeat("--option value ", 12), Cwd: "/srv/" + strings.Repeat("deep/", 20) + "billing", Ports: []int{3000, 9229},
	}
	box := dialog{plan: model.Plan{Steps: []model.Step{step}}}
	for where, lines := range map[string][]string{"the command": StepLines(step, 80), "the dialog": box.content(80)} {
		for _, line := range lines {
			if width(line) > 80 {
				t.Errorf("in %s, %q is too wide", where, line)
			}
		}
		for _, want := range []string{"node server.js --option", "deep/billing", ":3000 :9229"} {
			if text := strings.Join(lines, "\n"); !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", where, want, text)
			}
		}
	}
}
