package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"agentwall/model"
)

func TestTheFooterOffersOnlyWhatTheCoreAllows(t *testing.T) {
	dead := session("job", 4001, model.Stale, model.Down)
	run := dead
	run.ID, run.Agent, run.NoResume = "run:job", "run", true
	lock := session("worker.pid", 4002, model.Stale, model.Ended)
	lock.Lock, lock.SessionID = true, ""
	postgres := lock
	postgres.Claims = []model.Claim{{Path: "/srv/pg/postmaster.pid", Status: model.Stale, NeverRemoved: "PostgreSQL checks it itself"}}
	untrusted := idle("ant", 4003)
	untrusted.Claims[0].NoSignal = "anyone can write the file"
	for name, c := range map[string]struct {
		row  model.Session
		want string
	}{
		"a dead session":    {dead, "R resume  c reap  d dismiss"},
		"a dead run":        {run, "c reap  d dismiss"},
		"a stale lock":      {lock, "c reap  d dismiss"},
		"postmaster.pid":    {postgres, "d dismiss"},
		"a live session":    {idle("ant", 4003), "x stop"},
		"an untrusted file": {untrusted, ""},
	} {
		drive(t, snapshotOf(c.row), func(d *driver) {
			d.resize(160, 24)
			var offered []string
			for _, offer := range []string{"R resume", "x stop", "c reap", "d dismiss"} {
				if strings.Contains(d.screen(), offer) {
					offered = append(offered, offer)
				}
			}
			if got := strings.Join(offered, "  "); got != c.want {
				d.t.Errorf("%s is offered %q, want %q", name, got, c.want)
			}
		})
	}
}

func TestANarrowFooterKeepsTheMostUsefulKeys(t *testing.T) {
	drive(t, busyWall(), func(d *driver) {
		for cells := 20; cells <= 160; cells++ {
			footer := ansi.Strip(listFooter(d.situation(), cells))
			for offer, from := range map[string]int{"? help": 0, "R resume": 0, "space ": 32, "x stop leftovers": 67} {
				if cells >= from && !strings.Contains(footer, offer) || width(footer) > cells {
					d.t.Errorf("at %d cells a down row's footer is %q, want %q in it", cells, footer, offer)
				}
			}
		}
	})
}
