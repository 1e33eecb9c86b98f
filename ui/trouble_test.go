package ui

import (
	"slices"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
)

func troubled(name string, state model.State, flag model.Flag, cause string) model.Session {
	row := session(name, 4010, model.Live, state)
	row.Flags, row.Cause, row.LastPrompt, row.LastReply = []model.Flag{flag}, cause, "update them all", "All 14 updates pass."
	return row
}

func TestTroubleLeadsWithItsCause(t *testing.T) {
	limited := troubled("quota", model.Idle, model.Limited, "the plan's limit")
	limited.ResetsAt = model.At(noon.Add(9 * time.Hour))
	wall := snapshotOf(
		session("busy", 4001, model.Live, model.Working), troubled("deps", model.Idle, model.Finished, ""),
		session("ask", 4002, model.Live, model.Waiting), limited, troubled("retry", model.Working, model.Stalled, "no connection"),
		troubled("login", model.Idle, model.TurnFailed, "not logged in"),
	)
	drive(t, wall, func(d *driver) {
		d.lists("login", "quota", "retry", "ask", "deps", "busy")
		for _, text := range []string{
			"1 failed  1 limited  1 stalled  1 waiting  1 finished  1 working", ">! login", "✓ deps",
			"resets at 23:00, the", `"All 14 updates pass."`, "─\n failed  not logged in\n prompt  update them all\n",
		} {
			d.sees(text)
		}
		d.keys("j")
		d.sees("limited the plan's limit; resets at 23:00, in 9h")
		d.keys("w")
		d.sees("no connection")
		d.resize(80, 200)
		d.keys("?")
		d.sees("! runaway  ")
	})
}

func twoFinished() model.Snapshot {
	return snapshotOf(
		session("ask", 4002, model.Live, model.Waiting), session("busy", 4001, model.Live, model.Working),
		troubled("one", model.Idle, model.Finished, ""), troubled("two", model.Idle, model.Finished, ""),
	)
}

func TestAFinishedTurnIsSeenOnlyWhenItIsShown(t *testing.T) {
	for keys, want := range map[string][]string{
		"j j n":   nil,
		"m":       nil,
		"j enter": nil, // the fake's jump fails
		"j m":     {"seen claude:one"},
		"j space": {"seen claude:one"},
		"space n": {"seen claude:one"},
	} {
		for _, readOnly := range []bool{false, true} {
			drive(t, twoFinished(), func(d *driver) {
				d.options.ReadOnly = readOnly
				d.keys(keys)
				d.did(slices.DeleteFunc(slices.Clone(want), func(string) bool { return readOnly })...)
			})
		}
	}
}

type jumpingBackend struct{ *fakeBackend }

func (jumpingBackend) Jump(model.Session) (*proc.Command, error) { return nil, nil }

func TestASeenRowKeepsItsPlaceUntilTheCursorLeaves(t *testing.T) {
	drive(t, twoFinished(), func(d *driver) {
		d.backend = jumpingBackend{d.fake}
		d.keys("j enter")
		d.did("seen claude:one")
		seen := twoFinished()
		seen.Sessions[2].Flags = nil
		d.publish(seen)
		d.lists("ask", "one", "two", "busy")
		d.keys("n")
		d.publish(seen)
		d.lists("ask", "two", "busy", "one")
		d.sees(">✓ two")
	})
}
