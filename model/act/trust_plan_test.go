package act

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// property checks a fixed series of cases, so that a failure comes again.
func property(t *testing.T, cases int, holds func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.checks": fmt.Sprint(cases), "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, holds)
}

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// mostly is the usual value three times in four, so that later rules are reached.
func mostly[T any](t *rapid.T, label string, usual T, others ...T) T {
	if oneOf(t, label+" is usual", true, true, true, false) {
		return usual
	}
	return oneOf(t, label, others...)
}

func drawScene(t *rapid.T) (locks.Claim, locks.Observation) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	moment := func(label string) time.Time {
		return now.Add(oneOf(t, label, -900*time.Hour, -time.Hour, -3*time.Second, -time.Second, 0, 59*time.Second, time.Hour))
	}
	sign := func(label string) bool { return mostly(t, label, false, true) }
	process := proc.Process{Identity: proc.Identity{PID: 42, Start: 500}, Started: moment("start"), Zombie: sign("zombie"), Kernel: sign("kernel")}
	clock := uint64(process.Started.Unix())
	return locks.Claim{
			PID: mostly(t, "pid", 42, 0, -1, 1<<32), LockOnly: sign("lock only"), File: proc.File{ModTime: moment("mtime")},
			Origin: mostly(t, "origin", locks.Origin{}, locks.Origin{Host: "far"}, locks.Origin{Namespace: 8}, locks.Origin{OS: "windows"}, locks.Origin{Boot: "b0"}),
			Start: oneOf(t, "record", locks.Start{}, locks.Start{}, locks.Start{Kind: locks.StartUnknown},
				locks.Start{Kind: locks.StartTicks, Value: 500}, locks.Start{Kind: locks.StartTicks, Value: 499}, locks.Start{Kind: locks.StartMicros, Value: 500},
				locks.Start{Kind: locks.StartClock, Value: clock}, locks.Start{Kind: locks.StartClock, Value: clock - 3600}, locks.Start{Kind: locks.StartClock, Value: clock - 7}),
		}, locks.Observation{
			Now: now, Process: process, Presence: mostly(t, "presence", proc.Present, proc.Absent, proc.Hidden, proc.Thread),
			Machine: proc.Machine{OS: oneOf(t, "os", "linux", "darwin"), Host: "box", Boot: "b1", BootTime: now.Add(-100 * time.Hour), Namespace: 7},
			Lock:    mostly(t, "lock", proc.KernelLock{}, proc.KernelLock{Held: true}, proc.KernelLock{Held: true, Holder: proc.Identity{PID: 7, Start: 9}}, proc.KernelLock{Blind: "hidden"}),
			HasOpen: sign("open"), SeenOwning: sign("seen"), Expected: sign("expected"),
		}
}

// verdictLaws names each promise, and whether a verdict keeps it.
func verdictLaws(c locks.Claim, o locks.Observation, v locks.Verdict) map[string]bool { //nolint:gocyclo // a flat table, with no branch
	foreign := c.Origin.Host != "" || c.Origin.Namespace != 0 || c.Origin.OS != ""
	running := o.Presence == proc.Present && !o.Process.Zombie && !o.Process.Kernel && c.PID == o.Process.PID
	byPID := !o.Lock.Held && !c.LockOnly
	sameTicks := o.Machine.OS == "linux" && c.Start == locks.Start{Kind: locks.StartTicks, Value: o.Process.Start}
	wasThere := c.Start.Kind == locks.NoStart && !o.Process.Started.After(c.File.ModTime)
	later := o
	later.Now = o.Now.AddDate(10, 0, 0)
	return map[string]bool{
		"a held lock is live, and its holder's":    !o.Lock.Held || v.Status == model.Live && v.Owner == o.Lock.Holder,
		"only a live claim has an owner":           v.Status == model.Live || v.Owner.IsZero(),
		"a live owner is the running process":      o.Lock.Held || v.Status != model.Live || running && v.Owner == o.Process.Identity,
		"a foreign pid proves nothing":             o.Lock.Held || !foreign || v.Status == model.Inconclusive,
		"a bad pid proves nothing":                 !byPID || c.PID == o.Process.PID || v.Status == model.Inconclusive,
		"other ticks are never live":               !byPID || c.Start.Kind != locks.StartTicks || sameTicks || v.Status != model.Live,
		"a possible owner is never gone":           !byPID || !running || c.Origin.Boot != "" || !sameTicks && !wasThere || !v.Status.Gone(),
		"a hidden process is never gone":           !byPID || o.Presence != proc.Hidden || c.Origin.Boot != "" || !v.Status.Gone(),
		"only an inconclusive claim expires":       !v.Expired || v.Status == model.Inconclusive,
		"age alone ends no life":                   v.Status != model.Live || locks.Judge(c, later).Status == model.Live,
		"every verdict has a rule, and its reason": v.Rule > 0 && v.Reason != "",
	}
}

