package ui

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

// titles are the words of the line of column titles.
func (d *driver) titles() string {
	for line := range strings.Lines(d.screen()) {
		if strings.HasPrefix(line, "   SESSION") {
			return strings.TrimRight(line, "0123456789/ \n")
		}
	}
	d.t.Fatalf("there are no titles on:\n%s", d.screen())
	return ""
}

func inProject(row model.Session, root string) model.Session {
	row.ProjectRoot = root
	return row
}

func TestTheWidthAloneDecidesTheColumns(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		var before []string
		for cells := 40; cells <= 240; cells++ {
			d.resize(cells, 24)
			d.publish(busyWall())
			busy := d.titles()
			d.publish(snapshotOf(session("a", 4001, model.Stale, model.Down)))
			if bare := d.titles(); bare != busy {
				d.t.Errorf("at %d cells the rows moved the columns:\n%s\n%s", cells, busy, bare)
			}
			now := strings.Fields(busy)
			if slices.ContainsFunc(before, func(title string) bool { return !slices.Contains(now, title) }) {
				d.t.Errorf("at %d cells there are %v, but a narrower screen had %v", cells, now, before)
			}
			before = now
		}
		for cells, want := range map[int]string{
			50:  "SESSION STATE FOR",
			80:  "SESSION PROJECT AGENT OWNER STATE FOR NOW",
			240: "SESSION PROJECT AGENT OWNER STATE FOR COST BRANCH CTX MEM PORTS PANE MODEL CPU NOW",
		} {
			d.resize(cells, 24)
			if got := strings.Join(strings.Fields(d.titles()), " "); got != want {
				d.t.Errorf("at %d cells the columns are %s, want %s", cells, got, want)
			}
		}
	})
}

func TestNowSaysWhatEachAgentIsAbout(t *testing.T) {
	thinking, finished := session("ant", 4001, model.Live, model.Working), idle("bee", 4002)
	thinking.LastPrompt = "fix the login"
	finished.Flags, finished.LastReply = []model.Flag{model.Finished}, "All 14 updates pass."
	dead := busyWall().Sessions[0]
	dead.Processes = slices.Repeat(dead.Processes, 3)
	drive(t, snapshotOf(thinking, finished, idle("cat", 4003), dead), func(d *driver) {
		d.sees("thinking: fix the log")
		d.sees(`"All 14 updates pass."`)
		d.sees("ready for a prompt")
		d.sees("3 processes left :300")
		d.resize(220, 24)
		d.sees("3 processes left running, :3001")
	})
}

func TestRowsOfOneNameAreToldApart(t *testing.T) {
	first, second, other := idle("7be1c2d4", 4001), idle("90aa51f0", 4002), idle("c3d2e1f0", 4003)
	first.Name, second.Name, other.Name = "api", "api", "api"
	rows := snapshotOf(inProject(first, "/work/api"), inProject(second, "/work/api"), inProject(other, "/play/api"))
	drive(t, rows, func(d *driver) {
		d.resize(120, 24)
		for _, text := range []string{"api #7be1", "api #90aa", "work/api", "play/api"} {
			d.sees(text)
		}
		d.misses("#c3d2")
	})
}

func TestAProjectsWorktreesAreOneGroup(t *testing.T) {
	ant, cat := inProject(idle("ant", 4001), "/src/billing"), inProject(idle("cat", 4003), "/src/billing")
	ant.Checkout, cat.Checkout = "/src/billing", "/trees/retry"
	drive(t, snapshotOf(ant, inProject(idle("bee", 4002), "/src/web"), cat), func(d *driver) {
		d.keys("b")
		d.lists("ant", "cat", "bee")
		d.sees("─ billing  2 sessions")
	})
}

func TestTheFilterFindsPortsProjectsAndFlags(t *testing.T) {
	ant, bee, cat := inProject(idle("ant", 4001), "/src/billing"), idle("bee", 4002), idle("cat", 4003)
	ant.Ports, bee.Ports = []int{3000}, []int{13000, 8080}
	bee.Flags, bee.Cwd, bee.ProjectRoot = []model.Flag{model.Pinned}, "/home/dev/Downloads/web", "/src/web"
	cat.ID, cat.Agent, cat.LastReply = "codex:cat", "codex", "The migration is ready."
	for words, want := range map[string][]string{
		"3000": {"ant", "bee"}, ":3000": {"ant"}, ":80": {"bee"}, "BILLING": {"ant"}, "pinned": {"bee"}, "pin": {"bee"},
		"claude": {"ant", "bee"}, "claude 8080": {"bee"}, "migration": {"cat"}, "down": nil,
	} {
		t.Run(words, func(t *testing.T) {
			drive(t, snapshotOf(ant, bee, cat), func(d *driver) {
				d.keys("/")
				d.send(tea.PasteMsg{Content: words})
				d.lists(want...)
			})
		})
	}
}

func TestTheHelpExplainsEveryColumnStateAndFlag(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		d.resize(240, 200)
		words := strings.Fields(d.titles())
		for _, state := range model.States {
			words = append(words, string(state))
		}
		for _, flag := range append([]model.Flag{
			model.Duplicate, model.Orphan, model.Leftovers, model.Expired, model.Pinned, model.Unreachable,
		}, model.Troubles...) {
			words = append(words, string(flag))
		}
		d.keys("?")
		for _, word := range words {
			d.sees(" " + word + "  ")
		}
	})
}
