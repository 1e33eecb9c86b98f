package dialog

import (
	"fmt"
	"regexp"
	"strings"

	"agentwall/locks/agents"
)

// Trap is a kind of text that an agent's input box does not pass on as it is.
type Trap struct {
	Pattern *regexp.Regexp
	// Effect completes the sentence "Copilot would ...".
	Effect string
	// Hint says how to word the text instead.
	Hint string
}

// Traps that more than one agent has.
var (
	OuterBlanks = Trap{regexp.MustCompile(`^[\s\p{Z}]|[\s\p{Z}]$`), "drop the white space around the text", "leave it out"}
	OwnCommand  = Trap{
		regexp.MustCompile(`^[/!]|(?i)^(exit|quit|:q)$`), "take the text as one of its own commands", "start with another word",
	}
	Mention       = Trap{regexp.MustCompile(`(^|[\s\p{Z}])@`), "take @ as the mention of a file", "name the file without the @"}
	LastBackslash = Trap{regexp.MustCompile(`\\$`), "take the last backslash as a line break", "end with another character"}
	// DroppedFile is what a terminal pastes for a file that is dragged onto it.
	DroppedFile = Trap{
		regexp.MustCompile(`(?i)^(['"]/|['"]?(~/|file://))|^('.*|".*|(\S|\\ )*)\.(png|jpe?g|gif|webp|avif|svg|pdf)['"]?$`),
		"take the text as a file to attach", "put some words before the path",
	}
)

// Avoiding makes an agent's check of a prompt from its traps.
func Avoiding(agent string, traps ...Trap) func(text string) error {
	return func(text string) error {
		if strings.TrimSpace(text) == "" {
			return &agents.Obstacle{Reason: agent + " takes no empty prompt", Hint: "give some text"}
		}
		for _, trap := range traps {
			if trap.Pattern.MatchString(text) {
				return &agents.Obstacle{
					Reason: fmt.Sprintf("%s would %s", agent, trap.Effect), Hint: trap.Hint + ", or type it in its pane",
				}
			}
		}
		return nil
	}
}

// scrolledRows is the fewest rows that an input box has once its text scrolls.
const scrolledRows = 5

// CheckHolds passes if the rows of an input box show a pasted text and no other: all of it, the end of a text that has
// scrolled, or only the label that the agent puts in the place of a long paste.
func CheckHolds(agent string, rows []string, text string, label *regexp.Regexp) error {
	shown := strings.Fields(strings.Join(rows, " "))
	showsEnd := len(rows) >= scrolledRows && len(shown) > 0 &&
		strings.HasSuffix(strings.Join(strings.Fields(text), ""), strings.Join(shown, ""))
	if Spells(rows, text) || showsEnd || label.MatchString(strings.Join(shown, " ")) {
		return nil
	}
	return Doubt(agent + "'s input box does not show the pasted text, or not it alone")
}
