package fakekernel

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentwall/proc"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func lookup(k *Kernel, p *Process) proc.Process {
	found, _ := k.Lookup(p.PID)
	return found
}

func TestAChildInheritsAndExecKeepsItsIdentity(t *testing.T) {
	k := New()
	shell := k.Spawn(Spec{Exe: "/bin/sh", Env: map[string]string{"A": "1"}, Cwd: "/w", UID: new(7), NewSession: true, TTY: 5})
	child := shell.Spawn(Spec{Env: map[string]string{"B": "2"}})
	got := lookup(k, child)
	uid, _ := k.UID(child.PID)
	equal(t, "parent, session, terminal, user", []int{got.PPID, got.Session, int(got.TTY), uid}, []int{shell.PID, shell.PID, 5, 7})
	equal(t, "environment", k.Environment(child.Identity), map[string]string{"A": "1", "B": "2"})
	equal(t, "details", k.Details(child.PID), proc.Details{Argv: []string{"/bin/sh"}, Cwd: "/w"})

	child.Burn(time.Second)
	child.Exec(Spec{Argv: []string{"/bin/sleep", "9"}, ClearEnv: true, NewSession: true})
	equal(t, "after exec", lookup(k, child), proc.Process{
		Identity: child.Identity, PPID: shell.PID, Session: child.PID, Comm: "sleep", Started: got.Started, CPUTime: time.Second,
	})
	equal(t, "cleared environment", k.Environment(child.Identity), nil)
}

func TestProgramReadsOnlyWhatIsWanted(t *testing.T) {
	k := New()
	native := k.Spawn(Spec{Argv: []string{"/bin/claude", "-c"}, Env: map[string]string{"MARK": "1", "KEY": "secret"}, Cwd: "/no/such"})
	got, _ := k.Program(native.PID, proc.Want{Env: map[string]bool{"MARK": true}})
	equal(t, "no arguments", got, proc.Program{Exe: "/bin/claude", Env: map[string]string{"MARK": "1"}})
	got, _ = k.Program(native.PID, proc.Want{Argv: func(base string) bool { return base == "claude" }})
	equal(t, "arguments", got, proc.Program{Exe: "/bin/claude", Argv: []string{"/bin/claude", "-c"}})
	got, _ = k.Program(native.Spawn(Spec{Argv: []string{"/bin/node", "cli.js"}}).PID, proc.Want{})
	equal(t, "an interpreter's script", got.Script, "/no/such/cli.js")
}

func TestOrphansAreAdoptedAndZombiesWait(t *testing.T) {
	k := New()
	reaper := k.Spawn(Spec{Subreaper: true, KeepsZombies: true})
	parent := reaper.Spawn(Spec{}).Spawn(Spec{})
	child := parent.Spawn(Spec{})
	parent.Exit(0)
	equal(t, "adopter", lookup(k, child).PPID, reaper.PID)
	equal(t, "collected at once", lookup(k, parent), proc.Process{})
	child.Exit(0)
	equal(t, "zombie", lookup(k, child).Zombie, true)
	equal(t, "a zombie's details", k.Details(child.PID), proc.Details{})
	child.Collect()
	equal(t, "collected", lookup(k, child), proc.Process{})
	last := reaper.Spawn(Spec{})
	reaper.Exit(0)
	equal(t, "adopted by pid 1", lookup(k, last).PPID, 1)
}

func TestAReusedPIDIsAnotherProcess(t *testing.T) {
	k := New()
	old := k.Spawn(Spec{})
	old.Exit(0)
	k.SetNextPID(old.PID)
	young := k.Spawn(Spec{})
	equal(t, "pids", []int{young.PID, k.LastPID()}, []int{old.PID, old.PID})
	equal(t, "signal", k.Signal(old.Identity, syscall.SIGKILL), proc.ErrGone)
	_, err := k.WatchExit(old.Identity)
	equal(t, "watch", err, proc.ErrGone)
	equal(t, "running", []bool{proc.IsRunning(k, old.Identity), proc.IsRunning(k, young.Identity)}, []bool{false, true})
}