func TestTrustTheVerdictKeepsItsLaws(t *testing.T) {
	cases, byRule := proctest.Trials(5000, 200_000), [13]int{}
	property(t, cases, func(t *rapid.T) {
		c, o := drawScene(t)
		v := locks.Judge(c, o)
		byRule[v.Rule]++
		for law, kept := range verdictLaws(c, o, v) {
			if !kept {
				t.Fatalf("%s, but: %+v", law, v)
			}
		}
	})
	if t.Logf("%d verdicts, by rule: %v", cases, byRule[1:]); slices.Contains(byRule[1:], 0) {
		t.Error("a rule was never reached")
	}
}

// generated is a generated claim, with what is true of it by construction.
type generated struct {
	path, text string
	pid        int
	live       bool
	// directs is live, in a file that only its owner can write.
	directs bool
}

// drawClaim writes one claim about a running process, or about a dead one.
func (f *fixture) drawClaim(t *rapid.T, i int, running proc.Identity) generated {
	truth := oneOf(t, "truth", "live", "live", "stale", "reused", "foreign", "garbled")
	form := oneOf(t, "form", "pid", "json", "pair", "marker")
	owner, host, age := running, "", oneOf(t, "age", 0, time.Hour)
	switch truth {
	case "live":
		age = 0
	case "stale":
		owner = dead(i)
	case "reused":
		owner.Start, age = owner.Start/2, time.Hour
	case "foreign":
		host, form = "elsewhere.invalid", oneOf(t, "form with a host", "json", "pair")
	}
	name, text := fmt.Sprintf("run/%d.lock", i), fmt.Sprintln(owner.PID)
	switch form {
	case "json":
		text = fmt.Sprintf(`{"pid":%d,"hostname":%q}`, owner.PID, host)
	case "pair":
		text = fmt.Sprintf("pid=%d\nhost=%s\n", owner.PID, host)
	case "marker":
		name, text = fmt.Sprintf(".claude/sessions/%d.json", owner.PID), proctest.Marker(owner, fmt.Sprintf("0000000%d-0000-4000-8000-000000000000", i), f.Path("proj"), "")
	}
	if truth == "garbled" {
		text = oneOf(t, "garbage", "", "0", "-1", "4294967295", `{"pid":`, fmt.Sprintf("%dx", owner.PID))
	}
	path, mode := f.Write(name, text), mostly[os.FileMode](t, "mode", 0o600, 0o644, 0o666)
	if err := os.Chmod(f.Age(path, age), mode); err != nil {
		t.Fatal(err)
	}
	return generated{path: path, text: text, pid: owner.PID, live: truth == "live", directs: truth == "live" && mode != 0o666}
}

func drawRequest(t *rapid.T, claims []generated) model.Request {
	request := model.Request{
		Action: oneOf(t, "action", model.Stop, model.Reap), Force: rapid.Bool().Draw(t, "force"), Expired: rapid.Bool().Draw(t, "expired"),
		All: mostly(t, "all", false, true), Leftovers: mostly(t, "leftovers", false, true), Grace: time.Millisecond,
	}
	for _, c := range rapid.SliceOfN(rapid.SampledFrom(claims), 1, 2).Draw(t, "targets") {
		request.Targets = append(request.Targets, c.path)
	}
	if mostly(t, "with a pid", false, true) {
		request.PID = new(fmt.Sprint(oneOf(t, "pid's claim", claims...).pid))
	}
	return request
}

func TestTrustPlansSignalOnlyLiveOwnersAndRemoveNoLiveClaim(t *testing.T) {
	// Every plan reads the whole process table, which is small in there.
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	var pool []proc.Identity
	for range 5 {
		pool = append(pool, f.Start("sleep", "3600").Identity)
	}
	cases, stops, removals := proctest.Trials(100, 2000), 0, 0
	property(t, cases, func(t *rapid.T) {
		f := f.restart()
		var claims []generated
		defer func() {
			for _, c := range claims {
				_ = os.Remove(c.path)
			}
			_ = os.RemoveAll(f.Store.Dir())
		}()
		for i := range rapid.IntRange(1, len(pool)).Draw(t, "claims") {
			claims = append(claims, f.drawClaim(t, i, pool[i]))
		}
		request := drawRequest(t, claims)
		var targets []proc.Identity
		// A refused signal ends the stop at once, and the pool lives on.
		f.Signal = func(id proc.Identity, _ syscall.Signal) error {
			targets = append(targets, id)
			return syscall.EPERM
		}
		f.apply(f.Plan(request))
		for _, id := range targets {
			if stops++; request.Action != model.Stop || !proc.Running(id) || !slices.ContainsFunc(claims, func(c generated) bool {
				return c.directs && c.pid == id.PID && slices.Contains(request.Targets, c.path)
			}) {
				t.Fatalf("%s was signalled, given %+v", id, claims)
			}
		}
		for _, c := range claims {
			if content, err := os.ReadFile(c.path); err == nil && string(content) == c.text {
				continue
			}
			if removals++; c.live || request.Action != model.Reap {
				t.Fatalf("%+v was removed", c)
			}
		}
	})
	if t.Logf("%d generated homes: %d owners signalled, %d files removed", cases, stops, removals); stops == 0 || removals == 0 {
		t.Error("the generated requests did nothing")
	}
}
