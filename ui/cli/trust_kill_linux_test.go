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
	"testing"

	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/proc/proctest"
)

const stateDir = ".local/state/agentwall/"

// interruption sets a home up for a command that will be killed. Finish is what a person does next, and checks the outcome.
type interruption func(h home) (args []string, finish func())

// A short run kills three commands at one step each. A long one kills every command at every step.
func TestTrustAKillAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	// Thousands of scans are much quicker where they see none of the machine's other processes.
	if proctest.Long() && !proctest.InNamespace(t) {
		return
	}
	needTracing(t)
	names := slices.Sorted(maps.Keys(interruptions))
	if !proctest.Long() {
		names = []string{"reap", "stop", "usage"}
	}
	kills, random := 0, rand.New(rand.NewPCG(9, 10))
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			steps := len(interrupt(t, interruptions[name], 0).steps)
			if steps == 0 {
				proctest.Unavailable(t, "the command did not run")
			}
			first, last := 1, 2*steps
			if !proctest.Long() {
				first = 1 + steps/3 + random.IntN(1+steps/3)
				last = first
			}
			// The number of steps can differ a little from run to run, so this goes on until a run gets to its end.
			for n := first; n <= last; n++ {
				if interrupt(t, interruptions[name], n).killed {
					kills++
				} else if n > steps {
					break
				}
			}
		})
	}
	t.Logf("%d commands were killed at %d steps in all", len(names), kills)
}

// interrupt runs one command in a new home, kills it at its Nth step, and checks what the next runs find.
func interrupt(t *testing.T, prepare interruption, n int) (run traced) {
	t.Run(fmt.Sprint("step ", n), func(t *testing.T) {
		h := newHome(t)
		args, finish := prepare(h)
		before := h.remembered()
		var err error
		run, err = killAtStep(h.command(args...), n)
		proctest.Must(t, err)
		defer func() {
			if t.Failed() {
				t.Logf("its steps were %v", run.steps)
			}
		}()
		if !run.killed && run.code != 0 {
			t.Fatalf("%q exited %d", args, run.code)
		}
		h.expectOpensWhole(before)
		finish()
		h.expectOpensWhole(before)
		if aside := h.filesLike(".agentwall-*"); len(aside) > 0 {
			t.Errorf("these are still set aside: %v", aside)
		}
	})
	return run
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
