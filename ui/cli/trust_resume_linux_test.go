package cli_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"agentwall/proc"
	"agentwall/proc/proctest"
	"agentwall/proc/starter"
)

// In each round two callers resume one session side by side, each twice in a row.
const (
	rivals          = 2
	triesEach       = 2
	resumesPerRound = rivals * triesEach
)

type resumeTally struct {
	done, refused, killed atomic.Int64
	// beside counts the resumes that ran while their rival's did, and met those that were refused for the rival's doing:
	// it held the session's lock, or had started the agent between their plan and its use.
	beside, met atomic.Int64
	// orphaned counts the agents that a resume started before it was killed.
	orphaned atomic.Int64
	// deaths counts the rounds, and doubled those that ended with more than one agent.
	deaths, doubled atomic.Int64
}

func (tally *resumeTally) String() string {
	done, refused, killed := tally.done.Load(), tally.refused.Load(), tally.killed.Load()
	return fmt.Sprintf("%d resumes, %d of them beside a rival: %d done, %d refused (%d by a rival under way), "+
		"%d killed (%d after they had started their agent); %d deaths, %d followed by two owners",
		done+refused+killed, tally.beside.Load(), done, refused, tally.met.Load(), killed, tally.orphaned.Load(), tally.deaths.Load(), tally.doubled.Load())
}

// resumesOf counts the agents that have ever been started for a session by a resume.
func (h home) resumesOf(id string) int { return strings.Count(h.Read("launches"), "--resume "+id) }

// expectOneResume resumes a session unless it is back already. The agent that then runs must be the Nth to have been started.
func (h home) expectOneResume(id string, n int) {
	h.t.Helper()
	h.resumeUnlessLive(id, n)
	if owners, sole := h.ownersAfter(id, n); !sole {
		h.t.Fatalf("the owners are %v, and %d agents were started, want one owner and %d", owners, h.resumesOf(id), n)
	}
}

// resumeUnlessLive asks again while no Nth agent has come. The starter of a killed resume may have had no order,
// and yet counts as the owner until it gets the CPU to exit.
func (h home) resumeUnlessLive(id string, n int) (resumed bool) {
	h.t.Helper()
	proctest.Eventually(h.t, "the session is back", func() bool {
		last := h.run("resume", id, "--detach", "--yes")
		if resumed = last.code == 0; !resumed {
			last.exits(3).complains("is live")
		}
		return resumed || h.resumesOf(id) >= n
	})
	return resumed
}

// ownersAfter waits for a session's Nth agent, and lists those that run. Sole says that it is alone, and that no later one was started.
func (h home) ownersAfter(id string, n int) (owners []proc.Identity, sole bool) {
	h.t.Helper()
	// A starter that is late could still become a second agent.
	proctest.Eventually(h.t, "every starter has started its agent or gone", func() bool {
		return h.resumesOf(id) >= n && len(h.runningWith(starter.Command)) == 0
	})
	owners = h.runningWith("--resume")
	return owners, len(owners) == 1 && h.resumesOf(id) == n
}

// runningWith lists the home's processes that have this first argument.
func (h home) runningWith(argument string) []proc.Identity {
	return slices.DeleteFunc(h.Processes(), func(id proc.Identity) bool {
		argv := proc.Native.Details(id.PID).Argv
		return len(argv) < 2 || argv[1] != argument
	})
}

// resumeRace is one session that rivals resume again and again.
type resumeRace struct {
	home
	id     string
	random *rand.Rand
	tally  *resumeTally
	// begun and ended count its resumes.
	begun, ended atomic.Int64
}

// resume runs one resume, and kills it at its Nth step if it gets that far.
func (r *resumeRace) resume(n int) (done bool) {
	var complaint strings.Builder
	cmd := r.command("resume", r.id, "--detach", "--yes")
	cmd.Stderr = &complaint
	endedBefore := r.ended.Load()
	r.begun.Add(1)
	run, err := killAtStep(cmd, n)
	if r.begun.Load()-endedBefore > 1 {
		r.tally.beside.Add(1)
	}
	r.ended.Add(1)
	r.t.Cleanup(run.removeSockets)
	switch {
	case err == nil && run.killed:
		r.tally.killed.Add(1)
	case err == nil && run.code == 0:
		r.tally.done.Add(1)
		return true
	case err == nil && run.code == 3:
		if r.tally.refused.Add(1); refusedForRival.MatchString(complaint.String()) {
			r.tally.met.Add(1)
		}
	default:
		r.t.Errorf("a resume exited %d (%v): %s%s", run.code, err, &complaint, r.run("log").stdout)
	}
	return false
}

var refusedForRival = regexp.MustCompile(`another resume of this session is under way|things changed after the plan was made`)

