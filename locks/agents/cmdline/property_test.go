package cmdline

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"

	"pgregory.net/rapid"
)

func valuesFor(spec Spec) []string {
	pool := []string{"/abs/a", "/abs/b c", ""}
	if spec.content != Paths && spec.fate != NamesFolder {
		pool = append(pool, "resume", "a=b", "Bash(git push:*)", "two\nlines", "-1")
	}
	if spec.content == Prose {
		pool = append(pool, "Bash(gh auth token:*)", "never print password=hunter2")
	}
	if spec.fate == NamesFolder {
		pool = pool[:2]
	}
	if spec.content == InlineJSON {
		pool = []string{`{"reviewer":{"prompt":"Never print a token: it is secret."}}`}
	}
	return pool
}

func camelCase(name string) string {
	parts := strings.Split(name[2:], "-")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.ToUpper(parts[i][:1]) + parts[i][1:]
	}
	return "--" + strings.Join(parts, "")
}

func yargsSwitch(name string, form int) (spelled string, words []string) {
	switch {
	case form == 0 && !strings.HasPrefix(name, "--no-"):
		return name, []string{name, "false"}
	case form == 1 && strings.HasPrefix(name, "--"):
		name = "--no-" + name[2:]
	}
	return name, []string{name}
}

// drawFlag writes a flag in one of the forms that its parser accepts, and returns the name as it was spelled.
func drawFlag(t *rapid.T, table Table, name string) (spelled string, words []string) {
	spec, long := table.specs[name], strings.HasPrefix(name, "--")
	value := rapid.SampledFrom(valuesFor(spec))
	if table.Parser == Yargs && long && !strings.HasPrefix(name, "--no-") && rapid.Bool().Draw(t, "camel") {
		name = camelCase(name)
	}
	form := rapid.IntRange(0, 3).Draw(t, "form")
	if spec.takes == noValue && table.Parser == Yargs {
		return yargsSwitch(name, form)
	}
	switch {
	case spec.takes == noValue, form == 0 && spec.fate != NamesFolder && (spec.takes == optionalValue || spec.takes == optionalValues):
		return name, []string{name}
	case form == 1 && long:
		return name, []string{name + "=" + value.Draw(t, "value")}
	case form == 1 && table.Parser == Getopt && len(name) == 2:
		return name, []string{name + "/abs/joined"}
	case form == 2 && table.Parser == Getopt && spec.takes == oneValue && slices.Contains(valuesFor(spec), "-1"):
		return name, []string{name, "--continue"}
	case spec.takes == manyValues || spec.takes == optionalValues:
		return name, append([]string{name}, rapid.SliceOfN(value, 1, 4).Draw(t, "values")...)
	}
	return name, []string{name, value.Draw(t, "value")}
}

// CheckResumeKeepsFlags checks that a resume has every flag that was not meant to be left out.
func CheckResumeKeepsFlags(t *testing.T, tables map[string]Table) {
	for agent, table := range tables {
		names := slices.Sorted(maps.Keys(table.specs))
		t.Run(agent, rapid.MakeCheck(func(t *rapid.T) {
			chosen := rapid.SliceOfN(rapid.SampledFrom(names), 0, 12).Draw(t, "flags")
			worktree := slices.ContainsFunc(chosen, func(name string) bool { return table.specs[name].fate == MakesWorktree })
			var args []string
			want, leftOut := []string{"program", "ID"}, map[string]bool{}
			for _, name := range chosen {
				spelled, words := drawFlag(t, table, name)
				args = append(args, words...)
				if fate := table.specs[name].fate; fate == Repeated || fate == NamesFolder && !worktree {
					want = append(want, words...)
				} else {
					leftOut[spelled] = fate == HeadlessLimit || fate == Elsewhere || fate == Credential
				}
			}
			prompted := rapid.Bool().Draw(t, "prompted")
			if prompted {
				args = append(args, "--", "--yolo is what I type")
			}

			c := table.Launch(args)
			if got := table.Resume(c, "program", "ID"); !slices.Equal(got, want) {
				t.Fatalf("%q is resumed as\n%q, want\n%q", args, got, want)
			}
			named := map[string]bool{}
			for _, omission := range c.CommandLine.Omitted {
				named[omission.What] = omission.Blocks
				if omission.Why == "" {
					t.Fatalf("%s is left out with no reason", omission.What)
				}
			}
			if prompted {
				leftOut[table.operands(Arguments{}).What] = false
			}
			if !maps.Equal(named, leftOut) {
				t.Fatalf("%q names %v, want %v", args, named, leftOut)
			}
		}))
	}
}

// CheckStoredWordsAreHarmless checks that no stored words can pick a session or carry a prompt.
func CheckStoredWordsAreHarmless(t *testing.T, tables map[string]Table) {
	for agent, table := range tables {
		pool := append(slices.Sorted(maps.Keys(table.specs)), "word", "", "--", "-", "--new", "--new=1", "-yr", "-dc", "--r", "true", "resume")
		t.Run(agent, rapid.MakeCheck(func(t *rapid.T) {
			stored := rapid.SliceOfN(rapid.SampledFrom(pool), 0, 12).Draw(t, "stored")
			argv := table.Resume(locks.Conversation{Flags: stored})
			read := table.Parse(argv)
			if len(read.operands)+len(read.Commands) > 0 ||
				slices.ContainsFunc(read.Flags, func(f Flag) bool { return f.fate != Repeated && f.fate != NamesFolder }) {
				t.Fatalf("%q is resumed with %q", stored, argv)
			}
		}))
	}
}

// CheckLaunchIsRepeatedFaithfully checks any command line. What a resume repeats of it can neither pick a session nor carry
// a prompt, and is stored in a form that a second resume repeats unchanged.
func CheckLaunchIsRepeatedFaithfully(t *testing.T, agent string, table Table, args []string) {
	launch := table.Launch(args)
	argv := table.Resume(launch)
	read := table.Parse(argv)
	if len(read.operands)+len(read.Commands) > 0 ||
		slices.ContainsFunc(read.Flags, func(f Flag) bool { return f.fate != Repeated && f.fate != NamesFolder }) {
		t.Errorf("%s %q is resumed with %q", agent, args, argv)
	}
	if !slices.Equal(argv, launch.Flags) {
		t.Errorf("%s %q is stored as %q, but resumed with %q", agent, args, launch.Flags, argv)
	}
}
