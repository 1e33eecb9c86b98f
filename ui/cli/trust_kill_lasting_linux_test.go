package cli_test

import (
	"slices"
	"strings"
	"syscall"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// watchADeath has a watcher note a new session, count a model call, log a death and send its notice. However far it gets,
// the next watcher must finish that: the death is logged once, and the notice is delivered under one key.
func (h home) watchADeath() trial {
	session, _ := h.working()
	newcomer := h.Claude(proctest.Claude{Name: "newcomer"})
	h.spend(proctest.ClaudeCall{Session: proctest.UUID(), Cwd: "/work/api", Input: 7})
	options := []string{"--down-after", "1s", "--alert-command", `cat >~/alert.$$ && mv ~/alert.$$ ~/delivered.$$`}
	about := func(events []model.Event) []model.Event {
		return slices.DeleteFunc(events, func(e model.Event) bool {
			return !slices.ContainsFunc(e.Sessions, func(s model.EventSession) bool { return s.ID == session.RowID })
		})
	}
	notices := func() (all []model.Event) {
		for _, path := range h.filesLike("delivered.*") {
			all = append(all, parseEvents(h.Read(strings.TrimPrefix(path, h.Dir))+"\n")...)
		}
		return about(all)
	}
	deaths := func() []model.Event { return about(h.logged(endings...)) }
	reported := func() bool { return len(notices()) > 0 && len(deaths()) > 0 }
	return trial{
		args: append([]string{"watch"}, options...),
		meanwhile: func(watcher *tracer) {
			watcher.await(h.t, "the new session is in the ledger", func() bool { return h.remembered().records[newcomer.RowID].Exists() })
			session.Kill()
			watcher.await(h.t, "the death is reported, and the call is in the index", func() bool {
				return len(notices()) > 0 && h.Read(stateDir+"usage-1.index") != ""
			})
			watcher.signal(syscall.SIGINT)
		},
		finish: func() {
			next := h.watch("out", options...)
			proctest.Eventually(h.t, "the death is logged, and its notice delivered", reported)
			next.Signal(syscall.SIGINT)
			next.Wait()
			if logged := deaths(); len(logged) != 1 || logged[0].Kind != model.EventDown {
				h.t.Errorf("the death was logged as %+v", logged)
			}
			if sent := notices(); slices.ContainsFunc(sent, func(e model.Event) bool { return e.Key != sent[0].Key }) {
				h.t.Errorf("one death has several notices: %+v", sent)
			}
			h.expectResumable(session.ID)
			h.run("usage", "--json").exits(0).prints(`"totals":\{[^}]*"input_tokens":7\b`)
		},
	}
}

// runAgent has a run take its name, start an agent, and end that one's tree at TERM. Whichever of its two processes
// is killed, nothing of the tree may be left, the name must be free, and an agent that was up can be resumed.
func (h home) runAgent(killGuardian bool) trial {
	h.withPast()
	id, wasUp := proctest.UUID(), false
	named := []string{"run", "--name", "nightly", "--"}
	trial := trial{
		args:  slices.Concat(named, []string{"claude", "--session-id", id, "--model", "opus"}),
		env:   []string{"STANDIN_TOOL=exec sleep 600"},
		exits: 128 + int(syscall.SIGTERM),
		meanwhile: func(front *tracer) {
			front.await(h.t, "the agent is live under its run", func() bool {
				wasUp = proctest.Exists(h.Path(stateDir, "runs/nightly.json")) && h.run("check", id).code == 0
				return wasUp
			})
			front.signal(syscall.SIGTERM)
		},
		finish: func() {
			proctest.Eventually(h.t, "nothing of the run is left", func() bool {
				return slices.Equal(h.Processes(), []proc.Identity{h.Bystander.Identity})
			})
			if wasUp {
				h.run("resume", id, "--dry-run").exits(0).prints(`resume nightly\n`).prints(`claude --resume ` + id + ` --model opus .*under run`)
			}
			h.run(append(named, "true")...).exits(0)
		},
	}
	if killGuardian {
		trial.victim = "run-guardian"
	}
	return trial
}
