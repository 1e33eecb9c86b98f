package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/starter"
)

const (
	resumePoll = 100 * time.Millisecond
	// An owner counts as back once it has held its claim for steadyClaim, or with no claim has run for steadyProcess.
	steadyClaim   = 500 * time.Millisecond
	steadyProcess = 4 * time.Second
	// panePatience is how long the old pane's shell has to run what was typed, before a new window is used.
	panePatience = 5 * time.Second
	// daemonPatience covers the longest that a daemon's own resume command waits.
	daemonPatience = 125 * time.Second
)

// errNoStarter says that the starter never called.
var errNoStarter = errors.New("its terminal did not run the command")

// launch is one agent on its way back.
type launch struct {
	*draft
	job      resumeJob
	terminal *Terminal

	// These are set once a starter waits in the agent's terminal.
	started Launched
	starter *starter.Waiting
	env     map[string]string
	// lostSecrets names what the agent goes without.
	lostSecrets string
}

// inOldPane gets a starter ready in the session's old pane, if that is back at its shell. It fails only with a refusal.
func (l *launch) inOldPane(ctx context.Context) error {
	terminal := l.job.row.Conversation.Terminal
	pane, ok := findOldPane(terminal)
	if !ok || !backAtShell(terminal) {
		return nil
	}
	if refusal, refused := errors.AsType[*model.Refusal](l.getReady(ctx, pane, panePatience)); refused {
		return refusal
	}
	return nil
}

// getReady runs a starter, and works out the agent's environment from what the starter has inherited.
func (l *launch) getReady(ctx context.Context, launcher Launcher, patience time.Duration) error {
	listener, err := starter.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	argv := l.Starter
	if argv == nil {
		self, err := l.ownProgram()
		if err != nil {
			return err
		}
		argv = []string{self, starter.Command}
	}
	launched, err := launcher.Launch(l.job.row.Name, proc.Command{
		Argv: append(slices.Clone(argv), listener.Socket()), Dir: l.job.command.Dir, Env: l.starterEnv(),
	})
	if err != nil {
		return err
	}
	var waiting *starter.Waiting
	for deadline := l.Kernel.Now().Add(patience); waiting == nil; waiting = listener.Accept(resumePoll) {
		if _, ended := launched.Ended(); ended || ctx.Err() != nil || l.Kernel.Now().After(deadline) {
			defer launched.Close()
			return withLastWords(errNoStarter.Error(), launched)
		}
	}
	if err := l.restore(waiting.Env); err != nil {
		waiting.Cancel()
		launched.Close()
		return err
	}
	l.started, l.starter = launched, waiting
	return nil
}

// starterEnv gives the starter, and a tmux server that is started for it, the scope's home and no agent's marks.
func (l *launch) starterEnv() map[string]string {
	env := map[string]string{"HOME": l.Scope.Home}
	for _, agent := range l.Agents {
		for _, name := range agent.Traits().Marks {
			env[name] = ""
		}
	}
	return env
}

// restore works out the agent's whole environment from the one that it would inherit.
func (l *launch) restore(inherited map[string]string) error {
	l.env = inherited
	if was := l.job.row.Conversation.Env; was != nil {
		sources := []map[string]string{inherited, proc.EnvMap(os.Environ()), l.job.ownerEnv}
		if l.Request.Detach {
			sources = append(sources, l.Detached.Environment())
		}
		restored := agents.RestoreEnvironment(was, sources...)
		if err := l.checkSecrets(l.job.row, restored); err != nil {
			return err
		}
		l.env, l.lostSecrets = restored.Env, lostSecrets(restored)
	}
	for name, value := range l.job.command.Env {
		l.env[name] = value
		if value == "" {
			delete(l.env, name)
		}
	}
	l.env["PWD"] = l.job.command.Dir
	return nil
}

// callOff lets go of a starter that has had no order.
func (l *launch) callOff() {
	if l.starter != nil {
		l.starter.Cancel()
	}
}

// run starts the agent, and waits until its owner is live or it has failed. It returns a sentence for the result.
func (l *launch) run(ctx context.Context) (news string, err error) {
	if l.job.command.Returns {
		return l.throughDaemon(ctx)
	}
	if l.starter == nil && l.Request.Detach && l.job.row.Status == model.Live {
		// The shell takes a moment to get its terminal back from the owner that was just stopped.
		pause(ctx, 2*resumePoll)
		err = l.inOldPane(ctx)
	}
	if l.starter == nil && err == nil {
		launcher := l.Detached
		if !l.Request.Detach {
			launcher = l.terminal
		}
		err = l.getReady(ctx, launcher, model.LaunchPatience)
	}
	if err != nil {
		return "", err
	}
	exit := make(chan *proc.Exit, 1)
	if watch, err := l.Kernel.WatchExit(l.starter.Identity); err == nil {
		defer watch.Close()
		go func() {
			death, _ := watch.Wait()
			exit <- death.Exit
		}()
	} else {
		close(exit)
	}
	// The ledger has the launch before the agent exists, so a second resume finds it whatever becomes of this one.
	_, err = l.Ledger.Write(ledger.Launched{Session: l.job.row.ForLedger(), Process: l.starter.Identity})
	if err == nil {
		err = l.starter.Start(l.job.command.Argv, l.job.command.Dir, l.env)
	}
	if err != nil {
		return "", err
	}
	return l.awaitOwner(ctx, exit)
}

