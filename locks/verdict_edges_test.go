package locks

import (
	"testing"
	"time"

	"agentwall/proc"
)

// Each case differs from one of the verdict table's by a single fact.
func TestVerdictAtTheEdgesOfItsRules(t *testing.T) {
	type with = []change
	gone, ticks := is(proc.Absent), start(StartTicks, 500)
	firstNamespace := func(s *scene) { s.c.Origin.Namespace, s.o.Machine.Namespace = proc.FirstNamespace, proc.FirstNamespace }
	noBootID := func(s *scene) { s.o.Machine.Boot = "" }
	sandboxed := func(started uint64, clock proc.BootClock) change {
		return func(s *scene) {
			s.o.Sandboxed = []Sandboxed{{proc.Process{Identity: proc.Identity{PID: 900, Start: started}}, clock}}
		}
	}
	box, twin := sandboxed(700, proc.BootClock{}), sandboxed(500, proc.BootClock{})
	for name, tc := range map[string]struct {
		with
		want Status
		rule int
	}{
		"our own system and machine":                 {with{gone, from(Origin{OS: "linux", MachineID: "m1"})}, Stale, 5},
		"our own host name":                          {with{gone, from(Origin{Host: "box"})}, Stale, 5},
		"our host name without its domain":           {with{gone, from(Origin{Host: "box"}), func(s *scene) { s.o.Machine.Host = "box.lan" }}, Stale, 5},
		"the first namespace of our machine":         {with{gone, nfs, from(Origin{MachineID: "m1"}), firstNamespace}, Stale, 5},
		"the first namespace of our boot":            {with{gone, nfs, from(Origin{Boot: "b1"}), firstNamespace}, Stale, 5},
		"the first namespace of another boot":        {with{gone, nfs, from(Origin{Boot: "b0"}), firstNamespace}, Inconclusive, 2},
		"the first namespace, and no boot id at all": {with{gone, nfs, firstNamespace, noBootID}, Inconclusive, 2},
		"a boot id that we cannot compare":           {with{ticks, from(Origin{Boot: "b0"}), noBootID}, Live, 8},

		"an expired file that may be locked":  {with{empty, func(s *scene) { s.o.Lock.Possible = true }}, Inconclusive, 1},
		"a hidden process is no zombie":       {with{is(proc.Hidden), func(s *scene) { s.o.Process.Zombie = true }}, Inconclusive, 7},
		"a hidden process is no kernel's":     {with{is(proc.Hidden), func(s *scene) { s.o.Process.Kernel = true }}, Inconclusive, 7},
		"an undated file predates no boot":    {with{ticks, func(s *scene) { s.c.File = proc.File{} }}, Live, 8},
		"only ticks repeat from boot to boot": {with{mac, start(StartMicros, 500), rebooted}, Live, 8},
		"microseconds on Linux":               {with{start(StartMicros, 500)}, Inconclusive, 9},
		"clock text needs no time namespace":  {with{clock(7 * time.Minute), func(s *scene) { s.o.Clock.Unknown = true }}, Reused, 9},

		"a sandbox, and a file with only a kernel lock": {with{box, lockOnly}, Stale, 3},
		"a sandbox, and a start that fits both":         {with{twin, ticks}, Inconclusive, 2},
		"a sandbox, and the outer process has gone":     {with{twin, ticks, gone}, Live, 2},
		"a sandbox, and a file older than the boot":     {with{box, start(StartTicks, 700), rebooted}, Inconclusive, 2},
		"a sandbox, and a start that is not in ticks":   {with{box, start(StartMicros, 700)}, Inconclusive, 2},
		"a sandbox, and the outer one's clock text":     {with{box, clock(0)}, Live, 8},
	} {
		if v := judge(tc.with...); v.Status != tc.want || v.Rule != tc.rule {
			t.Errorf("%s: got %+v, want %s by rule %d", name, v, tc.want, tc.rule)
		}
	}
}
