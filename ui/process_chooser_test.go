package ui

import (
	"fmt"
	"testing"

	"agentwall/model"
)

// listingBackend answers a request for the choices with thirty processes.
type listingBackend struct{ *fakeBackend }

func (b listingBackend) Plan(request model.Request) model.Plan {
	plan := b.fakeBackend.Plan(request)
	if request.Process != nil {
		plan.Steps[0].Cwd, plan.Steps[0].Ports = "/srv/shop", []int{3000}
		return plan
	}
	plan.Steps = nil
	for pid := 5001; pid <= 5030; pid++ {
		key := model.StepKey{Kind: model.ProcessKey, Subject: fmt.Sprintf("%d@7", pid)}
		plan.Steps = append(plan.Steps, model.Step{Verb: model.Keep, PID: pid, Args: fmt.Sprint("worker --number ", pid), Key: key})
	}
	plan.Steps[0].Ports = []int{3000, 9229}
	return plan
}

func TestAChosenProcessIsStoppedByItsIdentity(t *testing.T) {
	drive(t, snapshotOf(idle("shop", 4001), idle("other", 4002)), func(d *driver) {
		d.backend = listingBackend{d.fake}
		d.resize(50, 15)
		row, _ := d.list.selected()
		d.keys("X")
		d.sees("> 5001 :3000 :9229  worker --number 5001")
		d.keys("y X G j k")
		d.sees("> 5029")
		d.did()
		d.publish(snapshotOf(idle("new", 4003)))
		d.keys("enter")
		d.sees("in /srv/shop, on :3000")
		d.keys("y")
		d.did("stop-process " + row.ID)
		if got := *d.fake.applied[0].Process; got != "5029@7" {
			t.Errorf("the process is %s", got)
		}
	})
}
