package cli_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// remote is a home behind its own sshd on loopback.
type remote struct {
	home
	name, port string
	sshd       *proctest.Child
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func (h home) script(name, text string) string {
	path := h.Write(name, "#!/bin/sh\n"+text+"\n")
	if err := os.Chmod(path, 0o700); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// remotes starts an sshd for each name, and gives h an ssh that knows just those.
func (h home) remotes(names ...string) []*remote {
	h.t.Helper()
	key := h.Path("key")
	if out, err := exec.Command(proctest.Need(h.t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key).CombinedOutput(); err != nil {
		h.t.Fatalf("%v: %s", err, out)
	}
	h.script("bin/ssh", "exec "+proctest.Need(h.t, "ssh")+" -F "+h.Path("ssh_config")+` "$@"`)
	config := fmt.Sprintf("HostName 127.0.0.1\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel ERROR\n", key)
	var all []*remote
	for _, name := range names {
		r := &remote{home: newHome(h.t), name: name, port: freePort(h.t)}
		r.script("bin/agentwall", "exec "+proctest.Bin("agentwall")+" --home "+r.Dir+` "$@"`)
		// Whatever is asked for runs in this home, and never in the real one of the account.
		login := r.script("login", "echo 'a banner'; exec env -i "+strings.Join(r.Env("PATH="+r.Path("bin")+":"+proctest.Bin("")+":/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin"), " ")+` sh -c "$SSH_ORIGINAL_COMMAND"`)
		r.Write("sshd_config", fmt.Sprintf("ListenAddress 127.0.0.1:%s\nHostKey %s\nAuthorizedKeysFile %[2]s.pub\nStrictModes no\nPidFile none\nUsePAM no\nPermitUserRC no\nSetEnv HOME=%s\nForceCommand %s\n", r.port, key, r.Dir, login))
		r.up()
		config, all = config+"Host "+name+"\nPort "+r.port+"\n", append(all, r)
	}
	h.Write("ssh_config", config)
	// An account that is locked, or has no login shell, is not let in.
	if out, err := h.Command(h.Path("bin/ssh"), "-o", "BatchMode=yes", names[0], "true").CombinedOutput(); err != nil {
		proctest.Unavailable(h.t, fmt.Sprintf("this account cannot log in through ssh: %s%s", out, all[0].Read("sshd.log")))
	}
	return all
}

func (r *remote) up() {
	if os.Getuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // as its service would
	}
	r.sshd = r.Start(proctest.Need(r.t, "sshd"), "-D", "-f", r.Path("sshd_config"), "-E", r.Path("sshd.log"))
	proctest.Eventually(r.t, "sshd listens", func() bool { return strings.Contains(r.Read("sshd.log"), "listening") })
}

// signal reaches the listener and the processes of its connections, but not what they run.
func (r *remote) signal(signal syscall.Signal) {
	table := proc.NewTable(proc.Native, proc.Want{})
	_ = table.Scan(true)
	for _, e := range table.Entries() {
		for _, above := range append(table.Ancestors(e), e) {
			if above.Identity == r.sshd.Identity && strings.HasPrefix(e.Comm, "sshd") {
				r.Adopt(e.PID).Signal(signal)
			}
		}
	}
}

func (h home) viaSSH(args ...string) *exec.Cmd {
	cmd := h.command(args...)
	// What acts on other hosts takes no --home. It has only this HOME, and leaves this machine alone.
	if slices.Contains(args, "--host") && slices.Contains([]string{"check", "stop", "reap", "undo", "resume", "approve", "send"}, args[0]) {
		cmd = h.Command(append([]string{proctest.Bin("agentwall")}, args...)...)
	}
	cmd.Env = h.Env("PATH=" + h.Path("bin") + ":" + os.Getenv("PATH"))
	return cmd
}

func (h home) ssh(args ...string) outcome {
	h.t.Helper()
	return h.finish(h.viaSSH(args...))
}

const nastyName = "#(touch x); $(touch y)"

func TestThreeHostsAreOneWallAndActThroughTheirOwnCores(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	h := newHome(t)
	r := h.remotes("a", "b", "c")
	own, onA := h.Claude(proctest.Claude{Name: "own"}), r[0].Claude(proctest.Claude{Name: "on-a"})
	dead, marker := r[1].dead(nastyName, 0)
	r[2].Write(".claude/sessions/5.json", `{"pid":5,"sessionId":"on-c","pidDomain":"win32:","name":"\u001b]0;x\u0007on-c"}`)
	all := []string{"--host", "a", "--host", "b", "--host", "c"}

	hosts := map[string]string{}
	for _, row := range decode[model.Snapshot](h.ssh(append(all, "--json")...).exits(0)).Sessions {
		hosts[row.Name] = row.Host
	}
	if len(hosts) != 4 || hosts["on-a"] != "a" || hosts[nastyName] != "b" || hosts["on-c"] != "c" || hosts["own"] != proc.ThisMachine().Host {
		t.Errorf("%q", hosts)
	}
	h.ssh(append([]string{"check", "on-c"}, all...)...).exits(12)
	h.ssh("check", "$(touch y); '", "--host", "a").exits(13)
	h.ssh("stop", own.ID, "--host", "a", "--yes").exits(3)
	h.ssh("stop", "on-c", "--host", "c", "--yes").exits(3).complains("inconclusive")
	h.ssh(append([]string{"stop", onA.ID, "--yes"}, all...)...).exits(0).prints("stop on-a on a")
	if onA.Running() || !own.Running() || len(r[0].history(model.EventAction)) != 1 {
		t.Error("the stop did not happen on a, and only there")
	}

	// Hosts from the config are shown, and never acted on unasked.
	h.Write(configFile, `hosts = ["b"]`)
	h.ssh("ls").prints(`@b +\S+ +claude +stale`)
	h.ssh("reap", "--all", "--yes").prints("Nothing to do")
	h.ssh("reap", "--all", "--host", "b", "--yes").exits(0)
	if _, err := os.Stat(marker); err == nil {
		t.Error("the marker on b is still there")
	}
	h.ssh("undo", "--host", "b", "--yes").exits(0)
	h.ssh("resume", dead, "--host", "b", "--yes").exits(0)
	r[1].run("check", dead).exits(0)
	for _, place := range []home{h, r[0].home, r[1].home} {
		if out, _ := exec.Command("find", place.Dir, "-name", "x", "-o", "-name", "y").Output(); len(out) > 0 {
			t.Errorf("a name was run as a command: %s", out)
		}
	}
}

func TestASilentHostKeepsItsRowsAndComesBack(t *testing.T) {
	t.Parallel()
	h, k := newHome(t), newHook(t)
	r := h.remotes("killed", "frozen", "sound")
	for _, host := range r[:2] {
		host.Claude(proctest.Claude{Name: "on-" + host.name})
	}
	id := proctest.UUID()
	r[2].Terminal("work", "echo far-away; STANDIN_NAME=on-sound claude --session-id "+id, 80, 24)
	h.Write(configFile, `hosts = ["killed", "frozen", "sound"]`)
	term := h.Terminal("wall", "PATH=~/bin:$PATH agentwall --home ~", 120, 30)
	term.See(`(?s)on-frozen.*on-killed.*on-sound`)
	h.Launch(h.viaSSH("watch", "--webhook", k.URL, "--down-after", "0s", "--host", "frozen"))

	// A connection that is made while the others are being frozen would be missed.
	proctest.Eventually(t, "the dashboard and the watcher are both connected", func() bool {
		served, _ := os.ReadDir(r[1].Path(".local/state/agentwall/watchers"))
		return len(served) == 2
	})
	r[0].signal(syscall.SIGKILL)
	r[1].signal(syscall.SIGSTOP)
	term.See(`on-killed .*last seen`)
	screen := term.See(`on-frozen .*last seen`)
	if strings.Count(screen, "last seen") > 3 || strings.Contains(screen, "stale") || strings.Contains(screen, " down") {
		t.Errorf("only the silent hosts' rows may change, and to nothing worse:\n%s", screen)
	}
	term.Lose(`on-sound .*last seen`)
	k.await(t, model.AlertUnreachable)
	h.ssh("stop", "--leftovers", "--host", "killed", "--yes").exits(3).complains("unreachable")

	r[0].Write("sshd.log", "")
	r[0].up()
	r[1].signal(syscall.SIGCONT)
	term.Lose(`last seen|unreachable`)
	k.await(t, model.AlertUnreachable, model.AlertAllClear)

	// An sshd that is not root's may be unable to set a terminal up.
	if out, err := h.Command(h.Path("bin/ssh"), "-tt", "sound", "true").CombinedOutput(); err != nil {
		proctest.Unavailable(t, fmt.Sprintf("the rest needs a terminal through ssh: %s%s", out, r[2].Read("sshd.log")))
	}
	term.Press("G", "Enter")
	term.See(`(?s)^far-away.*\[work\]`)
	r[2].Tmux("detach-client", "-s", "work")
	term.See(`\? help`)
	term.Press("x")
	answer(term, "stop on-sound on sound", "y")
	term.See(`✓ on sound: stopped`)
}

func TestAMissingOrOlderAgentwallIsNamed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("far")[0]
	for script, want := range map[string]string{
		"exec no-such-program":                                  "not installed there",
		`echo 'agentwall: unknown command "serve"' >&2; exit 2`: "too old",
		`echo '{"agentwall":99}'; exec cat`:                     "newer than ours",
	} {
		r.script("bin/agentwall", script)
		if snapshot := decode[model.Snapshot](h.ssh("ls", "--json", "--host", "far")); snapshot.Peers[0].Reachable || !strings.Contains(snapshot.Problems[0].Message, want) {
			t.Errorf("want %q: %+v", want, snapshot.Problems)
		}
	}
	h.ssh("check", "7be1", "--host", "far").exits(12).complains("unreachable")
	h.run("reap", "--all", "--host", "far", "--yes").exits(2).complains("do not reach")
	h.ssh("ls", "--host=-oProxyCommand=x").exits(2).complains("not a host")
}
