package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/proc"
)

func on(host string, row model.Session) model.Session {
	row.Host, row.Via = host, host
	return row
}

// hosts has two rows in one checkout, a host that is heard, one that fell silent, and one that never answered.
func hosts() model.Snapshot {
	lost := on("gpu", session("train", 4004, model.Live, model.Waiting))
	lost.Flags = []model.Flag{model.Unreachable}
	rows := []model.Session{idle("ant", 4002), session("bee", 4003, model.Live, model.Working), on("ci", idle("ant", 4005)), lost}
	rows[2].User = "build"
	for i := range 3 {
		rows[i].Checkout = "/srv/shop"
	}
	model.MarkSharedCheckouts(rows)
	snapshot := snapshotOf(rows...)
	snapshot.Peers = []model.Peer{
		{Via: "ci", Reachable: true, Load: proc.Load{MemUsed: 2 << 30, MemTotal: 8 << 30, CPU: 75, Load1: 6}},
		{Via: "gpu", Reason: "no answer", Since: ago(3 * time.Minute)},
		{Via: "new", Reason: "agentwall is not installed there", Since: ago(time.Hour)},
	}
	snapshot.Problems = []model.Problem{{Message: "gpu is unreachable: no answer"}}
	return snapshot
}

func (d *driver) misses(text string) {
	d.t.Helper()
	if strings.Contains(d.screen(), text) {
		d.t.Errorf("%q is on the screen:\n%s", text, d.screen())
	}
}

func TestRowsOfOtherHosts(t *testing.T) {
	drive(t, hosts(), func(d *driver) {
		d.resize(120, 24)
		d.sees("3 sessions: 2 unreachable  1 working")
		d.keys("n")
		d.sees("nothing needs you")
		d.keys("j")
		d.sees("shares its checkout with bee (claude)")
		d.keys("j")
		d.misses("shares its checkout")
		d.keys("x y C y")
		if d.did("stop @ci claude:ant", "reap"); !d.t.Failed() && d.fake.applied[1].Via != "ci" {
			d.t.Errorf("C went to %q", d.fake.applied[1].Via)
		}
		if d.keys("G w"); slices.Contains(d.fake.captured, "train") {
			d.t.Error("a silent host was asked for a screen")
		}
	})
}

func TestEventsStayWithTheirHost(t *testing.T) {
	row := idle("billing-retry", 4001)
	drive(t, snapshotOf(row, on("ci", row)), func(d *driver) {
		d.sees(massDeath.Message)
		d.keys("j")
		d.misses(massDeath.Message)
	})
}

func TestTheWallHasTheSameKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"w l x y":         "stop claude:bee",
		"w j x y":         "stop claude:cat",
		"w j h k x y":     "stop claude:ant",
		"l x y":           "stop claude:ant",
		"w v v x y":       "stop claude:ant claude:bee",
		"w esc j x y":     "stop claude:bee",
		"w ? esc j x y":   "stop claude:cat",
		"w space j x y":   "stop claude:bee",
		"w / b e enter p": "pin claude:bee",
	} {
		t.Run(keys, func(t *testing.T) {
			drive(t, three(), func(d *driver) {
				d.keys(keys)
				d.did(want)
			})
		})
	}
}

func TestOnlyPanesInViewAreCaptured(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		for _, step := range []struct{ keys, want string }{
			{"r", ""},
			{"w", "auth-refactor db-migrate paused"},
			{"G", "task-08 task-09 task-10 task-11 請求書の再試行をもう一度やり直す 🚀 launch"},
			{"?", ""},
		} {
			time.Sleep(time.Second)
			d.fake.captured = nil
			d.keys(step.keys)
			d.publish(busyWall())
			if got := strings.Join(d.fake.captured, " "); got != step.want {
				d.t.Errorf("after %s it captured %q, want %q", step.keys, got, step.want)
			}
		}
	})
}

func TestASlowScreenHoldsUpNoOther(t *testing.T) {
	drive(t, three(), func(d *driver) {
		time.Sleep(time.Second)
		reads := d.send(keyPress("w"))().(tea.BatchMsg)
		// The read of ant does not come back.
		for _, read := range reads[1:] {
			d.finish(read)
		}
		time.Sleep(time.Minute)
		d.fake.captured = nil
		d.publish(three())
		if !slices.Equal(d.fake.captured, []string{"bee", "cat"}) {
			d.t.Errorf("it captured %v", d.fake.captured)
		}
	})
}

func TestATileKeepsTheWordsOfAWideScreen(t *testing.T) {
	screen := []string{"old", "╭──────────────────╮", "│ Allow it?        │", "", "│ 1. Yes      esc  │", "╰──────────────────╯"}
	if got, want := condense(screen, 14, 2), []string{" Allow it?", " 1. Yes  esc"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := condense(screen, 20, 6); !slices.Equal(got, screen) {
		t.Errorf("a screen that fits became %q", got)
	}
}

// BenchmarkKey times a key, up to the finished frame, among 50 hosts of 20 sessions.
func BenchmarkKey(b *testing.B) {
	snapshot := snapshotOf()
	for i := range 50 {
		host := fmt.Sprintf("box-%02d", i)
		snapshot.Peers = append(snapshot.Peers, model.Peer{Via: host, Reachable: true, Load: snapshot.Load})
		for _, row := range busyWall().Sessions {
			snapshot.Sessions = append(snapshot.Sessions, on(host, row))
		}
	}
	for _, view := range []struct{ name, setUp, keys string }{
		{"list", "", "j k"}, {"grouped", "b b b", "G g"}, {"wall", "w", "J K"}, {"sort", "", "s"}, {"filter", "/ t", "down"},
	} {
		for _, behind := range []bool{false, true} {
			b.Run(view.name+textIf(behind, "-behind-a-snapshot"), func(b *testing.B) {
				fake := &fakeBackend{}
				d := &driver{dashboard: newDashboard(b.Context(), fake, Options{}), fake: fake}
				d.resize(160, 45)
				d.publish(snapshot)
				for key := range strings.FieldsSeq(view.setUp) {
					d.finish(d.send(keyPress(key)))
				}
				keys, worst := strings.Fields(view.keys), time.Duration(0)
				for i := 0; b.Loop(); i++ {
					start := time.Now()
					if behind {
						snapshot.Time = model.At(snapshot.Time.Add(time.Second))
						d.feed.Put(snapshot)
						d.finish(d.send(snapshot))
						d.View()
					}
					d.finish(d.send(keyPress(keys[i%len(keys)])))
					d.View()
					worst = max(worst, time.Since(start))
				}
				b.ReportMetric(worst.Seconds()*1000, "worst-ms")
			})
		}
	}
}

func TestARemoteRowNamesItsHostEvenWhenItIsAlone(t *testing.T) {
	row := idle("ant", 4002)
	row.Host, row.Via = "far", "far"
	drive(t, snapshotOf(row), func(d *driver) { d.sees("ant           ant     far ") })
}
