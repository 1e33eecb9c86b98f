package locks

import (
	"testing"
	"time"

	"agentwall/proc"
)

func TestVerdictYieldsToProofFromAContainer(t *testing.T) {
	type with = []change
	first, second := proc.Identity{PID: 900, Start: 700}, proc.Identity{PID: 901, Start: 800}
	inmate := func(id proc.Identity, namespace uint64, expected bool) change {
		return func(s *scene) {
			p := proc.Process{Identity: id, Started: s.c.File.ModTime.Add(-time.Second)}
			s.o.Inmates = append(s.o.Inmates, Inmate{Sandboxed{Process: p}, namespace, expected})
		}
	}
	departed := func(container Container, linked bool) change {
		return func(s *scene) { s.o.Departed = []Departed{{first, container, linked}} }
	}
	younger := func(s *scene) { s.o.Inmates[0].Started = s.c.File.ModTime.Add(time.Millisecond) }
	sawFirst := func(s *scene) { s.o.SeenOwner = first }
	rival := func(s *scene) { s.o.RivalOutside = true }
	private := func(s *scene) { s.c.File.Path = "/proc/900/root/home/a.lock" }
	box, ticks, ns8 := Container{Namespace: 8, PID: 42}, start(StartTicks, 700), from(Origin{Namespace: 8})
	one, two := inmate(first, 8, true), inmate(second, 8, true)
	for name, tc := range map[string]struct {
		with
		want  Status
		owner int
	}{
		"pid, namespace and start match": {with{ns8, ticks, inmate(first, 8, false), rival}, Live, 900},
		"under its own host name":        {with{from(Origin{Host: "dev", MachineID: "m2"}), ticks, one}, Live, 900},
		"a namespace that is hidden":     {with{ns8, ticks, inmate(first, 0, false)}, Live, 900},
		"another namespace":              {with{ns8, ticks, inmate(first, 9, true)}, Inconclusive, 0},
		"a second with the same numbers": {with{ns8, ticks, two}, Inconclusive, 0},
		"another boot":                   {with{from(Origin{Namespace: 8, Boot: "b0"}), ticks, one}, Inconclusive, 0},
		"older than this boot":           {with{ns8, ticks, one, rebooted}, Inconclusive, 0},

		"no start, and its program":    {with{ns8, one}, Live, 900},
		"no start, and another":        {with{ns8, inmate(first, 8, false)}, Inconclusive, 0},
		"no start, and a later one":    {with{ns8, one, younger}, Inconclusive, 0},
		"no start, and a moved clock":  {with{ns8, one, younger, sawFirst}, Live, 900},
		"no start, and two":            {with{ns8, one, two}, Inconclusive, 0},
		"no start, and one was seen":   {with{ns8, two, one, sawFirst}, Live, 900},
		"no start, and one of our own": {with{ns8, one, rival}, Inconclusive, 0},

		"seen to exit":                 {with{ns8, ticks, departed(box, false)}, Stale, 0},
		"and a second has its numbers": {with{ns8, ticks, departed(box, true), two}, Stale, 0},
		"the second's own claim":       {with{ns8, start(StartTicks, 800), departed(box, true), two}, Live, 901},
		"an unseen one's claim":        {with{ns8, start(StartTicks, 800), departed(box, true)}, Inconclusive, 0},
		"another pid has exited":       {with{ns8, ticks, departed(Container{Namespace: 8, PID: 43}, true)}, Inconclusive, 0},
		"in another namespace":         {with{ns8, ticks, departed(Container{Namespace: 9, PID: 42}, true)}, Inconclusive, 0},
		"no start, and its session":    {with{ns8, departed(box, true)}, Stale, 0},
		"no start, and no link":        {with{ns8, departed(box, false)}, Inconclusive, 0},
		"no start, and a successor":    {with{ns8, departed(box, true), two}, Live, 901},

		"a private file is not our pid's":  {with{private}, Inconclusive, 0},
		"unless it records our namespace":  {with{private, from(Origin{Namespace: 7})}, Live, 42},
		"a private lock that nobody holds": {with{private, lockOnly}, Stale, 0},
	} {
		if v := judge(tc.with...); v.Status != tc.want || v.Owner.PID != tc.owner {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}
