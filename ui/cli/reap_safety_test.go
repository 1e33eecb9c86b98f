package cli_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentwall/proc/proctest"
)

func TestAKilledUndoLeavesNothingBehindAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	const files = 300
	h := newHome(t)
	count := func(pattern string) int {
		found, _ := filepath.Glob(h.Path("run", pattern))
		return len(found)
	}
	for i := range files {
		h.Write(fmt.Sprintf("run/%d.pid", i), fmt.Sprint(proctest.DeadPID(i)))
	}
	for range 4 {
		h.run("reap", "--all", "--dir", h.Path("run"), "--yes").exits(0)
		undo := h.Launch(h.command("undo", "--yes"))
		for count("*.pid") == 0 && undo.Running() { //nolint:revive // a pause would miss the moment
		}
		undo.Kill()
		h.run("undo", "--yes").exits(0)
		if count("*.pid") != files || count(".agentwall-*") != 0 {
			t.Fatalf("%d files are back, and %d are left half written", count("*.pid"), count(".agentwall-*"))
		}
	}
	h.run("undo", "--yes").exits(0).prints("Nothing to do")
}

func TestNoLinkLeadsOutOfAHomeThatWasGiven(t *testing.T) {
	t.Parallel()
	h, outside := newHome(t), newHome(t)
	lock := outside.Write("app/4100.lock", fmt.Sprint(proctest.DeadPID(0)))
	proctest.Must(t, os.Symlink(outside.Path("app"), h.Path(".claude/ide")))
	h.run("ls", "--json").exits(0).prints(`\.claude/ide`).prints("skipped: a symlink")
	h.run("reap", "--all", "--yes").exits(0)
	h.run("reap", "--force", "--yes", h.Path(".claude/ide/4100.lock")).exits(3).complains("symlink")

	proctest.Must(t, errors.Join(os.RemoveAll(h.Path(".local")), os.Symlink(outside.Path("app"), h.Path(".local"))))
	h.run("reap", "--yes", h.stalePIDFile()).exits(3).complains("symlink")
	if entries, _ := os.ReadDir(outside.Path("app")); len(entries) != 1 || !proctest.Exists(lock) {
		t.Errorf("the folder outside holds %v", entries)
	}
}

func TestAUsersLinkedProfileIsFollowedOnlyByThatUser(t *testing.T) {
	if proctest.NeedRoot(t); !proctest.InNamespace(t) {
		return
	}
	root, alice, disk := person{newHome(t), 0}, person{newHome(t), 61001}, newHome(t)
	passwd := root.Write("passwd", fmt.Sprintf("root:x:0:0::%s:/bin/sh\nalice:x:61001:61001::%s:/bin/sh\n", root.Dir, alice.Dir))
	root.must("chmod", "644", passwd)
	root.must("mount", "--bind", passwd, "/etc/passwd")
	t.Cleanup(func() { _ = syscall.Unmount("/etc/passwd", 0) })
	lock := disk.Write("ide/4100.lock", fmt.Sprint(proctest.DeadPID(0)))
	root.must("ln", "-s", disk.Path("ide"), alice.Path(".claude/ide"))
	root.must("chown", "-Rh", "61001", alice.Dir, disk.Dir)

	root.agentwall("ls", "--all-users", "--json").prints("skipped: a symlink")
	if root.agentwall("reap", "--all", "--user", "alice", "--yes").exits(0); !proctest.Exists(lock) {
		t.Fatal("root followed her link")
	}
	alice.agentwall("reap", "--all", "--yes").exits(0).prints("removed 1 file")
}

func TestStartTimesAreComparedAcrossTimeNamespaces(t *testing.T) {
	t.Parallel()
	proctest.NeedRoot(t)
	h := newHome(t)
	shifted := func(seconds string, argv ...string) []string {
		return append([]string{proctest.Need(t, "unshare"), "--time", "--boottime", seconds, "--fork", "--kill-child"}, argv...)
	}
	if out, err := h.Command(shifted("1", "true")...).CombinedOutput(); err != nil {
		t.Skipf("no time namespace can be made here: %s", out)
	}
	const owner = `echo "{\"pid\":$$,\"procStart\":\"$(cut -d' ' -f22 /proc/$$/stat)\"}" >~/$0.lock; echo $$ >~/$0; exec sleep 600`
	h.Start("sh", "-c", owner, "plain")
	h.Start(shifted("1000", "sh", "-c", owner, "ahead")...)
	for _, name := range []string{"plain", "ahead"} {
		h.AwaitPID(name)
		path := h.Path(name + ".lock")
		forged := h.Write("forged.lock", strings.Replace(h.Read(name+".lock"), `Start":"`, `Start":"9`, 1))
		for _, ours := range []string{"0", "1000", "77", "-2"} {
			h.finish(h.Command(shifted(ours, h.command("check", path).Args...)...)).exits(0)
			h.finish(h.Command(shifted(ours, h.command("check", forged).Args...)...)).exits(11)
		}
	}
}
