package ui

import (
	"testing"
	"time"

	"agentwall/model"
)

func TestACallThatWasOpenForLongKeepsToItsColumn(t *testing.T) {
	death := time.Date(2026, 12, 25, 22, 22, 58, 0, time.UTC)
	for offset, want := range map[time.Duration]string{
		40 * time.Second:        "    +40.0s  open   ",
		-300 * time.Millisecond: "     -0.3s  open   ",
		-599 * time.Second:      "   -599.0s  open   ",
		-47 * time.Minute:       "      -47m  open   ",
		-3 * time.Hour:          "       -3h  open   ",
	} {
		call := model.Call{Start: model.Moment{Time: death.Add(offset)}, Open: true}
		if got := callParagraph(call, death, true).lead; got != want {
			t.Errorf("at %v the lead is %q, want %q", offset, got, want)
		}
	}
}
