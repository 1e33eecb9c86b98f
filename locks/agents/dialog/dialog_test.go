package dialog

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestOnlyAFrameThatEndsTheScreenIsADialog(t *testing.T) {
	const frame = "╭────────╮\n│ ╭────╮ │\n│ │ ls │ │\n│ ╰────╯ │\n│        │\n│ Run?   │\n╰────────╯\n"
	box, below := FirstBox(AtBottom(strings.Split("earlier\n"+frame, "\n")))
	if !slices.Equal(box, []string{"ls"}) || !slices.Equal(below, []string{"Run?"}) {
		t.Errorf("got the box %q above %q", box, below)
	}
	for _, shown := range []string{frame + "❯", "  " + strings.ReplaceAll(frame, "\n", "\n  "), strings.SplitN(frame, "\n", 3)[2], ""} {
		if box, _ := FirstBox(AtBottom(strings.Split(shown, "\n"))); box != nil {
			t.Errorf("found %q in:\n%s", box, shown)
		}
	}
}

func TestTextThatAnInputBoxWouldActOnIsRefused(t *testing.T) {
	check := Avoiding("It", OuterBlanks, OwnCommand, Mention, LastBackslash, DroppedFile)
	for _, text := range []string{
		"", " /exit", "go\n", "/clear", "!rm x", "exit", "Quit", ":q", "read @main.go", "a\n@b", `go on\`,
		"'/etc/passwd'", "~/notes", "file:///a", "shot.png", `my\ shot.PNG`, "'my shot.jpg'",
	} {
		if check(text) == nil {
			t.Errorf("%q passed", text)
		}
	}
	for _, text := range []string{"exit the loop", "mail a@b.c", "see /etc\n/usr too!", "redraw shot.png", `"a" $(b) \n #{c};`} {
		if err := check(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAnInputBoxMustHoldThePasteAlone(t *testing.T) {
	label := regexp.MustCompile(`^\[Pasted\]$`)
	for rows, want := range map[string]bool{
		"a b c|d e f g": true, "[Pasted]": true, "c|d|e|f|g": true,
		"x a b c|d e f g": false, "a b c": false, "f|g": false, "x [Pasted]": false, "c|d|e|f|g x": false, "||||": false,
	} {
		if err := CheckHolds("It", strings.Split(rows, "|"), "a b c d e f g", label); (err == nil) != want {
			t.Errorf("%q: %v", rows, err)
		}
	}
}
