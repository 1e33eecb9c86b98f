package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentwall/model"
)

func three() model.Snapshot {
	return snapshotOf(idle("ant", 4002), idle("bee", 4003), idle("cat", 4001))
}

// reordered is three after cat has begun to wait, which puts ant where bee was.
func reordered() model.Snapshot {
	snapshot := three()
	snapshot.Sessions[2].State = model.Waiting
	return snapshot
}

func TestTheNamedSessionIsStoppedWhenTheListReorders(t *testing.T) {
	for _, keys := range [][2]string{{"j", "x y"}, {"j x", "y"}, {"j v", "x y"}} {
		drive(t, three(), func(d *driver) {
			d.keys(keys[0])
			d.publish(reordered())
			d.keys(keys[1])
			d.lists("cat", "ant", "bee")
			d.did("stop claude:bee")
		})
	}
}

func TestADialogKeepsItsTargetWhenTheRowGoes(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.keys("j x")
		d.publish(snapshotOf(idle("ant", 4002), idle("cat", 4001)))
		d.keys("y")
		d.did("stop claude:bee")
	})
}

func TestOrderHoldsStillUnderADialog(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.keys("x")
		next := reordered()
		next.Sessions = append(next.Sessions, session("new", 4004, model.Stale, model.Down))
		d.publish(next)
		d.lists("ant", "bee", "cat", "new")
		d.keys("esc")
		d.lists("new", "cat", "ant", "bee")
	})
}

func TestAGuessedSessionIsResumedOnlyOnceItIsChosen(t *testing.T) {
	row := session("hello", 4001, model.Stale, model.Down)
	row.ID, row.Agent, row.SessionID, row.LikelySessionID = "gemini:pid-4001", "gemini", "", "d8035407"
	drive(t, snapshotOf(row), func(d *driver) {
		d.sees("R resume")
		d.fake.refusal = &model.Refusal{Reason: "nothing says which conversation hello had"}
		d.keys("R y R")
		d.did()
		d.sees("R see the plan for that session")
		d.fake.refusal = nil
		d.keys("R")
		d.did()
		d.keys("y")
		d.did("resume gemini:d8035407")
	})
}

func TestTheEmptyWallKeepsItsPathsWhole(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	snapshot := snapshotOf()
	snapshot.Looked = []string{"/home/dev/.claude", "/home/developer/.codex", "/home/dev/.local/share/opencode/opencode.db"}
	drive(t, snapshot, func(d *driver) {
		d.sees("~/.claude, /home/developer/.codex,\n")
		d.sees(" ~/.local/share/opencode/opencode.db\n")
	})
}

func TestOnlyYConfirms(t *testing.T) {
	drive(t, three(), func(d *driver) {
		for key := range strings.FieldsSeq("enter space Y x n q 1 j down esc") {
			d.keys("x")
			d.sees("y confirm")
			d.keys(key + " y")
			d.did()
		}
		d.keys("x y y")
		d.did("stop claude:ant")
		d.sees("✓ all done")
	})
}

func TestKeysTypedBeforeTheDialogDoNotCount(t *testing.T) {
	drive(t, three(), func(d *driver) {
		start, planning := time.Now(), d.send(keyPress("x"))
		d.finish(d.send(keyPress("y")))
		d.finish(planning)
		if waited := time.Since(start); waited < 100*time.Millisecond {
			d.t.Errorf("the dialog came after %v, sooner than a key typed with the x", waited)
		}
		// This one comes before the dialog can have been drawn.
		d.finish(d.send(keyPress("y")))
		d.did()
		time.Sleep(time.Second)
		d.keys("y")
		d.did("stop claude:ant")
	})
}

func TestALatePlanDoesNotFillAnotherDialog(t *testing.T) {
	drive(t, three(), func(d *driver) {
		late := d.send(keyPress("x"))
		d.keys("esc j x")
		d.finish(late)
		time.Sleep(time.Second)
		d.keys("y")
		d.did("stop claude:bee")
	})
}

func TestAPlanThatCannotBeSeenCannotBeConfirmed(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.resize(80, 4)
		d.keys("x")
		d.sees("too small")
		d.keys("y")
		d.did()
		d.keys("x")
		d.resize(80, 24)
		d.sees("y confirm")
		d.keys("y")
		d.did("stop claude:ant")
	})
}

func TestARefusalCannotBeConfirmed(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.fake.refusal = &model.Refusal{Reason: "not yours"}
		for _, key := range []string{"x", "p"} {
			d.keys(key)
			d.sees("not yours")
			d.keys("y")
		}
		d.did()
	})
}

func TestAFailureStaysUntilItIsRead(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.fake.result = model.Result{Outcome: model.Failed, Summary: "one survived", Hint: "look at its disk"}
		d.keys("x y")
		time.Sleep(time.Hour)
		d.sees("one survived")
		d.sees("hint: look at its disk")
		d.keys("y")
		d.did("stop claude:ant")
	})
}

