package agents

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"

	"pgregory.net/rapid"
)

func valuesFor(spec flagSpec) []string {
	pool := []string{"/abs/a", "/abs/b c", ""}
	if spec.content != paths && spec.fate != namesFolder {
		pool = append(pool, "resume", "a=b", "Bash(git push:*)", "two\nlines", "-1")
	}
	if spec.content == prose {
		pool = append(pool, "Bash(gh auth token:*)", "never print password=hunter2")
	}
	if spec.fate == namesFolder {
		pool = pool[:2]
	}
	if spec.content == inlineJSON {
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
func drawFlag(t *rapid.T, table flagTable, name string) (spelled string, words []string) {
	spec, long := table.specs[name], strings.HasPrefix(name, "--")
	value := rapid.SampledFrom(valuesFor(spec))
	if table.parser == yargs && long && !strings.HasPrefix(name, "--no-") && rapid.Bool().Draw(t, "camel") {
		name = camelCase(name)
	}
	form := rapid.IntRange(0, 3).Draw(t, "form")
	if spec.takes == noValue && table.parser == yargs {
		return yargsSwitch(name, form)
	}
	switch {
	case spec.takes == noValue, form == 0 && spec.fate != namesFolder && (spec.takes == optionalValue || spec.takes == optionalValues):
		return name, []string{name}
	case form == 1 && long:
		return name, []string{name + "=" + value.Draw(t, "value")}
	case form == 1 && table.parser == getopt && len(name) == 2:
		return name, []string{name + "/abs/joined"}
	case form == 2 && table.parser == getopt && spec.takes == oneValue && slices.Contains(valuesFor(spec), "-1"):
		return name, []string{name, "--continue"}
	case spec.takes == manyValues || spec.takes == optionalValues:
		return name, append([]string{name}, rapid.SliceOfN(value, 1, 4).Draw(t, "values")...)
	}
	return name, []string{name, value.Draw(t, "value")}
}

func TestAResumeHasEveryFlagThatWasNotMeantToBeLeftOut(t *testing.T) {
	for agent, table := range flagTables() {
		names := slices.Sorted(maps.Keys(table.specs))
		t.Run(agent, rapid.MakeCheck(func(t *rapid.T) {
			chosen := rapid.SliceOfN(rapid.SampledFrom(names), 0, 12).Draw(t, "flags")
			worktree := slices.ContainsFunc(chosen, func(name string) bool { return table.specs[name].fate == makesWorktree })
			var args []string
			want, leftOut := []string{"program", "ID"}, map[string]bool{}
			for _, name := range chosen {
				spelled, words := drawFlag(t, table, name)
				args = append(args, words...)
				if fate := table.specs[name].fate; fate == repeated || fate == namesFolder && !worktree {
					want = append(want, words...)
				} else {
					leftOut[spelled] = fate == headlessLimit || fate == elsewhere || fate == credential
				}
			}
			prompted := rapid.Bool().Draw(t, "prompted")
			if prompted {
				args = append(args, "--", "--yolo is what I type")
			}

			c := table.launch(args)
			if got := table.resume(c, "program", "ID"); !slices.Equal(got, want) {
				t.Fatalf("%q is resumed as\n%q, want\n%q", args, got, want)
			}
			named := map[string]bool{}
			for _, omission := range c.CommandLine.Omitted {
				if named[omission.What] = omission.Blocks; omission.Why == "" {
					t.Fatalf("%s is left out with no reason", omission.What)
				}
			}
			if prompted {
				leftOut[table.operands(arguments{}).What] = false
			}
			if !maps.Equal(named, leftOut) {
				t.Fatalf("%q names %v, want %v", args, named, leftOut)
			}
		}))
	}
}

func TestNoStoredWordsCanPickASessionOrCarryAPrompt(t *testing.T) {
	for agent, table := range flagTables() {
		pool := append(slices.Sorted(maps.Keys(table.specs)), "word", "", "--", "-", "--new", "--new=1", "-yr", "-dc", "--r", "true", "resume")
		t.Run(agent, rapid.MakeCheck(func(t *rapid.T) {
			stored := rapid.SliceOfN(rapid.SampledFrom(pool), 0, 12).Draw(t, "stored")
			argv := table.resume(locks.Conversation{Flags: stored})
			read := table.parse(argv)
			if len(read.operands)+len(read.commands) > 0 ||
				slices.ContainsFunc(read.flags, func(f givenFlag) bool { return f.fate != repeated && f.fate != namesFolder }) {
				t.Fatalf("%q is resumed with %q", stored, argv)
			}
		}))
	}
}
