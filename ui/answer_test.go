package ui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
)

func asking(name string, pid int, id, command string) model.Session {
	row := session(name, pid, model.Live, model.Waiting)
	row.Doing, row.Request = "allow "+command+"?", &model.OpenRequest{ID: id, Text: command}
	return row
}

func (d *driver) lastApplied() model.Request {
	d.t.Helper()
	if len(d.fake.applied) == 0 {
		d.t.Fatalf("nothing was applied:\n%s", d.screen())
	}
	return d.fake.applied[len(d.fake.applied)-1]
}

func TestAnAnswerIsBoundToTheRequestThatWasShown(t *testing.T) {
	for key, action := range map[string]model.Action{"a": model.Approve, "D": model.Deny} {
		drive(t, snapshotOf(asking("migrate", 4001, "first", "make migrate")), func(d *driver) {
			d.keys(key)
			d.publish(snapshotOf(asking("migrate", 4001, "second", "make clean")))
			d.did()
			d.keys("y")
			if got := d.lastApplied(); got.Action != action || got.RequestID != "first" {
				d.t.Errorf("%s applied %+v", key, got)
			}
		})
	}
}

func TestAnAnswerIsForTheSelectedRowWhateverIsMarked(t *testing.T) {
	drive(t, snapshotOf(asking("one", 4002, "1", "ls"), asking("two", 4001, "2", "pwd")), func(d *driver) {
		selected, _ := d.list.selected()
		d.keys("V a y")
		d.did("approve " + selected.ID)
		if len(d.list.marks) != 2 {
			d.t.Errorf("%d marks are left, want both", len(d.list.marks))
		}
	})
}

func TestARequestThatOverflowsIsApprovedOnlyOnceItsEndWasShown(t *testing.T) {
	drive(t, snapshotOf(asking("migrate", 4001, "1", "make migrate")), func(d *driver) {
		d.fake.steps = []model.Step{{Verb: model.Ask, What: "migrate", Text: strings.Repeat("echo harmless; ", 200) + "\nrm -r data"}}
		d.keys("a y")
		d.did()
		d.keys("J J J J")
		d.sees("data")
		d.keys("y")
		d.did("approve claude:migrate")
	})
}

func TestAPromptIsSentAsItWasWritten(t *testing.T) {
	drive(t, snapshotOf(idle("api", 4001)), func(d *driver) {
		// The letters are keys of the dashboard too.
		d.keys("t q x y")
		d.send(tea.KeyPressMsg{Code: 'j', Mod: tea.ModCtrl})
		d.send(tea.PasteMsg{Content: "\t\"$(id)\" #{pane_id}\r\nC-c;"})
		d.keys("enter")
		d.did()
		d.keys("y")
		if got, want := d.lastApplied().Text, "qxy\n\t\"$(id)\" #{pane_id}\nC-c;"; got != want {
			d.t.Errorf("sent %q, want %q", got, want)
		}
		d.keys("t")
		if !d.composer.isOpen() || !d.composer.isEmpty() {
			d.t.Errorf("a delivered prompt is still a draft:\n%s", d.screen())
		}
	})
}

func TestAPromptThatDidNotGoStaysADraftOfItsOwnSession(t *testing.T) {
	for name, leave := range map[string]func(*driver){
		"closed":    func(d *driver) { d.keys("esc") },
		"cancelled": func(d *driver) { d.keys("enter n") },
		"refused": func(d *driver) {
			d.fake.result = model.Result{Outcome: model.Refused, Summary: "there is a draft"}
			d.keys("enter y esc")
		},
	} {
		drive(t, snapshotOf(idle("api", 4001), idle("web", 4002)), func(d *driver) {
			d.keys("t h i")
			leave(d)
			d.keys("j t")
			if !d.composer.isEmpty() {
				d.t.Errorf("%s: another session got the draft", name)
			}
			d.keys("esc k t")
			if got := d.composer.request().Text; got != "hi" {
				d.t.Errorf("%s: the draft is %q", name, got)
			}
		})
	}
}

func TestAPromptGoesToItsSessionThoughTheListChanges(t *testing.T) {
	drive(t, snapshotOf(idle("api", 4001)), func(d *driver) {
		d.keys("t h i")
		d.publish(snapshotOf(idle("web", 4002)))
		d.keys("enter y")
		d.did("send claude:api")
	})
}

func TestARefusedAnswerOffersTheJump(t *testing.T) {
	drive(t, snapshotOf(asking("migrate", 4001, "1", "make migrate")), func(d *driver) {
		d.fake.refusal = &model.Refusal{Reason: "its pane is in copy mode"}
		d.keys("a y")
		d.did()
		d.keys("a enter")
		// The fake backend fails every jump, which shows that one was tried.
		d.sees("cannot jump to migrate")
	})
}

func TestAReadOnlyDashboardSpeaksToNoAgent(t *testing.T) {
	drive(t, snapshotOf(asking("migrate", 4001, "1", "make migrate"), idle("api", 4002)), func(d *driver) {
		d.options.ReadOnly = true
		d.keys("a y D y i y j t")
		if len(d.fake.planned) > 0 || d.composer.isOpen() {
			d.t.Errorf("planned %v:\n%s", d.fake.planned, d.screen())
		}
	})
}
