package act

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// spin waits for less than a sleep can.
func spin(d time.Duration, meanwhile func()) {
	for start := time.Now(); time.Since(start) < d; {
		meanwhile()
	}
}

// takeovers are the ways in which a new owner takes a dead lock. Its text is ready in path.new.
var takeovers = []func(path string, text []byte) error{
	func(path string, text []byte) error {
		_ = syscall.Unlink(path)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(text)
		return errors.Join(err, file.Close())
	},
	func(path string, _ []byte) error { return syscall.Rename(path+".new", path) },
	func(path string, text []byte) error { return os.WriteFile(path, text, 0o600) },
}

type reapTally struct {
	// overlapped counts the new owners that came while the sweep ran, and met those that the sweep saw.
	races, overlapped, met, stalled int
	// lost counts by takeover.
	lost     [3]int
	absences []time.Duration
}

// absenceWatch polls live locks, and times those that are missing until they are back.
type absenceWatch struct {
	latest string
	since  map[string]time.Time
	spans  []time.Duration
}

func (w *absenceWatch) poll() {
	for path, since := range w.since {
		if proctest.Exists(path) {
			w.spans = append(w.spans, time.Since(since))
			delete(w.since, path)
		}
	}
	if w.latest != "" && !proctest.Exists(w.latest) {
		w.since[w.latest], w.latest = time.Now(), ""
	}
}

// raceReaps sweeps dead locks while new owners take every fourth. Each owner
// starts when the file before its own goes, which is when the sweep turns to its own.
func (f *fixture) raceReaps(n int, random *rand.Rand, sweep sweeper, tally *reapTally) {
	const stride = 4
	for i := range n * stride {
		f.Write("run/"+strconv.Itoa(i)+".pid", deadPID(i))
	}
	plan, text := f.Plan(reapAll), []byte(f.Bystander.Number())
	if len(plan.Steps) != n*stride {
		f.t.Fatalf("the plan has %d steps: %v", len(plan.Steps), plan.Refusal)
	}
	raced := func(i int) string { return plan.Steps[i*stride+1].Path }
	for i := range n {
		f.Write(strings.TrimPrefix(raced(i), f.Dir)+".new", string(text))
	}
	var swept atomic.Bool
	var owners sync.WaitGroup
	took, watch := make([]time.Duration, n), absenceWatch{since: map[string]time.Time{}}
	owners.Go(func() {
		for i := range n {
			for proctest.Exists(plan.Steps[i*stride].Path) && !swept.Load() {
				watch.poll()
			}
			spin(time.Duration(random.IntN(1000<<random.IntN(8))), func() {})
			if !swept.Load() {
				tally.overlapped++
			}
			start := time.Now()
			if err := takeovers[i%3](raced(i), text); err != nil {
				f.t.Error(err)
			}
			took[i], watch.latest = time.Since(start), raced(i)
			watch.poll()
		}
		for !swept.Load() {
			watch.poll()
		}
		watch.poll()
	})
	result := sweep(f.t, f.Core, plan)
	swept.Store(true)
	owners.Wait()
	for i := range n {
		content, _ := os.ReadFile(raced(i))
		switch {
		case string(content) == string(text):
		case took[i] > locks.Quarantine:
			tally.stalled++
		default:
			tally.lost[i%3]++
		}
		_, _ = os.Remove(raced(i)), os.Remove(raced(i)+".new")
	}
	if left, _ := os.ReadDir(f.Path("run")); len(left) != 1 || result.Outcome != model.Done {
		f.t.Fatalf("%s: %s; the folder still has %v", result.Outcome, result.Summary, left)
	}
	tally.races, tally.absences = tally.races+n, append(tally.absences, watch.spans...)
	tally.met += len(slices.DeleteFunc(result.Steps, func(s model.Step) bool { return s.Error == "" }))
}

func checkThenRemove(kernel proc.Kernel, plan model.Plan) model.Result {
	plan.Steps = slices.Clone(plan.Steps)
	for i, step := range plan.Steps {
		content, _ := os.ReadFile(step.Path)
		pid, err := proc.ParsePID(string(content))
		if err == nil {
			if _, presence := kernel.Lookup(pid); presence == proc.Absent {
				_ = syscall.Unlink(step.Path)
				continue
			}
		}
		plan.Steps[i].Error = "it has an owner"
	}
	return model.Result{Outcome: model.Done, Steps: plan.Steps}
}