func TestClocks(t *testing.T) {
	k := New()
	equal(t, "starts at the real time", time.Since(k.Now()).Abs() < time.Minute, true)
	p := k.Spawn(Spec{})
	before, machine, now := lookup(k, p), k.Machine(), k.Now()
	k.Advance(time.Minute)
	equal(t, "after a minute", lookup(k, p), before)
	k.StepClock(time.Hour)
	equal(t, "now", k.Now().Sub(now), time.Hour+time.Minute)
	equal(t, "identity", lookup(k, p).Identity, before.Identity)
	equal(t, "start", lookup(k, p).Started.Sub(before.Started), time.Hour)
	equal(t, "start by the machine", k.Machine().StartOf(p.Identity), lookup(k, p).Started)
	equal(t, "first look", k.EntryTime(p.PID), now)

	watch, _ := k.WatchExit(p.Identity)
	now = k.Now()
	k.Reboot()
	_, err := watch.Wait()
	equal(t, "watch", err, os.ErrClosed)
	equal(t, "same boot", k.Machine().Boot == machine.Boot, false)
	equal(t, "boot time", k.Machine().BootTime, now)
	equal(t, "survivor", lookup(k, p), proc.Process{})
}

func TestLocksAndPortsEndWithTheirProcess(t *testing.T) {
	k, path := New(), filepath.Join(t.TempDir(), "lock")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	file, table := proc.File{Dev: statFile(path).dev, Inode: statFile(path).inode}, k.NewLockTable()
	reader, holder := k.Spawn(Spec{}), k.Spawn(Spec{})
	reader.Open(path)
	holder.Lock(path)
	holder.Listen(8080)
	reader.Connect(holder, 8080)
	equal(t, "lock", table.On(file, reader.PID, false), proc.KernelLock{Held: true, Holder: holder.Identity})
	equal(t, "ports", k.Ports([]int{reader.PID, holder.PID}), map[int][]int{holder.PID: {8080}})
	channels, _ := k.Channels([]int{reader.PID, holder.PID})
	equal(t, "clients", channels[holder.PID][0].Clients, []uint64{channels[reader.PID][0].ID})
	holder.Exit(0)
	equal(t, "released", table.On(file, 0, true), proc.KernelLock{})
	equal(t, "closed ports", len(k.Ports([]int{holder.PID})), 0)
	equal(t, "open", k.HasOpen(reader.PID, file), true)
	reader.Close(path)
	equal(t, "closed", k.HasOpen(reader.PID, file), false)
	reader.OrphanOutput()
	equal(t, "orphaned", k.Orphaned(reader.PID) != "", true)
}

func TestSignals(t *testing.T) {
	k := New()
	plain, polite, stubborn := k.Spawn(Spec{}), k.Spawn(Spec{}), k.Spawn(Spec{})
	polite.Handle(syscall.SIGTERM, func() { polite.Exit(143) })
	stubborn.Handle(syscall.SIGTERM, func() {})
	var sent []SentSignal
	send := func(p *Process, signals ...syscall.Signal) *proc.Exit {
		for _, signal := range signals {
			equal(t, "error", k.Signal(p.Identity, signal), nil)
			sent = append(sent, SentSignal{p.Identity, signal})
		}
		return p.Ended()
	}
	equal(t, "default", send(plain, syscall.SIGWINCH, syscall.SIGTERM), &proc.Exit{Signal: 15})
	equal(t, "TERM waits while stopped", send(polite, syscall.SIGSTOP, syscall.SIGTERM), nil)
	equal(t, "stopped", lookup(k, polite).Stopped, true)
	equal(t, "continued", send(polite, syscall.SIGCONT), &proc.Exit{Code: 143})
	equal(t, "handled", send(stubborn, syscall.SIGTERM), nil)
	equal(t, "has a handler", k.Details(stubborn.PID).HandlesTerm, true)
	equal(t, "KILL does not wait", send(stubborn, syscall.SIGSTOP, syscall.SIGKILL), &proc.Exit{Signal: 9})
	equal(t, "pid -1", errors.Is(k.Signal(proc.Identity{PID: -1}, syscall.SIGKILL), proc.ErrBadPID), true)
	equal(t, "ourselves", k.Signal(k.Observer().Identity, syscall.SIGKILL) != nil, true)
	equal(t, "record", k.Signals(), sent)
}

func TestExitWatchesAcrossGoroutines(t *testing.T) {
	k, group := New(), sync.WaitGroup{}
	k.Advance(time.Minute)
	for code := range 20 {
		group.Go(func() {
			p := k.Spawn(Spec{})
			watch, _ := k.WatchExit(p.Identity)
			before := k.Now()
			go p.Exit(code)
			death, err := watch.Wait()
			if err != nil || death.Identity != p.Identity || death.Exit.Code != code || death.Time.Before(before) {
				t.Errorf("exit %d: got %+v, %v", code, death, err)
			}
		})
	}
	group.Wait()
	all, _ := k.Processes()
	equal(t, "processes left", len(all), 2)
}
