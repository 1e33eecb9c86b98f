package act

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// witness starts a process with every signal blocked, so that each leaves a
// trace: it is pending, or the process is suspended or dead.
func (f *fixture) witness(sleep string) proc.Identity {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0] = 1<<31 - 1
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &all, &before)
	pid, err := syscall.ForkExec(sleep, []string{"sleep", "600"}, &syscall.ProcAttr{Env: f.Env(), Sys: &syscall.SysProcAttr{Setsid: true}})
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	if err != nil {
		f.t.Error(err)
	}
	p, _ := proc.Lookup(pid)
	return p.Identity
}

var signalTrace = regexp.MustCompile(`(?m)^(State:\s+[TZX]|(Sig|Shd)Pnd:\s+0*[1-9a-f])`)

func signalled(id proc.Identity) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id.PID))
	return err != nil || signalTrace.Match(status)
}

// collect ends a child and frees its number, which until then can be nobody else's.
func collect(id proc.Identity) {
	if id.PID > 1 {
		_ = syscall.Kill(id.PID, syscall.SIGKILL)
		_, _ = syscall.Wait4(id.PID, nil, 0, nil)
	}
}

// heir is the plan for one owner's number: when it passes to a bystander.
type heir struct {
	// before is the signal that the handover precedes, counted from 0.
	before int
	// free lets the handover and the signal run side by side, the signal after this delay.
	free  bool
	delay time.Duration

	sent      int
	bystander proc.Identity
}

type stopTally struct {
	stops, reused, inWindow, free, hit int
	bySignal                           [stopSignals]int
}

func (tally stopTally) String() string {
	return fmt.Sprintf("%d stops, %d pids reused (%d between the last look and the signal: %v before STOP, TERM, CONT, STOP, KILL; "+
		"%d beside the signal), %d bystanders signalled", tally.stops, tally.reused, tally.inWindow, tally.bySignal, tally.free, tally.hit)
}

// raceStops stops a batch of owners, each of which dies and loses its number after the core's last look at it.
func (f *fixture) raceStops(n int, random *rand.Rand, deliver func(proc.Identity, syscall.Signal) error, tally *stopTally) {
	sleep := proctest.Need(f.t, "sleep")
	heirs, request := map[proc.Identity]*heir{}, model.Request{Action: model.Stop, Grace: time.Millisecond}
	for i := range n {
		owner := f.witness(sleep)
		heirs[owner] = &heir{before: random.IntN(stopSignals), free: random.IntN(5) == 0, delay: time.Duration(random.IntN(1500)) * time.Microsecond}
		forms := []string{strconv.Itoa(owner.PID), fmt.Sprintf(`{"pid":%d,"procStart":"%d"}`, owner.PID, owner.Start)}
		request.Targets = append(request.Targets, f.Write(fmt.Sprintf("run/%d.lock", i), forms[i%2]))
	}
	// Start times count in ticks of 10 ms, and no real pid counter wraps within one.
	time.Sleep(20 * time.Millisecond)
	// A process shows its environment, by which its home is known, only once it has had the CPU.
	for owner := range heirs {
		proctest.Eventually(f.t, "an owner has started", func() bool { return len(proc.WholeEnvironment(owner)) > 0 })
	}
	f.Signal = func(id proc.Identity, signal syscall.Signal) error {
		h := heirs[id]
		if h == nil {
			f.t.Errorf("%s is no owner, and was to be sent %v", id, signal)
			return deliver(id, signal)
		}
		if h.sent++; h.sent-1 != h.before {
			return deliver(id, signal)
		}
		var handover sync.WaitGroup
		defer handover.Wait()
		handover.Go(func() {
			collect(id)
			if err := os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(id.PID-1)), 0); err != nil {
				f.t.Error(err)
			}
			h.bystander = f.witness(sleep)
		})
		if h.free {
			spin(h.delay, func() {})
		} else {
			handover.Wait()
		}
		return deliver(id, signal)
	}
	f.do(request)
	for owner, h := range heirs {
		tally.stops++
		if proc.Running(owner) || h.bystander.IsZero() {
			f.t.Fatalf("%s got %d signals, and runs: %v", owner, h.sent, proc.Running(owner))
		}
		if signalled(h.bystander) {
			tally.hit++
		}
		collect(h.bystander)
		// A new thread of the test can take the number first.
		if h.bystander.PID != owner.PID {
			continue
		}
		if tally.reused++; h.free {
			tally.free++
		} else {
			tally.inWindow++
			tally.bySignal[h.before]++
		}
	}
}

func TestTrustAWitnessShowsEverySignal(t *testing.T) {
	f := newFixture(t)
	for _, signals := range [][]syscall.Signal{nil, {syscall.SIGSTOP}, {syscall.SIGCONT}, {syscall.SIGSTOP, syscall.SIGCONT}, {syscall.SIGTERM}, {syscall.SIGKILL}} {
		id := f.witness(proctest.Need(t, "sleep"))
		for _, signal := range signals {
			_ = proc.Signal(id, signal)
		}
		if !proctest.Within(10*time.Second, func() bool { return signalled(id) == (len(signals) > 0) }) {
			t.Errorf("after %v, it shows a signal: %v", signals, signalled(id))
		}
		collect(id)
	}
}

func TestTrustStopsRacingPidReuseHitNoBystander(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	race := func(t *testing.T, tally *stopTally, wantsMore func(done int) bool, deliver func(proc.Identity, syscall.Signal) error) {
		f, random, note := newFixture(t), rand.New(rand.NewPCG(1, 2)), proctest.Progress(t, tally)
		for ; wantsMore(tally.stops); note() {
			f.raceStops(50, random, deliver, tally)
		}
		if tally.inWindow < tally.stops/2 {
			t.Error("too few handovers fell in the window")
		}
	}
	// The core has just checked the identity, so this is check-then-kill.
	plain := func(id proc.Identity, signal syscall.Signal) error {
		_ = syscall.Kill(id.PID, signal)
		// A bystander suspended before its exec would hold up its parent for ever. CONT leaves a trace too.
		if signal == syscall.SIGSTOP {
			_ = syscall.Kill(id.PID, syscall.SIGCONT)
		}
		return nil
	}
	var ours, control stopTally
	t.Run("real kernel, check and then kill", func(t *testing.T) {
		if race(t, &control, func(done int) bool { return done < proctest.Trials(50, 1000) }, plain); control.hit == 0 {
			t.Error("a plain kill hit nobody, so this harness proves nothing")
		}
	})
	t.Run("real kernel, agentwall", func(t *testing.T) {
		if race(t, &ours, realRaces(t, 100), proc.Signal); ours.hit > 0 {
			t.Error("a bystander was signalled")
		}
	})
	if ours.stops < allRaces {
		raceStopsOnFakeKernel(t, allRaces-ours.stops)
	}
}
