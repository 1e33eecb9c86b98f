package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/exp/golden"

	"agentwall/model"
)

var scenes = []struct {
	name          string
	snapshot      func() model.Snapshot
	width, height int
	keys          string
	refusal       *model.Refusal
}{
	{"50x15", busyWall, 50, 15, "", nil},
	{"80x24", busyWall, 80, 24, "", nil},
	{"160x45", busyWall, 160, 45, "j j", nil},
	{"details", busyWall, 80, 24, "space", nil},
	{"changes", busyWall, 80, 24, "f", nil},
	{"postmortem", busyWall, 80, 24, "enter", nil},
	{"dialog", busyWall, 80, 24, "x", nil},
	{"chooser", busyWall, 80, 24, "j j x", nil},
	{"refusal", busyWall, 80, 24, "j x", &model.Refusal{Reason: "search-index has a reused PID: pid 4012 is now cc1", Hint: "reap removes the file"}},
	{"filter", busyWall, 80, 24, "/ d o w n", nil},
	{"help", busyWall, 80, 24, "?", nil},
	{"events", busyWall, 80, 24, "e", nil},
	{"wall", busyWall, 80, 24, "w l", nil},
	{"wall-160x45", busyWall, 160, 45, "w G", nil},
	{"wall-dialog", busyWall, 80, 24, "w x", nil},
	{"hosts", hosts, 100, 24, "G", nil},
	{"hosts-grouped", hosts, 100, 24, "b b b esc", nil},
	{"hosts-projects", hosts, 80, 24, "b", nil},
	{"hosts-wall", hosts, 80, 24, "w", nil},
	{"hosts-events", hosts, 80, 24, "e", nil},
	{"composer", func() model.Snapshot { return snapshotOf(idle("api", 4001), idle("web", 4002)) }, 80, 24, "t g o space o n", nil},
	{"cost", spendingWall, 120, 24, "", nil},
	{"cost-80x24", spendingWall, 80, 24, "", nil},
	{"cost-50x15", spendingWall, 50, 15, "", nil},
	{"spending", spendingWall, 80, 24, "$", nil},
	{"empty", func() model.Snapshot { return snapshotOf() }, 80, 24, "", nil},
	{"folded", func() model.Snapshot { return snapshotOf(lastWeek()) }, 80, 24, "", nil},
}

// `go test ./ui -update` rewrites the screens in testdata.
func TestScreens(t *testing.T) {
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			drive(t, scene.snapshot(), func(d *driver) {
				d.fake.refusal = scene.refusal
				d.resize(scene.width, scene.height)
				d.keys(scene.keys)
				golden.RequireEqual(d.t, d.screen())
			})
		})
	}
}

func TestEveryScreenFitsEverySize(t *testing.T) {
	for _, scene := range scenes {
		drive(t, scene.snapshot(), func(d *driver) {
			d.fake.refusal = scene.refusal
			d.keys(scene.keys)
			for _, cells := range []int{1, 2, 3, 5, 7, 20, 33, 59, 60, 76, 100, 131} {
				for _, height := range []int{1, 2, 3, 4, 5, 9, 40} {
					d.resize(cells, height)
					lines := strings.Split(d.View().Content, "\n")
					if len(lines) != height {
						d.t.Errorf("%s at %dx%d has %d lines", scene.name, cells, height, len(lines))
					}
					for _, line := range lines {
						if width(line) > cells {
							d.t.Errorf("%s at %dx%d: %q is too wide", scene.name, cells, height, line)
						}
					}
				}
			}
		})
	}
}

func TestTwentySessionsFit(t *testing.T) {
	snapshot := busyWall()
	drive(t, snapshot, func(d *driver) {
		for _, row := range snapshot.Sessions {
			d.sees(clip(row.Name, nameColumn.least))
		}
		// With nothing to say under the header, that line goes to the folded rows.
		snapshot.Headline, snapshot.Sessions = nil, append(snapshot.Sessions, lastWeek())
		d.publish(snapshot)
		d.sees("1 old or dismissed")
	})
}

func TestCursorStaysInView(t *testing.T) {
	snapshot := busyWall()
	snapshot.Sessions = append(snapshot.Sessions, lastWeek())
	for _, height := range []int{5, 6, 15} {
		drive(t, snapshot, func(d *driver) {
			d.resize(50, height)
			walk := strings.Repeat("j ", 21) + strings.Repeat("k ", 21) + "G g J K "
			for key := range strings.FieldsSeq(walk + "b " + walk) {
				d.keys(key)
				d.sees("\n>")
			}
		})
	}
}
