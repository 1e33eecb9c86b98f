package act

import (
	"errors"
	"fmt"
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

// takeOver takes a dead lock in one of the first three ways. For a rename, the text is ready in path.new.
// Held is the time from before the file was opened until after it was written.
func takeOver(path, text string, how takeover) (held time.Duration, err error) {
	if how == byRenaming {
		return 0, syscall.Rename(path+".new", path)
	}
	flags := syscall.O_TRUNC
	if how == byCreating {
		_, flags = syscall.Unlink(path), syscall.O_EXCL
	}
	began := time.Now()
	fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_CLOEXEC|flags, 0o600)
	if err != nil {
		return 0, err
	}
	_, err = syscall.Write(fd, []byte(text))
	held = time.Since(began)
	return held, errors.Join(err, syscall.Close(fd))
}

// newOwner is one that has taken a lock on the real kernel.
type newOwner struct {
	path string
	how  takeover
	held time.Duration
	// late says that the sweep was over when it came.
	late bool
}

// stalled reports the one owner whose write a reap may lose: it had the dead file open, unwritten, for the whole quarantine.
func (o newOwner) stalled() bool { return o.how == byRewriting && o.held > locks.Quarantine }

type reapTally struct {
	// races counts the new owners that came while their sweep ran, and met those that made it leave their file alone.
	sweeps, races, met int
	// lost counts by takeover. It leaves out the writers that stalled.
	lost [byRewriting + 1]int
	// stalls counts those writers, and lostToStalls has the length of each stall that cost a write.
	stalls       int
	lostToStalls []time.Duration
	absences     []time.Duration
}

func (tally *reapTally) loses() bool { return slices.Max(tally.lost[:]) > 0 }

func (tally *reapTally) String() string {
	text := fmt.Sprintf("%d reaps in %d sweeps, %d met the new owner, lost %v (created, renamed over, rewritten); "+
		"%d writers stalled past %v, of which %d lost their write %v; %d locks seen absent and back",
		tally.races, tally.sweeps, tally.met, tally.lost, tally.stalls, locks.Quarantine, len(tally.lostToStalls), tally.lostToStalls, len(tally.absences))
	if slices.Sort(tally.absences); len(tally.absences) > 0 {
		at := func(percent int) time.Duration { return tally.absences[(len(tally.absences)-1)*percent/100] }
		text += fmt.Sprintf(" (%v at the median, %v at the 95th percentile, %v at most)", at(50), at(95), at(100))
	}
	return text
}

