package cli_test

import (
	"fmt"
	"math/rand/v2"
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
	// orphaned counts the agents that a resume started before it was killed.
	orphaned atomic.Int64
}

// resumesOf counts the agents that have ever been started for a session by a resume.
func (h home) resumesOf(id string) int { return strings.Count(h.Read("launches"), "--resume "+id) }

// expectOneResume resumes a session unless it is back already. The agent that then runs must be the Nth to have been started.
// It reports whether that took the resume.
func (h home) expectOneResume(id string, n int) (resumed bool) {
	h.t.Helper()
	last := h.run("resume", id, "--detach", "--yes")
	if last.code != 0 {
		last.exits(3).complains("is live")
	}
	// A starter that is late could still become a second agent.
	proctest.Eventually(h.t, "every starter has started its agent or gone", func() bool {
		return h.resumesOf(id) >= n && len(h.runningWith(starter.Command)) == 0
	})
	if owners := h.runningWith("--resume"); len(owners) != 1 || h.resumesOf(id) != n {
		h.t.Fatalf("the owners are %v, and %d agents were started, want one owner and %d", owners, h.resumesOf(id), n)
	}
	return last.code == 0
}

// runningWith lists the home's processes that have this first argument.
func (h home) runningWith(argument string) []proc.Identity {
	return slices.DeleteFunc(h.Processes(), func(id proc.Identity) bool {
		argv := proc.Native.Details(id.PID).Argv
		return len(argv) < 2 || argv[1] != argument
	})
}

// raceResumes lets rivals resume a dead session. Three in four are killed at one of so many steps, if they get that far.
func (h home) raceResumes(id string, steps int, random *rand.Rand, tally *resumeTally) (anyDone bool) {
	var all sync.WaitGroup
	var done atomic.Int64
	for range rivals {
		delay := time.Duration(random.IntN(1<<random.IntN(9))) * time.Millisecond
		var killAt [triesEach]int
		for i := range killAt {
			killAt[i] = min(1, random.IntN(4)) * (1 + random.IntN(steps))
		}
		all.Go(func() {
			time.Sleep(delay)
			for _, n := range killAt {
				switch run, err := killAtStep(h.command("resume", id, "--detach", "--yes"), n); {
				case err == nil && run.killed:
					tally.killed.Add(1)
				case err == nil && run.code == 0:
					done.Add(1)
				case err == nil && run.code == 3:
					tally.refused.Add(1)
				default:
					h.t.Errorf("a resume exited %d (%v): %s", run.code, err, h.run("log").stdout)
				}
			}
		})
	}
	all.Wait()
	if tally.done.Add(done.Load()); done.Load() > 1 {
		h.t.Errorf("%d resumes of one death were done", done.Load())
	}
	return done.Load() > 0
}

// resumeRounds resumes one session again and again, and kills its agent in between.
func (h home) resumeRounds(rounds int, random *rand.Rand, tally *resumeTally) {
	id, _ := h.dead("billing", 0)
	whole, err := killAtStep(h.command("resume", id, "--detach", "--yes"), 0)
	if err != nil || whole.code != 0 {
		h.t.Fatalf("left alone, a resume exited %d (%v)", whole.code, err)
	}
	for round := range rounds {
		// Only one resume can retire a dead marker, which keeps out a rival too. After TERM there is none.
		owner := h.Adopt(h.liveOwner(id).PID)
		owner.Signal([]syscall.Signal{syscall.SIGTERM, syscall.SIGKILL}[round%2])
		owner.Wait()
		anyDone := h.raceResumes(id, len(whole.steps), random, tally)
		if resumed := h.expectOneResume(id, round+2); !resumed && !anyDone {
			tally.orphaned.Add(1)
		}
	}
}

func TestTrustResumesThatRaceOrAreKilledStartOneAgent(t *testing.T) {
	t.Parallel()
	// Thousands of scans are much quicker where they see none of the machine's other processes.
	if proctest.Long() && !proctest.InNamespace(t) {
		return
	}
	needTracing(t)
	proctest.Need(t, "tmux")
	// A resume mostly waits, so several homes are at work at once.
	const homesAtOnce = 4
	rounds := proctest.Trials(1, 10)
	homes := proctest.Trials(resumesPerRound, 10_000) / resumesPerRound / rounds
	var tally resumeTally
	var workers sync.WaitGroup
	for worker := range homesAtOnce {
		workers.Go(func() {
			for i := worker; i < homes && !t.Failed(); i += homesAtOnce {
				t.Run(fmt.Sprint("home ", i), func(t *testing.T) { newHome(t).resumeRounds(rounds, rand.New(rand.NewPCG(11, uint64(i))), &tally) })
			}
		})
	}
	workers.Wait()
	t.Logf("%d resumes: %d done, %d refused, %d killed, and %d of those after they had started their agent",
		tally.done.Load()+tally.refused.Load()+tally.killed.Load(), tally.done.Load(), tally.refused.Load(), tally.killed.Load(), tally.orphaned.Load())
}
