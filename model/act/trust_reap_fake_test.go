package act

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// arrival is the step of a reap at which a new owner takes the lock.
type arrival int

const (
	// whilePlanning and whileJudgingAgain lie between the reading of the file and the look at its pid.
	whilePlanning arrival = iota
	afterThePlan
	whileJudgingAgain
	beforeTheCopy
	afterTheCopy
	whileSetAside
	arrivals
)

// takeover is how a new owner takes a dead lock.
type takeover int

const (
	byCreating takeover = iota
	byRenaming
	byRewriting
	// byLateWriting opens the file on arrival, and writes only while it is set aside.
	byLateWriting
	// withTheSamePID rewrites the file with the bytes that it had.
	withTheSamePID
	takeoverKinds
)

// contestedLock is a dead lock that a new owner will take.
type contestedLock struct {
	path    string
	deadPID int
	when    arrival
	how     takeover
	// text is what the new owner wrote, once it has come.
	text string
}

type fakeReapTally struct {
	races, met, lost int
	byArrival        [arrivals]int
}

func (tally fakeReapTally) String() string {
	return fmt.Sprintf("%d reaps, %d met a new owner (%v while planning, after the plan, while judging again, before the copy, "+
		"after the copy, while set aside), %d locks lost", tally.races, tally.met, tally.byArrival, tally.lost)
}

// contestingKernel sends in the new owners of a batch of dead locks.
type contestingKernel struct {
	*fakekernel.Kernel
	t        *testing.T
	newOwner *fakekernel.Process
	tally    *fakeReapTally

	mu         sync.Mutex
	byDeadPID  map[int]*contestedLock
	locks      []*contestedLock
	judging    arrival
	lateWrites []func()
}

func (k *contestingKernel) Lookup(pid int) (proc.Process, proc.Presence) {
	p, presence := k.Kernel.Lookup(pid)
	k.mu.Lock()
	defer k.mu.Unlock()
	if lock := k.byDeadPID[pid]; lock != nil && lock.when == k.judging {
		k.take(lock)
	}
	return p, presence
}

func (k *contestingKernel) reach(step arrival) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, lock := range k.locks {
		if lock.when == step {
			k.take(lock)
		}
	}
	if step == whileSetAside {
		for _, write := range k.lateWrites {
			write()
		}
		k.lateWrites = nil
	}
}

func (k *contestingKernel) take(lock *contestedLock) {
	if lock.text != "" {
		return
	}
	lock.text = strconv.Itoa(k.newOwner.PID)
	k.tally.met++
	k.tally.byArrival[lock.when]++
	var err error
	switch lock.how {
	case withTheSamePID:
		k.SetNextPID(lock.deadPID)
		lock.text = strconv.Itoa(k.newOwner.Spawn(fakekernel.Spec{}).PID)
		writeAt(k.t, lock.path, lock.text, k.Now())
	case byLateWriting:
		var file *os.File
		file, err = os.OpenFile(lock.path, os.O_WRONLY|os.O_CREATE, 0o600)
		k.lateWrites = append(k.lateWrites, func() {
			defer file.Close()
			proctest.Must(k.t, file.Truncate(0))
			_, err := file.WriteString(lock.text)
			proctest.Must(k.t, err)
		})
	case byRenaming:
		proctest.Must(k.t, writeFile(lock.path+".new", lock.text, syscall.O_EXCL))
		fallthrough
	default:
		_, err = takeOver(lock.path, lock.text, lock.how)
	}
	proctest.Must(k.t, err)
}

// sweeper carries out a plan to reap.
type sweeper func(*testing.T, *Core, model.Plan) model.Result

func applyPlan(t *testing.T, core *Core, plan model.Plan) model.Result {
	return core.Apply(t.Context(), plan, nil)
}

// reapOnFakeKernel sweeps a batch of dead locks, each of which a new owner takes at a random step.
func reapOnFakeKernel(t *testing.T, home string, n int, random *rand.Rand, sweep sweeper, tally *fakeReapTally) {
	k := &contestingKernel{Kernel: fakekernel.New(), t: t, tally: tally, byDeadPID: map[int]*contestedLock{}}
	k.newOwner = k.Spawn(fakekernel.Spec{Exe: "/bin/server", NewSession: true, Env: map[string]string{"HOME": home}})
	core, dir := coreOn(t, k, home)
	for i := range n {
		lock := &contestedLock{
			path: filepath.Join(dir, strconv.Itoa(i)+".pid"), deadPID: 10_000 + i,
			when: arrival(random.IntN(int(arrivals))), how: takeover(random.IntN(int(takeoverKinds))),
		}
		writeAt(t, lock.path, strconv.Itoa(lock.deadPID), k.Now().Add(-time.Minute))
		k.locks, k.byDeadPID[lock.deadPID] = append(k.locks, lock), lock
	}
	// A reap takes its lock in the state folder, copies the files, and then stores the copies.
	guard, steps := core.Store.Guard, map[string]arrival{"locks": beforeTheCopy, "reaped": afterTheCopy}
	core.Store.Guard = func(dir string) error {
		if step, known := steps[filepath.Base(dir)]; known {
			k.reach(step)
		}
		return guard(dir)
	}
	plan := core.Plan(reapAll)
	k.reach(afterThePlan)
	k.judging = whileJudgingAgain
	// Virtual time passes only while the reap waits.
	timer := time.AfterFunc(time.Duration(1+random.Int64N(int64(locks.Quarantine)-1)), func() { k.reach(whileSetAside) })
	result := sweep(t, core, plan)
	if timer.Stop() {
		// This sweep did not wait, so the rest of the owners come too late to count.
		k.tally = &fakeReapTally{}
		k.reach(whileSetAside)
	}
	if result.Outcome != model.Done {
		t.Fatalf("%s: %s", result.Outcome, result.Summary)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	tally.races += n
	for _, lock := range k.locks {
		if content, _ := os.ReadFile(lock.path); lock.text != "" && string(content) != lock.text {
			tally.lost++
		}
	}
	if litter, _ := filepath.Glob(filepath.Join(dir, ".*")); len(litter) > 0 {
		t.Fatalf("the sweep left %v", litter)
	}
}

// raceReapsOnFakeKernel races this many reaps, and a few more that check and then remove.
func raceReapsOnFakeKernel(t *testing.T, reaps int) {
	const batch = 200
	economiseLongRun(t)
	race := func(t *testing.T, reaps int, sweep sweeper) (tally fakeReapTally) {
		home, random, note := proctest.MemoryDir(t), rand.New(rand.NewPCG(7, 8)), proctest.Progress(t, &tally)
		for ; tally.races < reaps; note() {
			inVirtualTime(t, func(t *testing.T) { reapOnFakeKernel(t, home, batch, random, sweep, &tally) })
		}
		return tally
	}
	t.Run("fake kernel, agentwall", func(t *testing.T) {
		if tally := race(t, reaps, applyPlan); tally.lost > 0 {
			t.Error("a live lock was lost")
		} else if tally.met < tally.races {
			t.Error("some new owners never came, so the harness no longer finds each step of a reap")
		}
	})
	t.Run("fake kernel, check and then remove", func(t *testing.T) {
		if race(t, proctest.Trials(batch, 10_000), checkThenRemove).lost == 0 {
			t.Error("a plain remove lost nothing, so this harness proves nothing")
		}
	})
}

// A long run has more of these after those on the real kernel.
func TestTrustReapsOnTheFakeKernelLoseNoLock(t *testing.T) { raceReapsOnFakeKernel(t, 2000) }
