package ui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"agentwall/model"
	"agentwall/model/act"
)

// job is a plan that is being applied. Its result is set once done is closed.
type job struct {
	plan   model.Plan
	result model.Result
	done   chan struct{}
}

type appliedMsg struct{ job *job }

// jobs are the confirmed actions that are under way.
type jobs struct {
	ctx     context.Context
	backend Backend
	// rescue is deferred by our own goroutines, so that a panic gives the terminal back before it is printed.
	rescue  func()
	running []*job
	// keySinceStart says that a key was pressed after the last job began, so the cursor must stay where the person put it.
	keySinceStart bool
}

// start applies a plan in the background.
func (j *jobs) start(plan model.Plan) tea.Cmd {
	started := &job{plan: plan, done: make(chan struct{})}
	j.running, j.keySinceStart = append(j.running, started), false
	// The action starts here, and not in a command, which Bubble Tea drops if it is quitting.
	go func() {
		defer j.rescue()
		started.result = j.backend.Apply(context.WithoutCancel(j.ctx), plan, nil)
		close(started.done)
	}()
	return func() tea.Msg {
		<-started.done
		return appliedMsg{started}
	}
}

// startInTerminal applies a plan whose program takes over the terminal until it exits.
func (j *jobs) startInTerminal(plan model.Plan, t *terminal) tea.Cmd {
	j.keySinceStart = false
	h := &handover{ctx: j.ctx, backend: j.backend, plan: plan}
	return tea.Exec(h, t.lend(func(error) tea.Msg { return appliedMsg{&job{plan: plan, result: h.result}} }))
}

func (j *jobs) forget(ended *job) {
	j.running = slices.DeleteFunc(j.running, func(other *job) bool { return other == ended })
}

func (j *jobs) progress() string {
	var parts []string
	for _, running := range j.running {
		parts = append(parts, running.plan.Title+prefixed(": ", act.TraitsOf(running.plan.Request).Progress))
	}
	return strings.Join(parts, "; ")
}

// wait lets the jobs finish after the screen has closed. A stop that is cut short would leave its tree half ended.
func (j *jobs) wait(out io.Writer) {
	for _, running := range j.running {
		fmt.Fprintln(out, "agentwall: finishing the action under way:", running.plan.Title)
		<-running.done
		fmt.Fprintln(out, "agentwall:", running.result.Summary)
	}
}
