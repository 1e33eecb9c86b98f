package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/proc/proctest"
)

const stateDir = ".local/state/agentwall/"

// interruption is one command that is killed.
type interruption struct {
	// action is the one that the command takes.
	action  model.Action
	prepare func(home) trial
}

// noAction is for a command that only writes to the state folder.
const noAction model.Action = ""

// trial is a command in a home that has been set up for it.
type trial struct {
	args, env []string
	// exits is its code if it is left alone.
	exits int
	// victim is the first argument of a child to kill in the command's place, if any.
	victim string
	// meanwhile, if set, gives a command that runs on something to do, and then asks it to go.
	meanwhile func(*tracer)
	// finish is what a person does next, and checks the outcome.
	finish func()
}

func TestEveryActionIsKilledInSomeTrial(t *testing.T) {
	t.Parallel()
	untried := act.Names()
	for _, command := range interruptions {
		untried = slices.DeleteFunc(untried, func(name model.Action) bool { return name == command.action })
	}
	if len(untried) > 0 {
		t.Errorf("the table of interruptions has no command for %v", untried)
	}
}

type killTally struct{ commands, kills atomic.Int64 }

func (tally *killTally) String() string {
	return fmt.Sprintf("%d commands done, %d kills", tally.commands.Load(), tally.kills.Load())
}

// A short run kills three commands at one step each. A long one kills every command at every step.
func TestTrustAKillAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	// Thousands of scans are much quicker where they see none of the machine's other processes.
	if proctest.Long() && !proctest.InNamespace(t) {
		return
	}
	needTracing(t)
	names := slices.Sorted(maps.Keys(interruptions))
	// The watcher's trials wait longest, so they go first.
	slices.Reverse(names)
	if !proctest.Long() {
		names = []string{"reap", "stop", "usage"}
	}
	var tally killTally
	note := proctest.Progress(t, &tally)
	sideBySide(3, len(names), func(i int) {
		t.Run(names[i], func(t *testing.T) {
			command := interruptions[names[i]]
			steps := len(interrupt(t, command, 0).steps)
			if steps == 0 {
				proctest.Unavailable(t, "the command did not run")
			}
			first, last, kills := 1, 2*steps, 0
			if !proctest.Long() {
				first = 1 + steps/3 + rand.New(rand.NewPCG(9, uint64(i))).IntN(1+steps/3)
				last = first
			}
			// The number of steps can differ a little from run to run, so this goes on until a run gets to its end.
			for n := first; n <= last; n++ {
				if interrupt(t, command, n).killed {
					kills++
					tally.kills.Add(1)
				} else if n > steps {
					break
				}
				note()
			}
			tally.commands.Add(1)
			if t.Logf("killed at %d steps; left alone, it took %d", kills, steps); kills == 0 {
				t.Error("it was never killed")
			}
		})
	})
}

// sideBySide has a few workers share some jobs, since each job mostly waits.
func sideBySide(workers, jobs int, do func(job int)) {
	var all sync.WaitGroup
	var taken atomic.Int64
	for range workers {
		all.Go(func() {
			for job := int(taken.Add(1)); job <= jobs; job = int(taken.Add(1)) {
				do(job - 1)
			}
		})
	}
	all.Wait()
}

// interrupt runs one command in a new home, kills it at its Nth step, and checks what the next runs find.
func interrupt(t *testing.T, command interruption, n int) (run traced) {
	t.Run(fmt.Sprint("step ", n), func(t *testing.T) {
		h := newHome(t)
		trial := command.prepare(h)
		before, cmd := h.remembered(), h.command(trial.args...)
		cmd.Env = append(cmd.Env, trial.env...)
		tracer, err := startTracer(cmd, trial.victim, n)
		proctest.Must(t, err)
		if trial.meanwhile != nil {
			trial.meanwhile(tracer)
		}
		run, err = tracer.wait()
		t.Cleanup(run.removeSockets)
		proctest.Must(t, err)
		defer func() {
			if t.Failed() {
				t.Logf("its steps were %v", run.steps)
			}
		}()
		if !run.killed && run.code != trial.exits {
			t.Fatalf("%q exited %d", trial.args, run.code)
		}
		if n == 0 {
			h.expectTaken(command.action, before)
		}
		h.expectOpensWhole(before)
		trial.finish()
		h.expectOpensWhole(before)
		if aside := h.filesLike(".agentwall-*"); len(aside) > 0 {
			t.Errorf("these are still set aside: %v", aside)
		}
	})
	return run
}

// expectTaken wants a command to have taken the action that the table says, as far as the history can tell.
func (h home) expectTaken(action model.Action, before remembered) {
	h.t.Helper()
	if action == noAction || act.TraitsOf(model.Request{Action: action}).Unlogged {
		return
	}
	isAction := func(event string) bool { return gjson.Get(event, "action").Str == string(action) }
	if added := h.remembered().events[len(before.events):]; !slices.ContainsFunc(added, isAction) {
		h.t.Errorf("the command did not %s: it logged %v", action, added)
	}
}

// logged lists the events of some kinds as agentwall reads them.
func (h home) logged(kinds ...model.EventKind) []model.Event {
	events := parseEvents(h.run("log", "--json").exits(0).stdout)
	return slices.DeleteFunc(events, func(e model.Event) bool { return !slices.Contains(kinds, e.Kind) })
}

// remembered is what a state folder holds: the lines of its history, and the ledger's record of each session.
type remembered struct {
	events  []string
	records map[string]gjson.Result
}

func (h home) remembered() remembered {
	return remembered{
		events:  slices.Collect(strings.Lines(h.Read(stateDir+"history.1.jsonl") + h.Read(stateDir+"history.jsonl"))),
		records: gjson.Parse(h.Read(stateDir + "sessions.json")).Map(),
	}
}

// expectOpensWhole wants a next run that has no complaint, and still has every event and every session of before.
func (h home) expectOpensWhole(before remembered) {
	h.t.Helper()
	wall := decode[model.Snapshot](h.run("ls", "--json").exits(0))
	if len(wall.Problems) > 0 {
		h.t.Errorf("the next run complains: %+v", wall.Problems)
	}
	logged := h.run("log", "--json").exits(0).stdout
	for _, event := range before.events {
		if at := gjson.Get(event, "time").Raw; !strings.Contains(logged, `"time":`+at) {
			h.t.Errorf("the history lost %.200s", event)
		}
	}
	now := h.remembered()
	for id, record := range before.records {
		// Once an undo has brought back a marker, the ledger may leave the session to that.
		hasMarker := slices.ContainsFunc(wall.Sessions, func(row model.Session) bool { return row.ID == id && len(row.Claims) > 0 })
		if !now.records[id].Exists() && hasMarker && !record.Get("pinned").Bool() && !record.Get("flags").Exists() {
			continue
		}
		for _, field := range []string{"session_id", "root", "cwd", "flags"} {
			if was, is := record.Get(field).Raw, now.records[id].Get(field).Raw; was != "" && is != was {
				h.t.Errorf("the %s of %s was %s, and is %q", field, id, was, is)
			}
		}
	}
	if damaged := h.filesLike("*.damaged"); len(damaged) > 0 {
		h.t.Errorf("these could not be read: %v", damaged)
	}
	for _, path := range h.filesLike("[^.]*.json") {
		if content, _ := os.ReadFile(path); strings.Contains(path, stateDir) && !json.Valid(content) {
			h.t.Errorf("%s is not whole: %q", path, content)
		}
	}
}

// filesLike lists the files of the home whose names match a pattern.
func (h home) filesLike(pattern string) (paths []string) {
	_ = filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, _ error) error {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
