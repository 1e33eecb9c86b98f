package locks

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"agentwall/proc"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// scene is a bare pid file, written an hour ago by a process that was a minute old.
type scene struct {
	c Claim
	o Observation
}

type change func(*scene)

func judge(changes ...change) Verdict {
	s := scene{Claim{PID: 42, File: proc.File{ModTime: noon.Add(-time.Hour)}}, Observation{
		Now: noon, Presence: proc.Present,
		Machine: proc.Machine{OS: "linux", Host: "box", MachineID: "m1", Boot: "b1", BootTime: noon.AddDate(-2, 0, 0), Namespace: 7},
		Process: proc.Process{Identity: proc.Identity{PID: 42, Start: 500}, Comm: "node", Started: noon.Add(-61 * time.Minute)},
	}}
	for _, apply := range changes {
		apply(&s)
	}
	return Judge(s.c, s.o)
}

func from(o Origin) change       { return func(s *scene) { s.c.Origin = o } }
func is(p proc.Presence) change  { return func(s *scene) { s.o.Presence = p } }
func pid(n int) change           { return func(s *scene) { s.c.PID = n } }
func age(d time.Duration) change { return func(s *scene) { s.c.File.ModTime = noon.Add(-d) } }
func start(k StartKind, v uint64) change {
	return func(s *scene) { s.c.Start = Start{k, v} }
}
func late(d time.Duration) change {
	return func(s *scene) { s.o.Process.Started = s.c.Time().Add(d) }
}
func clock(off time.Duration) change {
	return func(s *scene) { s.c.Start = Start{StartClock, uint64(s.o.Process.Started.Add(off).Unix())} }
}
func stamp(d time.Duration) change { return func(s *scene) { s.o.ProcEntryTime = s.c.Time().Add(d) } }
func mac(s *scene)                 { s.o.Machine.OS = "darwin" }
func nfs(s *scene)                 { s.o.Shared = "it lies on a network mount" }
func empty(s *scene)               { s.c.PID, s.c.Flaw = 0, "the file is empty" }
func lockOnly(s *scene)            { s.c.LockOnly = true }
func hasOpen(s *scene)             { s.o.HasOpen = true }
func seen(s *scene)                { s.o.SeenOwning = true }
func expected(s *scene)            { s.o.Expected = true }
func rebooted(s *scene)            { s.o.Machine.BootTime = noon.Add(-time.Minute) }

