package act

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// stopSignals counts what a stop sends to a process that will not go: STOP, TERM, CONT, STOP, KILL.
const stopSignals = 5

// reusingKernel lets an owner die, and gives its pid to a bystander, just before a chosen call about that pid.
type reusingKernel struct {
	*fakekernel.Kernel
	shell   *fakekernel.Process
	reuses  map[int]*pidReuse
	byPID   bool
	tally   *fakeStopTally
	signals int
}

// pidReuse says when one owner loses its pid: after it has been sent some signals, and then read some times.
// A signal that comes before the last of those reads finds the pid reused too.
type pidReuse struct {
	owner          *fakekernel.Process
	signals, reads int
	// fromTheStart counts the reads of Plan and of Apply's scan too, and not only those after the stop's first signal.
	fromTheStart bool
	// withChild gives the bystander a child, which a stop could take for the owner's.
	withChild bool
}

type fakeStopTally struct {
	stops, beforeRead, beforeSignal, refused, hit int
}

func (tally fakeStopTally) String() string {
	return fmt.Sprintf("%d stops, %d pids reused (%d just before a signal, %d just before a read), %d stops refused, %d bystanders signalled",
		tally.stops, tally.beforeRead+tally.beforeSignal, tally.beforeSignal, tally.beforeRead, tally.refused, tally.hit)
}

func (k *reusingKernel) handOver(r *pidReuse) {
	delete(k.reuses, r.owner.PID)
	r.owner.Die(syscall.SIGKILL)
	k.SetNextPID(r.owner.PID)
	if bystander := k.shell.Spawn(fakekernel.Spec{Exe: "/bin/server", NewSession: true}); r.withChild {
		bystander.Spawn(fakekernel.Spec{Exe: "/bin/worker"})
	}
}

func (k *reusingKernel) beforeRead(pid int) {
	if r := k.reuses[pid]; r != nil && r.signals == 0 && (r.fromTheStart || k.signals > 0) {
		if r.reads--; r.reads < 0 {
			k.tally.beforeRead++
			k.handOver(r)
		}
	}
}

func (k *reusingKernel) Signal(id proc.Identity, signal syscall.Signal) error {
	k.signals++
	if r := k.reuses[id.PID]; r != nil {
		if r.signals--; r.signals < 0 {
			k.tally.beforeSignal++
			k.handOver(r)
		}
	}
	if k.byPID {
		now, _ := k.Kernel.Lookup(id.PID)
		id = now.Identity
	}
	return k.Kernel.Signal(id, signal)
}

func (k *reusingKernel) Lookup(pid int) (proc.Process, proc.Presence) {
	k.beforeRead(pid)
	return k.Kernel.Lookup(pid)
}

func (k *reusingKernel) Program(pid int, want proc.Want) (proc.Program, bool) {
	k.beforeRead(pid)
	return k.Kernel.Program(pid, want)
}

func (k *reusingKernel) Details(pid int) proc.Details {
	k.beforeRead(pid)
	return k.Kernel.Details(pid)
}

func (k *reusingKernel) UID(pid int) (int, bool) {
	k.beforeRead(pid)
	return k.Kernel.UID(pid)
}

// Now moves the clock on, so that the grace period comes to an end.
func (k *reusingKernel) Now() time.Time {
	k.Advance(time.Millisecond)
	return k.Kernel.Now()
}

// stopOnFakeKernel stops some owners that ignore TERM with one plan. An owner that is lost before the first signal makes
// the whole plan be refused, so only one that is stopped alone can be lost that early.
func stopOnFakeKernel(t *testing.T, home string, owners int, random *rand.Rand, byPID bool, tally *fakeStopTally) {
	k := &reusingKernel{Kernel: fakekernel.New(), reuses: map[int]*pidReuse{}, byPID: byPID, tally: tally}
	k.shell = k.Spawn(fakekernel.Spec{Exe: "/bin/bash", NewSession: true, Cwd: home, Env: map[string]string{"HOME": home}})
	core, dir := coreOn(t, k, home)
	request, started := model.Request{Action: model.Stop, Grace: time.Millisecond}, map[proc.Identity]*fakekernel.Process{}
	for i := range owners {
		owner := k.shell.Spawn(fakekernel.Spec{Exe: "/bin/server", NewSession: true})
		owner.Handle(syscall.SIGTERM, func() {})
		r := &pidReuse{owner: owner, signals: random.IntN(stopSignals), reads: random.IntN(8), withChild: random.IntN(4) == 0}
		if owners == 1 {
			r.signals, r.reads, r.fromTheStart = 0, random.IntN(16), true
		}
		k.reuses[owner.PID], started[owner.Identity] = r, owner
		forms := []string{strconv.Itoa(owner.PID), fmt.Sprintf(`{"pid":%d,"procStart":"%d"}`, owner.PID, owner.Start)}
		path := filepath.Join(dir, strconv.Itoa(i)+".lock")
		writeAt(t, path, forms[random.IntN(len(forms))], k.Now())
		request.Targets = append(request.Targets, path)
	}
	// A bare pid cannot tell its owner from a process that started within two seconds of the claim.
	k.Advance(3 * time.Second)
	// The reader of claims goes by the other clock, and reads a file again at each scan for as long as that is so new.
	time.Sleep(3 * time.Second)
	result := core.Apply(t.Context(), core.Plan(request), nil)
	if result.Outcome == model.Refused && owners == 1 && len(k.reuses) == 0 {
		tally.refused++
	} else if result.Outcome != model.Done {
		t.Fatalf("%s: %s", result.Outcome, result.Summary)
	}
	tally.stops += owners
	hit := map[proc.Identity]bool{}
	for _, sent := range k.Signals() {
		if started[sent.To] == nil {
			hit[sent.To] = true
		}
	}
	tally.hit += len(hit)
	for _, owner := range started {
		if owner.Ended() == nil {
			t.Fatalf("%s survived: %s", owner.Identity, result.Summary)
		}
	}
}

// raceStopsOnFakeKernel races this many stops, and a few more that signal by pid.
func raceStopsOnFakeKernel(t *testing.T, stops int) {
	// A smaller batch pays more for each scan's search of the home, and a larger one for matching rows with jobs.
	const batch = 99
	economiseLongRun(t)
	race := func(t *testing.T, stops int, byPID bool) (hit int) {
		var tally fakeStopTally
		home, random, note := proctest.MemoryDir(t), rand.New(rand.NewPCG(5, 6)), proctest.Progress(t, &tally)
		for ; tally.stops < stops; note() {
			inVirtualTime(t, func(t *testing.T) {
				stopOnFakeKernel(t, home, batch, random, byPID, &tally)
				stopOnFakeKernel(t, home, 1, random, byPID, &tally)
			})
		}
		if tally.beforeRead+tally.beforeSignal < tally.stops*9/10 {
			t.Error("too few stops met a reused pid")
		}
		return tally.hit
	}
	t.Run("fake kernel, agentwall", func(t *testing.T) {
		if race(t, stops, false) > 0 {
			t.Error("a bystander was signalled")
		}
	})
	t.Run("fake kernel, check and then kill", func(t *testing.T) {
		if race(t, proctest.Trials(100, 10_000), true) == 0 {
			t.Error("a plain kill hit nobody, so this harness proves nothing")
		}
	})
}

// A long run has more of these after those on the real kernel.
func TestTrustStopsOnTheFakeKernelHitNoBystander(t *testing.T) { raceStopsOnFakeKernel(t, 500) }
