package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/model"
)

// fakeReports is the part of the fake backend that answers for changes and postmortems.
type fakeReports struct {
	reportErr error
	changesOf []string
	deaths    []model.Death
}

func (b *fakeReports) Changes(row model.Session) (model.Changes, error) {
	b.changesOf = append(b.changesOf, row.Name)
	diff := []string{
		"diff --git a/retry.go b/retry.go", "index 1..2 100644", "--- a/retry.go", "+++ b/retry.go", "@@ -1,2 +1,2 @@",
		" package retry", "--- a comment in SQL", "+const tries = 5", "diff of untracked notes.md",
	}
	for i := range 40 {
		diff = append(diff, fmt.Sprint("+note ", i))
	}
	files := []string{" M retry.go", "?? notes.md"}
	return model.Changes{Checkout: row.Cwd, Commit: "1a2b3c4 (2 hours ago) Retry", Files: files, Diff: diff}, b.reportErr
}

func (b *fakeReports) Postmortem(death model.Death) (model.Postmortem, error) {
	b.deaths = append(b.deaths, death)
	at := ago(12 * time.Minute)
	died := model.EventSession{
		ID: death.ID, Name: "billing-retry", PIDs: []int{4011}, Time: at, Cause: "killed by SIGKILL", State: model.Working,
		Doing: "npm run dev", Survivors: []model.Member{member(4500, 1, "node", false)},
	}
	call := model.Call{Agent: "claude", SessionID: "7be1c2d4-0000", Name: "task-03", Text: "pkill -9 -f claude", Open: true}
	call.Start = model.At(at.Add(-time.Second))
	return model.Postmortem{
		Time: at, Died: []model.EventSession{died}, Survived: []model.EventSession{{ID: "claude:task-03", Name: "task-03"}},
		StillRunning: []int{4500}, Calls: []model.Call{call}, Journal: "journalctl --since '2026-03-14 11:47:59 UTC'",
	}, b.reportErr
}

func TestChangesAreReadOnlyOnRequestAndScroll(t *testing.T) {
	drive(t, snapshotOf(idle("api", 4001)), func(d *driver) {
		d.keys("space space w w")
		d.keys("f")
		d.sees("─ retry.go ─")
		d.sees("\n--- a comment in SQL\n+const tries = 5\n")
		d.publish(snapshotOf(idle("api", 4001)))
		d.keys("G")
		d.sees("+note 39")
		if !slices.Equal(d.fake.changesOf, []string{"api"}) {
			d.t.Errorf("git ran for %q", d.fake.changesOf)
		}
		d.fake.reportErr = &model.Refusal{Reason: "its agentwall is too old for this", Hint: "upgrade agentwall there"}
		d.keys("r")
		d.sees("too old for this\n hint: upgrade agentwall there")
		d.keys("f")
		d.sees("SESSION")
	})
}

func TestALateReportDoesNotLandOnAnotherRowsPage(t *testing.T) {
	drive(t, snapshotOf(idle("api", 4001), idle("web", 4002)), func(d *driver) {
		slow := d.send(keyPress("f"))
		d.sees("reading…")
		d.keys("esc j f")
		before := d.screen()
		if d.finish(slow); d.screen() != before {
			d.t.Errorf("the page became:\n%s", d.screen())
		}
	})
}

func TestResumeIsOneKeyFromAPostmortem(t *testing.T) {
	for keys, want := range map[string]struct {
		death model.Death
		did   string
	}{
		"enter R y":         {model.Death{ID: "claude:billing-retry"}, "resume claude:billing-retry"},
		"G v g j enter R y": {model.Death{ID: "claude:search-index"}, "resume claude:search-index"},
		"G ! R y":           {model.Death{ID: "claude:billing-retry", Mass: true}, "resume claude:billing-retry"},
		"enter A y":         {model.Death{ID: "claude:billing-retry"}, "resume"},
	} {
		drive(t, busyWall(), func(d *driver) {
			d.keys(keys)
			d.did(want.did)
			if !slices.Equal(d.fake.deaths, []model.Death{want.death}) || d.fake.planned[0].All != (want.did == "resume") {
				d.t.Errorf("%s asked for %v, and planned %v", keys, d.fake.deaths, d.fake.planned)
			}
		})
	}
}

func TestTheBannerNamesTheKeyThatOpensItsPostmortem(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		d.options.ReadOnly = true
		d.sees("enter: what happened")
		d.keys("G")
		d.sees("!: what happened")
		d.keys("! R A y")
		d.sees("pkill -9 -f claude")
		if len(d.fake.planned) > 0 || strings.Contains(d.screen(), "resume") {
			d.t.Errorf("a read-only dashboard planned %v:\n%s", d.fake.planned, d.screen())
		}
	})
}