func TestVerdictTable(t *testing.T) {
	type with = []change
	const year, first = 365 * 24 * time.Hour, 0xEFFFFFFC
	gone, younger, ticks := is(proc.Absent), late(time.Minute), start(StartTicks, 500)
	for _, tc := range []struct {
		name   string
		with   with
		status Status
		rule   int
		reason string
	}{
		{"a kernel lock outranks all", with{gone, empty, nfs, func(s *scene) { s.o.Lock = proc.KernelLock{Held: true, Holder: proc.Identity{PID: 9, Start: 1}} }}, Live, 1, "pid 9 holds"},
		{"unseen lock holder", with{func(s *scene) { s.o.Lock.Held = true }}, Live, 1, "cannot be seen"},
		{"claude-code 14421", with{gone, from(Origin{OS: "windows"})}, Inconclusive, 2, "other system"},
		{"other host", with{gone, from(Origin{Host: "box2", Boot: "b2"})}, Inconclusive, 2, "other host"},
		{"other namespace", with{gone, from(Origin{Namespace: 8})}, Inconclusive, 2, "other pid namespace"},
		{"other machine", with{gone, from(Origin{MachineID: "m2"})}, Inconclusive, 2, "other machine"},
		{"agmsg 938", with{gone, nfs}, Inconclusive, 2, "network mount"},
		{"shared lock-only file", with{lockOnly, nfs}, Inconclusive, 2, "network mount"},
		{"a boot id does not vouch", with{gone, nfs, from(Origin{Boot: "b1"})}, Inconclusive, 2, "does not say"},
		{"the first namespace does not vouch", with{gone, nfs, from(Origin{Namespace: first}), func(s *scene) { s.o.Machine.Namespace = first }}, Inconclusive, 2, "does not say"},
		{"our host vouches", with{gone, nfs, from(Origin{Host: "BOX.example.org"})}, Stale, 5, "not running"},
		{"our namespace vouches", with{gone, nfs, from(Origin{Namespace: 7})}, Stale, 5, "not running"},
		{"free lock", with{lockOnly, empty}, Stale, 3, "nothing holds"},
		{"holders cannot be seen", with{lockOnly, func(s *scene) { s.o.Lock.Blind = "no table" }}, Inconclusive, 3, "no table"},
		{"empty", with{empty, gone}, Inconclusive, 4, "empty"},
		{"pid 0", with{pid(0), gone}, Inconclusive, 4, "process group"},
		{"conmon 203 by sign", with{pid(-1), gone}, Inconclusive, 4, "negative"},
		{"conmon 203 by overflow", with{pid(4294967295), gone}, Inconclusive, 4, "31 bits"},
		{"other boot", with{ticks, from(Origin{Boot: "b0"})}, Stale, 5, "restarted"},
		{"zombie", with{ticks, func(s *scene) { s.o.Process.Zombie = true }}, Stale, 5, "zombie"},
		{"psutil 687", with{is(proc.Thread)}, Reused, 6, "thread of another"},
		{"kernel thread", with{func(s *scene) { s.o.Process.Kernel = true }}, Reused, 6, "kernel thread"},
		{"agent-browser 564", with{is(proc.Hidden)}, Inconclusive, 7, "exists"},
		{"equal ticks", with{ticks, age(-time.Hour), from(Origin{Boot: "B1"})}, Live, 8, "matches"},
		{"equal microseconds", with{mac, start(StartMicros, 500)}, Live, 8, "matches"},
		{"equal clock text", with{late(-500 * time.Millisecond), clock(0)}, Live, 8, "matches"},
		{"equal ticks from before the boot", with{ticks, rebooted}, Inconclusive, 8, "older than this boot"},
		{"equal ticks that name this boot", with{ticks, rebooted, from(Origin{Boot: "b1"})}, Live, 8, "matches"},
		{"equal ticks seen owning", with{ticks, rebooted, seen}, Live, 8, "matches"},
		{"openclaw 75028", with{start(StartTicks, 499), expected, hasOpen}, Reused, 9, "another start time"},
		{"unknown start", with{start(StartUnknown, 0)}, Inconclusive, 9, "cannot be compared"},
		{"ticks on macOS", with{mac, ticks}, Inconclusive, 9, "cannot be compared"},
		{"prime-agent 1607 east", with{clock(345 * time.Minute)}, Inconclusive, 9, "time zone"},
		{"prime-agent 1607 west", with{mac, clock(-8 * time.Hour)}, Inconclusive, 9, "time zone"},
		{"wider than any zone", with{clock(48 * time.Hour)}, Reused, 9, "another start time"},
		{"other clock text", with{clock(7 * time.Minute)}, Reused, 9, "another start time"},
		{"rounded clock text", with{clock(time.Second)}, Live, 9, "matches"},
		{"macOS does not round", with{mac, clock(time.Second)}, Reused, 9, "another start time"},
		{"clock text after a step", with{clock(7 * time.Minute), seen}, Live, 9, "seen owning"},
		{"dated ahead", with{age(-61 * time.Second)}, Inconclusive, 10, "future"},
		{"a minute ahead", with{age(-time.Minute)}, Live, 11, "already was"},
		{"only the mtime is ahead", with{age(-time.Hour), func(s *scene) { s.c.Written = noon }}, Live, 11, "already was"},
		{"only the recorded time is ahead", with{func(s *scene) { s.c.Written = noon.Add(time.Hour) }}, Live, 11, "already was"},
		{"old lock with a live owner", with{age(year), late(-time.Second)}, Live, 11, "already was"},
		{"two seconds late", with{late(2 * time.Second)}, Live, 11, "already was"},
		{"any later", with{late(2*time.Second + 1)}, Reused, 12, "is now node"},
		{"psutil 2526 open file", with{younger, hasOpen, expected}, Live, 12, "has it open"},
		{"psutil 2526 seen owning", with{younger, seen}, Live, 12, "seen owning"},
		{"psutil 2526 older entry", with{younger, stamp(-time.Second)}, Live, 12, "/proc entry"},
		{"psutil 2526 expected program", with{younger, expected}, Inconclusive, 12, "writes such files"},
		{"newer entry", with{younger, stamp(time.Second)}, Reused, 12, "1m after"},
		{"no contrary sign on macOS", with{mac, younger, hasOpen, seen, expected}, Reused, 12, "1m after"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			v := judge(tc.with...)
			if v.Status != tc.status || v.Rule != tc.rule || !strings.Contains(v.Reason, tc.reason) {
				t.Errorf("got %+v, want %s by rule %d: %s", v, tc.status, tc.rule, tc.reason)
			}
			var owner proc.Identity
			switch {
			case tc.reason == "pid 9 holds":
				owner = proc.Identity{PID: 9, Start: 1}
			case tc.status == Live && tc.rule > 1:
				owner = proc.Identity{PID: 42, Start: 500}
			}
			if v.Owner != owner || v.Expired != (tc.rule == 4 || tc.rule == 7) {
				t.Errorf("owner %v, want %v; expired %v", v.Owner, owner, v.Expired)
			}
		})
	}
}

func TestExpiry(t *testing.T) {
	for name, tc := range map[string]struct {
		with change
		want bool
	}{
		"lock not yet written": {age(0), false},
		"nearly five minutes":  {age(5*time.Minute - 1), false},
		"five minutes":         {age(5 * time.Minute), true},
		"a minute ahead":       {age(-time.Minute), false},
		"further ahead":        {age(-time.Minute - 1), true},
		"running pid in name":  {func(s *scene) { s.o.NameRunning = true }, false},
		"undated":              {func(s *scene) { s.c.File = proc.File{} }, false},
	} {
		for _, doubt := range []change{empty, is(proc.Hidden)} {
			if v := judge(doubt, tc.with); v.Status != Inconclusive || v.Expired != tc.want {
				t.Errorf("%s: %+v", name, v)
			}
		}
	}
}

func TestVerdictIsTheSameInEveryZone(t *testing.T) {
	got := judge(func(s *scene) {
		zone := time.FixedZone("", 20700)
		s.c.File.ModTime, s.o.Process.Started = s.c.File.ModTime.In(zone), s.o.Process.Started.In(zone)
	})
	if want := judge(); len(got.Evidence) != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