func TestTrustReapsRacingNewOwnersLoseNoLock(t *testing.T) {
	race := func(name string, sweep sweeper, wantsMore func(reapTally) bool) (tally reapTally) {
		f, random, began := newFixture(t), rand.New(rand.NewPCG(3, 4)), time.Now()
		for wantsMore(tally) {
			f.raceReaps(proctest.Trials(50, 250), random, sweep, &tally)
		}
		t.Logf("real kernel, %s: %d reaps, %d with the new owner coming while the reap ran, and %d of those seen by it; "+
			"lost %v (created, renamed over, rewritten), and %d to a writer stalled past %v; %d seen absent and back, in %v",
			name, tally.races, tally.overlapped, tally.met, tally.lost, tally.stalled, locks.Quarantine, len(tally.absences),
			time.Since(began).Round(time.Millisecond))
		if slices.Sort(tally.absences); len(tally.absences) > 0 {
			at := func(percent int) time.Duration { return tally.absences[(len(tally.absences)-1)*percent/100] }
			t.Logf("%s: absent for %v at the median, %v at the 95th percentile, %v at most", name, at(50), at(95), at(100))
		}
		return tally
	}
	loses := func(tally reapTally) bool { return tally.lost != [3]int{} }
	// On a busy machine the two sides may not run at once for a while.
	limit, withinBudget := proctest.Trials(500, 20_000), realRaces(t, 100)
	ours := race("agentwall", applyPlan, func(tally reapTally) bool { return withinBudget(tally.races) || tally.met == 0 && tally.races < limit })
	if loses(ours) {
		t.Error("a live lock was lost")
	}
	if proctest.Long() && ours.races < allRaces {
		raceReapsOnFakeKernel(t, allRaces-ours.races)
	}
	plain := func(_ *testing.T, _ *Core, plan model.Plan) model.Result { return checkThenRemove(proc.Native, plan) }
	if !loses(race("check, then remove", plain, func(tally reapTally) bool {
		return tally.races < proctest.Trials(100, 10_000) || !loses(tally) && tally.races < limit
	})) {
		// Only a long run, which has the machine to itself, can insist on this.
		if t.Log("a plain remove lost nothing, so the race was not reached"); proctest.Long() {
			t.Fail()
		}
		t.SkipNow()
	}
}

func TestTrustAStateFolderWithNoRoomLosesNoCopy(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	disk := f.SmallDisk(".local/state")
	remount := func(mode string) {
		if out, err := f.Command("mount", "-o", "remount,bind,"+mode, disk).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	// The copy spans several pages, so that the disk can fill halfway through it.
	text := deadPID(1) + strings.Repeat(" ", 10_000)
	// attempt reports whether the reap went ahead. Either way the lock must be there to be had.
	attempt := func(free func()) bool {
		path := f.Write("run/dead.pid", text)
		result := f.apply(f.Plan(reap(path)))
		free()
		if result.Outcome == model.Done {
			f.present(false, path)
			f.do(undo)
		} else if result.Outcome != model.Refused || !strings.Contains(result.Summary, "no copy can be kept") || result.Hint == "" {
			t.Fatalf("want a refusal with a hint, got %+v", result)
		}
		if f.Read("run/dead.pid") != text {
			t.Fatalf("the lock is lost after: %+v", result)
		}
		return result.Outcome == model.Done
	}
	for _, state := range []string{"a new", "a used"} {
		if remount("ro"); attempt(func() { remount("rw") }) {
			t.Errorf("%s read-only folder did not refuse", state)
		}
		refused, sizes := 0, proctest.Trials(6, 16)
		for pages := range sizes {
			filler := disk + "/filler"
			err := os.WriteFile(filler, make([]byte, 1<<20), 0o600)
			info, _ := os.Stat(filler)
			if !errors.Is(err, syscall.ENOSPC) || os.Truncate(filler, max(0, info.Size()-int64(pages)*4096)) != nil {
				t.Fatalf("the disk did not fill: %v", err)
			}
			if !attempt(func() { _ = os.Remove(filler) }) {
				refused++
			}
		}
		if t.Logf("%s folder with 0 to %d pages free: %d refused, %d reaped and undone", state, sizes-1, refused, sizes-refused); refused == 0 || refused == sizes {
			t.Error("want both refusals and reaps")
		}
	}
}
