package cmdline

import (
	"strings"
	"testing"
)

var smallTable = Table{Commands: []string{"exec", "resume", "fork", "continue"}}.With(
	Group{Flags: "--model= --quiet"},
	Group{Content: Paths, Flags: "--config="},
	Group{Content: Prose, Flags: "--rule="},
	Group{Content: InlineJSON, Flags: "--agents="},
	Group{Fate: NamesFolder, Flags: "--cd="},
	Group{Fate: MakesWorktree, Flags: "--worktree"},
	Group{Fate: CarriesPrompt, Flags: "--prompt="},
	Group{Fate: HeadlessLimit, Flags: "--turns="},
	Group{Fate: HeadlessLimit, Unless: "all", Flags: "--tools="},
	Group{Unless: "all", Flags: "--show="},
)

// resumed gives the flags that a resume repeats, and what it leaves out, with a ! after each that refuses the resume.
func resumed(table Table, line string) (flags, leftOut string) {
	launch := table.Launch(strings.Fields(line))
	var names []string
	for _, omitted := range launch.CommandLine.Omitted {
		if omitted.Blocks {
			omitted.What += "!"
		}
		names = append(names, omitted.What)
	}
	return strings.Join(launch.Flags, " "), strings.Join(names, " ")
}

func TestAFlagIsRepeatedOnlyIfItWillMeanTheSame(t *testing.T) {
	for _, c := range []struct{ line, flags, leftOut string }{
		{"--model big --config a.json", "--model big --config a.json", ""},
		{"--prompt /a --prompt b", "", "--prompt"},

		// A limit that the resumed session would not obey.
		{"--turns 3", "", "--turns!"},
		{"--turns=", "", "--turns!"},
		{"--tools read", "", "--tools!"},
		{"--tools all --show all", "--show all", "--tools"},
		{"--agents {} --agents agents.json", "--agents {}", "--agents!"},

		// A session that is not in the folder of its launch.
		{"--cd /p --model big --config /p/a.json", "--cd /p --model big --config /p/a.json", ""},
		{"--cd sub --config a.json", "", "--cd --config!"},
		{"--worktree --cd /p", "", "--worktree --cd"},
		{"--worktree --config /a,b", "", "--worktree --config!"},
		{"--worktree --config /a,,~/b --config {}", "--config /a,,~/b --config {}", "--worktree"},

		// Credentials.
		{"--model password=hunter2 --rule password=hunter2", "--rule password=hunter2", "--model!"},
		{"--prompt password=hunter2", "", "--prompt"},

		// Flags that are in no table.
		{"--new --new.one=1 --api-key --quiet", "--new --new.one=1 --api-key --quiet", ""},
		{"--api-key=hunter2", "", "--api-key!"},
		{"--new word", "", "--new! the prompt"},
		{"--what?", "", "an argument that starts with a dash!"},
	} {
		if flags, leftOut := resumed(smallTable, c.line); flags != c.flags || leftOut != c.leftOut {
			t.Errorf("%s: repeats %q and leaves out %q, want %q and %q", c.line, flags, leftOut, c.flags, c.leftOut)
		}
	}
}

func TestWordsThatAreNoFlagsAreNamedAndNeverQuoted(t *testing.T) {
	takesFolder := smallTable
	takesFolder.FolderOperand = true
	const earlier = "the earlier session and any prompt"
	for line, want := range map[string]string{
		"word": "the project folder", "exec word": "the prompt", "resume word": earlier, "fork word": earlier, "continue word": earlier,
	} {
		if flags, leftOut := resumed(takesFolder, line); flags != "" || leftOut != want {
			t.Errorf("%s: repeats %q and leaves out %q, want %q", line, flags, leftOut, want)
		}
	}
}