// count adds one new owner, and whether its lock is there after the sweep.
func (tally *reapTally) count(owner newOwner, kept bool) {
	if !owner.late {
		tally.races++
	}
	if owner.stalled() {
		tally.stalls++
	}
	switch {
	case kept:
	case owner.stalled():
		tally.lostToStalls = append(tally.lostToStalls, owner.held)
	default:
		tally.lost[owner.how]++
	}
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

// takeoverOf is how the Nth file of a sweep is taken, if it is.
func takeoverOf(n int) takeover { return takeover(n % int(byRewriting+1)) }

// chase follows a sweep through its files. Each new owner starts when the file before its own goes, which is when the sweep
// turns to its own. The files that the sweep passes while this has no CPU get no owner, and are not counted as raced.
func chase(t *testing.T, paths []string, text string, random *rand.Rand, swept *atomic.Bool) (owners []newOwner, absences []time.Duration) {
	waiting := func(path string) bool { return !swept.Load() && proctest.Exists(path) }
	for waiting(paths[0]) {
		time.Sleep(time.Millisecond)
	}
	watch := absenceWatch{since: map[string]time.Time{}}
	for i := 1; i < len(paths)-1; i++ {
		if !waiting(paths[i-1]) {
			continue
		}
		for waiting(paths[i-1]) {
			watch.poll()
		}
		spin(time.Duration(random.IntN(1000<<random.IntN(7))), func() {})
		owner := newOwner{path: paths[i], how: takeoverOf(i), late: swept.Load()}
		var err error
		if owner.held, err = takeOver(owner.path, text, owner.how); err != nil {
			t.Error(err)
		}
		owners, watch.latest = append(owners, owner), owner.path
		watch.poll()
		// A file that has an owner does not go, so it cannot be the next owner's cue.
		i++
	}
	for waiting(paths[len(paths)-1]) || len(watch.since) > 0 && !swept.Load() {
		watch.poll()
	}
	watch.poll()
	return owners, watch.spans
}

// raceReaps sweeps dead locks while new owners take as many as they can reach in time.
func (f *fixture) raceReaps(files int, random *rand.Rand, sweep sweeper, tally *reapTally) {
	for i := range files {
		proctest.Must(f.t, writeFile(f.Path("run", strconv.Itoa(i)+".pid"), deadPID(i), syscall.O_EXCL))
	}
	plan, text := f.Plan(reapAll), f.Bystander.Number()
	if len(plan.Steps) != files {
		f.t.Fatalf("the plan has %d steps: %v", len(plan.Steps), plan.Refusal)
	}
	var paths []string
	for i, step := range plan.Steps {
		if paths = append(paths, step.Path); takeoverOf(i) == byRenaming {
			proctest.Must(f.t, writeFile(step.Path+".new", text, syscall.O_EXCL))
		}
	}
	var swept atomic.Bool
	var chasing sync.WaitGroup
	var owners []newOwner
	var absences []time.Duration
	chasing.Go(func() { owners, absences = chase(f.t, paths, text, random, &swept) })
	result := sweep(f.t, f.Core, plan)
	swept.Store(true)
	chasing.Wait()
	for _, owner := range owners {
		content, _ := os.ReadFile(owner.path)
		tally.count(owner, string(content) == text)
		_ = os.Remove(owner.path)
	}
	for i, path := range paths {
		if takeoverOf(i) == byRenaming {
			_ = syscall.Unlink(path + ".new")
		}
	}
	tally.sweeps, tally.absences = tally.sweeps+1, append(tally.absences, absences...)
	tally.met += len(slices.DeleteFunc(result.Steps, func(s model.Step) bool { return s.Error == "" }))
	if left, _ := os.ReadDir(f.Path("run")); len(left) != 1 || result.Outcome != model.Done {
		f.t.Fatalf("%s: %s; the folder still has %v", result.Outcome, result.Summary, left)
	}
}

func checkThenRemove(_ *testing.T, core *Core, plan model.Plan) model.Result {
	plan.Steps = slices.Clone(plan.Steps)
	for i, step := range plan.Steps {
		content, _ := os.ReadFile(step.Path)
		pid, err := proc.ParsePID(string(content))
		if err == nil {
			if _, presence := core.Kernel.Lookup(pid); presence == proc.Absent {
				_ = syscall.Unlink(step.Path)
				continue
			}
		}
		plan.Steps[i].Error = "it has an owner"
	}
	return model.Result{Outcome: model.Done, Steps: plan.Steps}
}

func TestTrustReapsRacingNewOwnersLoseNoLock(t *testing.T) {
	// On a busy machine the two sides may not run at once for a while. So a race goes on for up to this many sweeps.
	patience := proctest.Trials(10, 2000)
	race := func(t *testing.T, tally *reapTally, sweep sweeper, wantsMore, reached func() bool) {
		f, random, note := newFixture(t), rand.New(rand.NewPCG(3, 4)), proctest.Progress(t, tally)
		for ; wantsMore() || !reached() && tally.sweeps < patience; note() {
			f.raceReaps(proctest.Trials(200, 1000), random, sweep, tally)
		}
		// Only a long run has the time to insist on this.
		if !reached() && proctest.Long() {
			t.Error("the race was not reached, so this proves nothing")
		} else if !reached() && !tally.loses() {
			t.Skip("the race was not reached")
		}
	}
	var ours, control reapTally
	t.Run("real kernel, check and then remove", func(t *testing.T) {
		race(t, &control, checkThenRemove, func() bool { return control.sweeps < proctest.Trials(1, 30) }, control.loses)
	})
	t.Run("real kernel, agentwall", func(t *testing.T) {
		withinBudget := realRaces(t, 0)
		race(t, &ours, applyPlan, func() bool { return ours.sweeps < 2 || withinBudget(ours.races) }, func() bool { return ours.met > 0 })
		if ours.loses() {
			t.Error("a live lock was lost")
		}
	})
	if ours.races < allRaces {
		raceReapsOnFakeKernel(t, allRaces-ours.races)
	}
}

func TestOnlyAMeasuredStallInTheDeadFileExcusesALostLock(t *testing.T) {
	var tally reapTally
	for _, how := range []takeover{byCreating, byRenaming, byRewriting} {
		tally.count(newOwner{how: how, held: locks.Quarantine}, false)
		tally.count(newOwner{how: how, held: 2 * locks.Quarantine}, false)
	}
	if tally.lost != [3]int{2, 2, 1} || !slices.Equal(tally.lostToStalls, []time.Duration{2 * locks.Quarantine}) {
		t.Error(&tally)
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
