package locks

import (
	"testing"
	"time"

	"agentwall/proc"
)

func TestVerdictAcrossNamespaces(t *testing.T) {
	type with = []change
	sandboxed := func(clock proc.BootClock) change {
		return func(s *scene) {
			s.o.Sandboxed = []Sandboxed{{proc.Process{Identity: proc.Identity{PID: 900, Start: 700}}, clock}}
		}
	}
	ahead := func(d time.Duration) change { return func(s *scene) { s.o.Clock.Ahead = d } }
	ticks := func(n uint64) change { return start(StartTicks, n) }
	box, gone := sandboxed(proc.BootClock{}), is(proc.Absent)
	possible := func(s *scene) { s.o.Lock.Possible = true }
	for name, tc := range map[string]struct {
		with
		want  Status
		owner int
	}{
		"a sandbox has the number too":   {with{box}, Inconclusive, 0},
		"only a sandbox has it":          {with{box, gone}, Inconclusive, 0},
		"a host name proves nothing":     {with{box, gone, from(Origin{Host: "box"})}, Inconclusive, 0},
		"our namespace is recorded":      {with{box, from(Origin{Namespace: 7})}, Live, 42},
		"another boot is recorded":       {with{box, from(Origin{Boot: "b0"})}, Stale, 0},
		"a kernel lock is held":          {with{box, func(s *scene) { s.o.Lock = proc.KernelLock{Held: true, Holder: proc.Identity{PID: 900, Start: 700}} }}, Live, 900},
		"the start is the outer one's":   {with{box, ticks(500)}, Live, 42},
		"the start is the inner one's":   {with{box, ticks(700)}, Live, 900},
		"by the sandbox's own clock":     {with{sandboxed(proc.BootClock{Ahead: time.Second}), ticks(800)}, Live, 900},
		"the sandbox's clock is unknown": {with{sandboxed(proc.BootClock{Unknown: true}), ticks(800)}, Inconclusive, 0},
		"the start is neither's":         {with{box, gone, ticks(600)}, Stale, 0},

		"a clock ahead":              {with{ahead(time.Second), ticks(600)}, Live, 42},
		"a clock behind":             {with{ahead(-time.Second), ticks(400)}, Live, 42},
		"a whole offset is exact":    {with{ahead(time.Second), ticks(601)}, Reused, 0},
		"a fraction rounded down":    {with{ahead(1005 * time.Millisecond), ticks(600)}, Live, 42},
		"a fraction rounded up":      {with{ahead(1005 * time.Millisecond), ticks(601)}, Live, 42},
		"beyond the rounding":        {with{ahead(1005 * time.Millisecond), ticks(602)}, Reused, 0},
		"an offset that is not read": {with{func(s *scene) { s.o.Clock.Unknown = true }, ticks(600)}, Inconclusive, 0},

		"a lock that may be another file's": {with{possible, gone}, Inconclusive, 0},
		"the same, with a running owner":    {with{possible}, Live, 42},
	} {
		if v := judge(tc.with...); v.Status != tc.want || v.Owner.PID != tc.owner {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}
