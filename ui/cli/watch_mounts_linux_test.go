package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// deadMount covers a folder with a FUSE file system whose server never answers. It is for tests that run InNamespace.
func deadMount(t *testing.T, dir string) (revive func()) {
	t.Helper()
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err == nil {
		err = syscall.Mount("dead", dir, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device.Fd()))
	}
	if err != nil {
		t.Fatalf("no FUSE mount can be made here: %v", err)
	}
	revive = func() {
		_ = device.Close()
		_ = syscall.Unmount(dir, syscall.MNT_DETACH)
	}
	t.Cleanup(revive)
	return revive
}

func needFUSE(t *testing.T) {
	t.Helper()
	if proctest.NeedRoot(t); !proctest.Exists("/dev/fuse") {
		proctest.Unavailable(t, "there is no /dev/fuse")
	}
}

func (k *hook) calls() (n int) {
	k.with(func() { n = len(k.bodies) })
	return n
}

func TestAWatcherAlertsOnAFullDisk(t *testing.T) {
	t.Parallel()
	if !proctest.InNamespace(t) {
		return
	}
	h, k := newHome(t), newHook(t)
	disk := h.SmallDisk(".local/state")
	watcher := h.watch("out", "--webhook", k.URL)
	if os.WriteFile(disk+"/fill", make([]byte, 1<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	h.run("doctor").prints(`^note +state .*full disk`)
	sessions := h.threeSessions()
	h.awaitPrinted(3, model.EventStart)
	sweepIsAlerted(t, k, sessions)
	proctest.Must(t, os.Remove(disk+"/fill"))
	h.awaitHistory(5, model.EventStart, model.EventMassDeath, model.EventAlert)
	endsOnTerm(t, watcher)
}

func TestADeadMountStopsTheHeartbeatAndHidesNoOtherFolder(t *testing.T) {
	t.Parallel()
	if needFUSE(t); !proctest.InNamespace(t) {
		return
	}
	h, k, beat := newHome(t), newHook(t), newHook(t)
	h.stalePIDFile()
	revive := deadMount(t, h.Path("run"))
	doctor := h.Start(append([]string{"sh", "-c", `"$@" >~/report`, "sh"}, h.command("doctor").Args...)...)
	if !proctest.Within(time.Minute, func() bool { return !doctor.Running() }) || !strings.Contains(h.Read("report"), "does not answer") {
		t.Fatalf("doctor hangs, or misses the mount:\n%s", h.Read("report"))
	}
	// Each failure to reach the host makes a snapshot, which must not count as a scan.
	proctest.Must(t, os.Chmod(h.Write("bin/ssh", "#!/bin/sh\nexit 255\n"), 0o700))
	cmd := h.command("watch", "--webhook", k.URL, "--heartbeat", beat.URL, "--host", "far.invalid")
	cmd.Env = append(cmd.Env, "PATH="+h.Path("bin"))
	sessions := h.threeSessions()
	watcher := h.Launch(cmd)
	h.awaitHistory(3, model.EventStart)
	sweepIsAlerted(t, k, sessions)
	proctest.Within(time.Minute, func() bool { return k.calls() > 1 })
	if stuck := k.await(t, model.AlertMassDeath, model.AlertStuck)[1]; !strings.Contains(stuck.Message, h.Path("run")) || beat.calls() > 0 {
		t.Errorf("%d heartbeats, and %+v", beat.calls(), stuck)
	}
	revive()
	k.await(t, model.AlertMassDeath, model.AlertStuck, model.AlertAllClear)
	proctest.Eventually(t, "the heartbeat is called", func() bool { return beat.calls() > 0 })
	endsOnTerm(t, watcher)
}

func TestAProfileThatStopsAnsweringEndsNoSessionAndHidesNoDeath(t *testing.T) {
	t.Parallel()
	if needFUSE(t); !proctest.InNamespace(t) {
		return
	}
	h, k := newHome(t), newHook(t)
	sessions := h.threeSessions()
	h.watch("out", "--webhook", k.URL)
	h.awaitHistory(3, model.EventStart)
	deadMount(t, h.Path(".claude"))
	proctest.Within(time.Minute, func() bool { return k.calls() > 0 })
	if ended := h.history(endings...); len(ended) > 0 {
		t.Errorf("%+v", ended)
	}
	for _, s := range sessions {
		s.Signal(syscall.SIGKILL)
	}
	k.await(t, model.AlertStuck, model.AlertMassDeath)
}

func TestAWatcherThatHangsOnItsStateFolderSaysSoAndEndsOnTerm(t *testing.T) {
	t.Parallel()
	if needFUSE(t); !proctest.InNamespace(t) {
		return
	}
	h, k := newHome(t), newHook(t)
	watcher := h.watch("out", "--webhook", k.URL)
	deadMount(t, h.runState())
	proctest.Within(time.Minute, func() bool { return k.calls() > 0 })
	k.await(t, model.AlertStuck)
	h.awaitPrinted(1, model.EventAlert)
	endsOnTerm(t, watcher)
}

func TestACommandThatHangsOnADeadMountEndsOnTerm(t *testing.T) {
	t.Parallel()
	if needFUSE(t); !proctest.InNamespace(t) {
		return
	}
	h := newHome(t)
	h.stalePIDFile()
	deadMount(t, h.Path("run"))
	// Which thread gets stuck is a matter of chance.
	for range 10 {
		command := h.Launch(h.command("reap", "--all", "--yes"))
		var stuck string
		proctest.Eventually(t, "a thread waits for the mount", func() bool {
			threads, _ := filepath.Glob("/proc/" + command.Number() + "/task/*")
			for _, thread := range threads {
				if waitsIn, _ := os.ReadFile(thread + "/wchan"); strings.Contains(string(waitsIn), "fuse") {
					stuck = filepath.Base(thread)
				}
			}
			return stuck != ""
		})
		if stuck == command.Number() {
			t.Fatal("the main thread is stuck, and the kernel gives the signals to that one")
		}
		endsOnTerm(t, command)
	}
}

func TestADashboardSaysThatItsScanHangs(t *testing.T) {
	t.Parallel()
	if needFUSE(t); !proctest.InNamespace(t) {
		return
	}
	h := newHome(t)
	h.Claude(proctest.Claude{Name: "billing"})
	term := h.dashboard("")
	h.awaitHistory(1, model.EventStart)
	revive := deadMount(t, h.runState())
	proctest.Within(time.Minute, func() bool { return strings.Contains(h.Tmux("capture-pane", "-p", "-t", "=wall:"), "no scan") })
	term.See(`(?s)no scan for \d+s.*billing`)
	revive()
	term.Lose("no scan")
}