// throughDaemon runs a command that asks a daemon to start the agent.
func (l *launch) throughDaemon(ctx context.Context) (news string, err error) {
	if err := l.restore(proc.EnvMap(os.Environ())); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, daemonPatience)
	defer cancel()
	command := l.job.command
	command.Env = l.env
	for name := range proc.EnvMap(os.Environ()) {
		command.Env[name] = l.env[name]
	}
	// A daemon's client can report failure after the session has started.
	err = runApart(ctx, command)
	row := l.job.row
	gaveUp := err != nil && l.Agents.Named(row.Agent).Failure(row.Conversation, &locks.Reader{}) != ""
	if owner := l.ownerOf(row.ID); owner.PID != 0 && !gaveUp {
		return fmt.Sprintf("resumed %s as pid %d", row.Name, owner.PID), nil
	}
	return "", cmp.Or(err, errors.New("its command succeeded, but no owner appeared"))
}

func (l *launch) awaitOwner(ctx context.Context, exits <-chan *proc.Exit) (news string, err error) {
	row, began := l.job.row, l.Kernel.Now()
	silent := l.job.command.Silent || !l.Agents.Named(row.Agent).Traits().WritesClaims
	for claimed := began; ; {
		if exit, ended := l.started.Ended(); ended || !l.running(l.starter.Identity) {
			return l.endedEarly(exit, exits, news)
		}
		owner := l.ownerOf(row.ID)
		writesNoClaim := silent || owner.Claimless
		if !owner.Filed {
			claimed = l.Kernel.Now()
		}
		if owner.PID != 0 && (owner.Filed || writesNoClaim) {
			news = fmt.Sprintf("resumed %s in %s, as pid %d", row.Name, l.started.Where(), owner.PID)
		}
		steady := owner.Filed && l.Kernel.Now().Sub(claimed) > steadyClaim || owner.PID != 0 && writesNoClaim && l.Kernel.Now().Sub(began) > steadyProcess
		if steady {
			_ = l.Record(l.Look(scan.Query{})) // the next scan by anyone would do the same
			return news, nil
		}
		if l.Kernel.Now().Sub(began) > model.LaunchPatience || !pause(ctx, resumePoll) {
			return fmt.Sprintf("%s is starting in %s, as pid %d; it has not claimed the session yet, and may be asking something",
				row.Name, l.started.Where(), l.starter.PID), nil
		}
	}
}

// endedEarly words the end of an agent that went before it counted as back. News is set if it had claimed its session.
func (l *launch) endedEarly(exit *proc.Exit, exits <-chan *proc.Exit, news string) (string, error) {
	if !l.Request.Detach {
		l.started.Release()
		exit, _ = l.started.Ended()
	}
	if exit == nil && !l.running(l.starter.Identity) {
		exit = <-exits
	}
	// A person can quit an agent in their own terminal sooner than we count it as steady.
	if !l.Request.Detach && news != "" && exit != nil && *exit == (proc.Exit{}) {
		return news, nil
	}
	defer l.started.Close()
	if _, closed := l.started.Ended(); closed && l.Request.Detach && exit == nil {
		return "", errors.New("its window was closed")
	}
	cause := "it ended"
	if exit != nil && exit.Signal != 0 {
		cause = "it was " + exit.String()
	} else if exit != nil {
		cause = fmt.Sprintf("it exited with code %d", exit.Code)
	}
	return "", withLastWords(cause, l.started)
}

func withLastWords(cause string, launched Launched) error {
	if words := launched.LastWords(); words != "" {
		cause += ": " + words
	}
	return errors.New(cause)
}

// owner is a row's living owner. Filed says that a file shows it, and not just a process.
type owner struct {
	PID   int
	Filed bool
	// Claimless says that its version of the agent may never write a claim.
	Claimless bool
}

func (d *draft) ownerOf(id string) owner {
	view := d.Look(scan.Query{})
	for _, row := range view.Rows {
		if row.ID == id && len(row.Owners) > 0 {
			return owner{row.Owners[0].PID, row.Filed(), view.Find(row.Owners[0]).Claimless()}
		}
	}
	return owner{}
}