func TestWhatKeysApply(t *testing.T) {
	for keys, want := range map[string][]string{
		"R y c y C y u y":         {"resume claude:ant", "reap claude:ant", "reap", "undo"},
		"p d":                     {"pin claude:ant", "dismiss claude:ant"},
		"v j v g x y j x y":       {"stop claude:ant claude:cat", "stop claude:bee"},
		"V x y":                   {"stop claude:ant claude:bee claude:cat"},
		"V V x y":                 {"stop claude:ant"},
		"v k v x y":               {"stop claude:bee"},
		"v esc x y":               {"stop claude:bee"},
		"V / b e e enter x y":     {"stop claude:bee"},
		"/ x y q enter x y":       nil,
		"? x y e x y":             nil,
		"G x y":                   {"stop claude:cat"},
		"/ C A T enter esc k x y": {"stop claude:bee"},
	} {
		t.Run(keys, func(t *testing.T) {
			drive(t, three(), func(d *driver) {
				d.keys(keys)
				d.did(want...)
			})
		})
	}
}

func TestFilterSortAndFold(t *testing.T) {
	snapshot := reordered()
	snapshot.Sessions = append(snapshot.Sessions, lastWeek())
	drive(t, snapshot, func(d *driver) {
		d.keys("z")
		d.lists("cat", "ant", "bee", "last-week")
		d.keys("z / s t a l e")
		d.lists("last-week")
		d.keys("x")
		d.sees("Nothing matches")
		d.keys("esc")
		for _, want := range []string{"ant bee cat", "bee ant cat", "bee ant cat", "cat ant bee", "cat ant bee"} {
			d.keys("s")
			d.lists(strings.Fields(want)...)
		}
		d.keys("G n x y")
		d.did("stop claude:cat")
	})
}

func TestReadOnlyPlansNothing(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		d.options.ReadOnly = true
		d.keys("x y R y c y C y u y p d")
		d.sees("this dashboard is read-only")
		if len(d.fake.planned) > 0 || strings.Contains(d.screen(), "R resume") {
			d.t.Errorf("planned %v on\n%s", d.fake.planned, d.screen())
		}
	})
}

func TestADuplicateAsksWhichOwnerGoes(t *testing.T) {
	for key, pid := range map[string]string{"1": "4010", "2": "4710"} {
		drive(t, busyWall(), func(d *driver) {
			d.keys("j j x y x 3 y x " + key)
			d.did()
			d.keys("y")
			if d.did("stop claude:auth-refactor"); !d.t.Failed() && *d.fake.applied[0].PID != pid {
				d.t.Errorf("%s chose pid %s, want %s", key, *d.fake.applied[0].PID, pid)
			}
		})
	}
}

func TestACancelledDialogSaysSo(t *testing.T) {
	drive(t, three(), func(d *driver) {
		d.keys("x n")
		d.sees("cancelled, and nothing was touched")
		d.did()
	})
}

func TestOneKeyResumesAllThatAreDownInWindows(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		d.options.Detach = false
		d.keys("A y")
		if asked := d.fake.applied; len(asked) != 1 || asked[0].Action != model.Resume || !asked[0].All || !asked[0].Detach {
			t.Errorf("%+v", asked)
		}
	})
}

func TestTheCursorGoesToAGuessedSessionOnceItIsBack(t *testing.T) {
	gone, back := session("hello", 4001, model.Stale, model.Down), idle("hello", 4009)
	gone.ID, gone.Agent, gone.SessionID, gone.LikelySessionID, back.ID = "gemini:pid-4001", "gemini", "", "d8035407", "gemini:d8035407"
	drive(t, snapshotOf(gone, idle("ant", 4002)), func(d *driver) {
		d.fake.refusal = &model.Refusal{Reason: "nothing says which conversation hello had"}
		d.keys("R")
		d.fake.refusal = nil
		d.keys("R y")
		d.publish(snapshotOf(idle("ant", 4002), back))
		d.sees(">○ hello")
	})
}

func TestWrappingCutsNoFlagOrPath(t *testing.T) {
	for cells := 24; cells < 60; cells++ {
		if text := strings.Join(hang("", "if so: `agentwall reap --force ~/.config/agent-code`", cells), "\n"); !strings.Contains(text, "--force") || !strings.Contains(text, "~/.config/agent-code") {
			t.Errorf("at %d:\n%s", cells, text)
		}
	}
}

func TestEverySignHasAnASCIIStandIn(t *testing.T) {
	pages, _ := filepath.Glob("testdata/TestScreens/*.golden")
	for _, page := range pages {
		text, _ := os.ReadFile(page)
		for _, r := range string(text) {
			// The wide ones are in the fixtures' names.
			if r > '~' && width(string(r)) == 1 && toASCII(string(r)) == "?" {
				t.Errorf("%s has %c", page, r)
			}
		}
	}
	if len(pages) == 0 || len([]rune(signs)) != len(replacements) {
		t.Errorf("%d screens, %d signs and %d stand-ins", len(pages), len([]rune(signs)), len(replacements))
	}
}

func TestARefusedResumeOfSeveralOffersThoseThatCanBe(t *testing.T) {
	drive(t, snapshotOf(session("ant", 4001, model.Stale, model.Down), session("bee", 4002, model.Stale, model.Down)), func(d *driver) {
		d.fake.refusal = &model.Refusal{Reason: "nothing says which conversation bee had"}
		d.keys("V R")
		d.sees("A see the plan for all")
		d.fake.refusal, d.fake.result.Next = nil, strings.Repeat("a long way ", 9)+"back"
		d.keys("A y")
		d.did("resume")
		d.sees("back")
	})
}
