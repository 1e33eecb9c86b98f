package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// person is a user that exists only in the test's namespace.
type person struct {
	home
	uid uint32
}

func (p person) as(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: p.uid, Gid: p.uid}
	return cmd
}

// agentwall runs unconfined, which is safe here: the namespace has no other users, homes or processes.
func (p person) agentwall(args ...string) outcome {
	p.t.Helper()
	return p.finish(p.as(p.Command(append([]string{proctest.Bin("agentwall")}, args...)...)))
}

func (p person) must(argv ...string) {
	p.t.Helper()
	if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		p.t.Fatalf("%q: %v: %s", argv, err, out)
	}
}

func TestNobodyActsOnAnotherUsersSessionButRootWithTheirRights(t *testing.T) {
	if proctest.NeedRoot(t); !proctest.InNamespace(t) {
		return
	}
	root, alice, bob := person{newHome(t), 0}, person{newHome(t), 61001}, person{newHome(t), 61002}
	passwd := root.Write("passwd", fmt.Sprintf("root:x:0:0::%s:/bin/sh\nalice:x:61001:61001::%s:/bin/sh\nbob:x:61002:61002::%s:/bin/sh\n", root.Dir, alice.Dir, bob.Dir))
	root.must("chmod", "644", passwd)
	root.must("mount", "--bind", passwd, "/etc/passwd")
	t.Cleanup(func() { _ = syscall.Unmount("/etc/passwd", 0) })
	dead, marker := alice.dead("alice-dead", 0)
	for _, p := range []person{alice, bob} {
		root.must("chown", "-R", fmt.Sprint(p.uid), p.Dir)
	}
	hers, his := alice.LaunchClaude(alice.as(alice.ClaudeCommand(proctest.Claude{Name: "hers"}))), bob.LaunchClaude(bob.as(bob.ClaudeCommand(proctest.Claude{Name: "his"})))

	root.agentwall("ls").prints("No agents")
	root.agentwall("ls", "--all-users").prints(`^hers +alice@`).prints(`^his +bob@`)
	seen := decode[model.Snapshot](bob.agentwall("ls", "--all-users", "--json"))
	if len(seen.Sessions) != 1 || len(seen.Problems) != 2 {
		t.Errorf("bob must see his own, and be told of two homes: %+v", seen)
	}

	bob.agentwall("check", marker).exits(12).complains("permission denied")

	// Even wide open, her files are not his, nor root's unasked.
	root.must("chmod", "-R", "a+rX", alice.Dir)
	root.must("chmod", "777", alice.Path(".claude/sessions"))
	bob.agentwall("ls", "--all-users").prints(`^hers +alice@`)
	for _, p := range []person{bob, root} {
		p.agentwall("stop", "--pid", hers.Number(), "--yes").exits(3).complains("belongs to alice")
		p.agentwall("stop", hers.ID, "--all-users", "--yes").exits(3)
		p.agentwall("stop", hers.Marker, "--yes").exits(3)
		p.agentwall("reap", marker, "--yes").exits(3).complains("(another user's|outside this home)")
		p.agentwall("reap", dead, "--all-users", "--yes").exits(3)
		p.agentwall("reap", "--all", "--all-users", "--yes").exits(0)
	}
	root.agentwall("resume", dead, "--home", alice.Dir, "--detach", "--yes").exits(3).complains("another user's")
	bob.agentwall("stop", hers.ID, "--user", "alice", "--yes").exits(3).complains("only root")
	if _, err := os.Stat(marker); err != nil || !hers.Running() {
		t.Fatalf("her session was touched: %v", err)
	}

	// What she plants leads nowhere that she could not go.
	secret := root.Write("private/4100.lock", fmt.Sprint(proctest.DeadPID(1)))
	planted := alice.Write(".claude/sessions/"+his.Number()+".json", proctest.Marker(his.Identity, "planted", "/", ""))
	root.must("ln", "-s", root.Path("private"), alice.Path(".claude/ide"))
	root.must("chown", "-h", "61001", planted, alice.Path(".claude/ide"))
	root.agentwall("stop", "planted", "--user", "alice", "--yes").exits(3)
	root.agentwall("stop", "--pid", root.Bystander.Number(), "--user", "alice", "--yes").exits(3)
	root.agentwall("reap", "--all", "--user", "alice", "--yes").exits(0).prints("removed 1 file")
	root.agentwall("stop", hers.ID, "--user", "alice", "--yes").exits(0).prints("as alice")
	if _, err := os.Stat(secret); err != nil || hers.Running() || !his.Running() {
		t.Errorf("root's file: %v; hers runs: %v; his runs: %v", err, hers.Running(), his.Running())
	}
	alice.agentwall("undo", "--yes").exits(0).prints("put back 1 file")
}