// race lets rivals resume the dead session. Three in four are killed at one of so many steps, if they get that far.
func (r *resumeRace) race(steps int) (anyDone bool) {
	var all sync.WaitGroup
	var done atomic.Int64
	for range rivals {
		delay := time.Duration(r.random.IntN(1<<r.random.IntN(9))) * time.Millisecond
		var killAt [triesEach]int
		for i := range killAt {
			killAt[i] = min(1, r.random.IntN(4)) * (1 + r.random.IntN(steps))
		}
		all.Go(func() {
			time.Sleep(delay)
			for _, n := range killAt {
				if r.resume(n) {
					done.Add(1)
				}
			}
		})
	}
	all.Wait()
	if done.Load() > 1 {
		r.t.Errorf("%d resumes of one death were done", done.Load())
	}
	return done.Load() > 0
}

// rounds resumes the session again and again, and kills its agent in between.
func (r *resumeRace) rounds(rounds int, note func()) {
	whole, err := killAtStep(r.command("resume", r.id, "--detach", "--yes"), 0)
	if err != nil || whole.code != 0 {
		r.t.Fatalf("left alone, a resume exited %d (%v)", whole.code, err)
	}
	owners, _ := r.ownersAfter(r.id, 1)
	for round := range rounds {
		// Only one resume can retire a dead marker, which keeps out a rival too. After TERM there is none.
		r.endOwner(owners[0], []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL}[round%2])
		if !r.race(len(whole.steps)) && !r.resumeUnlessLive(r.id, round+2) {
			r.tally.orphaned.Add(1)
		}
		var sole bool
		owners, sole = r.ownersAfter(r.id, round+2)
		if r.tally.deaths.Add(1); !sole {
			r.tally.doubled.Add(1)
			r.t.Fatalf("the owners are %v, and %d agents were started, want one owner and %d", owners, r.resumesOf(r.id), round+2)
		}
		note()
	}
}

// endOwner ends an agent once it has claimed its session.
func (h home) endOwner(id proc.Identity, signal syscall.Signal) {
	owner := h.Adopt(id.PID)
	proctest.Eventually(h.t, "the agent has written its marker", func() bool {
		return strings.HasSuffix(h.Read(".claude/sessions/"+owner.Number()+".json"), "}")
	})
	owner.Signal(signal)
	owner.Wait()
}

// checkThenLaunch has rivals each start the agent unless its session is live. It reports whether that gave one owner.
func (h home) checkThenLaunch() (sole bool) {
	id, _ := h.dead("billing", 0)
	var all sync.WaitGroup
	for range rivals {
		all.Go(func() {
			if h.run("check", id).code != 0 {
				h.Start(proctest.Bin("claude"), "--resume", id)
			}
		})
	}
	all.Wait()
	_, sole = h.ownersAfter(id, 1)
	return sole
}

func TestTrustResumesThatRaceOrAreKilledStartOneAgent(t *testing.T) {
	t.Parallel()
	// Thousands of scans are much quicker where they see none of the machine's other processes.
	if proctest.Long() && !proctest.InNamespace(t) {
		return
	}
	needTracing(t)
	proctest.Need(t, "tmux")
	t.Run("check and then launch", func(t *testing.T) {
		deaths, doubled := 0, 0
		for ; deaths < proctest.Trials(1, 20) || doubled == 0 && deaths < 100; deaths++ {
			t.Run(fmt.Sprint("home ", deaths), func(t *testing.T) {
				if !newHome(t).checkThenLaunch() {
					doubled++
				}
			})
		}
		if t.Logf("%d deaths, %d followed by two owners", deaths, doubled); doubled == 0 {
			t.Error("a plain launch never made two owners, so this harness proves nothing")
		}
	})
	t.Run("agentwall", func(t *testing.T) {
		// A resume mostly waits, so several homes are at work at once.
		const homesAtOnce = 6
		var tally resumeTally
		rounds, note := proctest.Trials(1, 10), proctest.Progress(t, &tally)
		homes := proctest.Trials(resumesPerRound, proctest.Scaled(10_000)) / resumesPerRound / rounds
		// A home that fails does not hold up the rest.
		sideBySide(homesAtOnce, homes, func(i int) {
			t.Run(fmt.Sprint("home ", i), func(t *testing.T) {
				race := resumeRace{home: newHome(t), random: rand.New(rand.NewPCG(11, uint64(i))), tally: &tally}
				race.id, _ = race.dead("billing", 0)
				race.rounds(rounds, note)
			})
		})
		if proctest.Long() && tally.met.Load() == 0 {
			t.Error("no resume met its rival, so this proves nothing")
		}
	})
}
