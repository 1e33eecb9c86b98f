package cli_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// setSSH puts lines at the top of the ssh config, where they win over the rest.
func (h home) setSSH(lines ...string) {
	h.Write("ssh_config", strings.Join(lines, "\n")+"\n"+h.Read("ssh_config"))
}

// shareConnections turns masters on.
func (h home) shareConnections() (socket string) {
	socket = h.Path("m")
	h.setSSH("ControlMaster auto", "ControlPath "+socket)
	return socket
}

// master starts a master of the user's own.
func (h home) master(host string) *proctest.Child {
	socket := h.shareConnections()
	master := h.Start(h.Path("bin/ssh"), "-N", host)
	proctest.Eventually(h.t, "the master listens", func() bool { return proctest.Exists(socket) })
	return master
}

// loseKey has every further login refused.
func (h home) loseKey() { h.Write("key.pub", "") }

// beforeLogin runs a line where a shell's start-up file would.
func (r *remote) beforeLogin(line string) {
	r.script("login", line+"\n"+strings.TrimPrefix(r.Read("login"), "#!/bin/sh\necho 'a banner';"))
}

func (r *remote) awaitCaller() {
	proctest.Eventually(r.t, "agentwall runs on the host", func() bool {
		served, _ := filepath.Glob(r.Path(".local/state/agentwall/watchers/dashboard-*"))
		return len(served) > 0
	})
}

func (h home) farStatus() model.Peer {
	h.t.Helper()
	return decode[model.Snapshot](h.ssh("ls", "--json", "--host", "far")).Peers[0]
}

func (h home) keyAgent() (socket string, agent *proctest.Child) {
	socket = h.Path("a")
	agent = h.Start(proctest.Need(h.t, "ssh-agent"), "-D", "-a", socket)
	proctest.Eventually(h.t, "the key agent takes the key", func() bool {
		add := h.Command(proctest.Need(h.t, "ssh-add"), h.Path("key"))
		add.Env = h.Env("SSH_AUTH_SOCK=" + socket)
		return add.Run() == nil
	})
	return socket, agent
}

func TestOurSSHIsNoMasterAndForwardsNothingAlsoInAJump(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	h := newHome(t)
	r := h.remotes("far")[0]
	keys, _ := h.keyAgent()
	h.setSSH("IdentityAgent "+keys, "ForwardAgent yes", "LocalForward "+h.Path("f")+" 127.0.0.1:"+r.port)
	r.beforeLogin(`echo "${SSH_AUTH_SOCK:-none}" >> ` + r.Path("logins"))
	out, err := h.Command(h.Path("bin/ssh"), "-tt", "-o", "ClearAllForwardings=yes", "far", "true").CombinedOutput()
	if err != nil {
		proctest.Unavailable(t, "a jump needs a terminal through ssh: "+string(out))
	}
	if !strings.HasPrefix(r.Read("logins"), "/") {
		t.Fatalf("the user's own ssh must forward the key agent: %q", r.Read("logins"))
	}
	r.Write("logins", "")
	socket := h.shareConnections()

	r.Terminal("work", "echo far-away; STANDIN_NAME=on-far claude --session-id "+proctest.UUID(), 80, 24)
	term := h.Terminal("wall", "PATH=~/bin:$PATH agentwall --home ~ --host far", 120, 30)
	term.See(`on-far`)
	term.See(`far-away`)
	term.Press("Enter")
	term.See(`(?s)^far-away.*\[work\]`)
	logins := r.Read("logins")
	if strings.Count(logins, "none") < 2 || strings.Contains(logins, "/") || proctest.Exists(socket) || proctest.Exists(h.Path("f")) {
		t.Errorf("key agents %q; a master: %v; a forward: %v", logins, proctest.Exists(socket), proctest.Exists(h.Path("f")))
	}
}

func TestAFrozenMasterDoesNotHoldAHostDown(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.remotes("far")
	h.master("far").Signal(syscall.SIGSTOP)
	if peer := h.farStatus(); !peer.Reachable {
		t.Errorf("%+v", peer)
	}
}

func TestAHostThatRefusesUsIsReachedThroughTheUsersMaster(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.remotes("far")
	master := h.master("far")
	h.loseKey()
	if peer := h.farStatus(); !peer.Reachable {
		t.Errorf("%+v", peer)
	}
	if out, err := h.Command(h.Path("bin/ssh"), "-o", "BatchMode=yes", "far", "true").CombinedOutput(); err != nil || !master.Running() {
		t.Errorf("the user's master is gone: %v: %s", err, out)
	}
}

func TestARefusedLoginIsNotRepeatedButALaterMasterIsUsed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("far")[0]
	key := h.Read("key.pub")
	h.loseKey()
	h.script("bin/ssh", `echo "$*" >> `+h.Path("calls")+"\n"+h.Read("bin/ssh"))
	h.shareConnections()
	h.Launch(h.viaSSH("watch", "--host", "far"))
	proctest.Eventually(t, "three rounds have passed", func() bool { return strings.Count(h.Read("calls"), "-O check") >= 3 })
	h.Write("key.pub", key)
	h.master("far")
	r.awaitCaller()
	if logins := strings.Count(h.Read("calls"), "ControlPath=none"); logins != 1 {
		t.Errorf("%d logins:\n%s", logins, h.Read("calls"))
	}
}

func TestARefusalGivesSSHsReasonDespiteABannerOrAQuietConfig(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("far")[0]
	banner := r.Write("banner", strings.Repeat("Staff only. An unknown command is logged.\n", 40))
	r.sshd.Kill()
	r.Write("sshd_config", r.Read("sshd_config")+"Banner "+banner+"\n")
	r.Write("sshd.log", "")
	r.up()
	h.loseKey()
	for _, level := range []string{"INFO", "QUIET"} {
		h.setSSH("LogLevel " + level)
		if peer := h.farStatus(); !strings.Contains(peer.Reason, "Permission denied") || !strings.Contains(peer.Reason, "5 minutes") {
			t.Errorf("at %s: %+v", level, peer)
		}
	}
}

func TestANoisyShellStartUpBreaksNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("far")[0]
	r.beforeLogin(`printf '{"not":\033[5 q'; yes 'some noise' | head -n 200 >&2`)
	if peer := h.farStatus(); !peer.Reachable {
		t.Errorf("%+v", peer)
	}
	// The first release reads only whole lines, and greets with no line break ahead.
	if out, _ := h.Command(h.Path("bin/ssh"), "far", "agentwall serve").Output(); !strings.Contains(string(out), "q\n{\"agentwall\":1}\n") {
		t.Errorf("the greeting has no line of its own: %q", out)
	}
	r.script("bin/agentwall", `echo '{"agentwall":1}'; printf 'late noise'; echo '{"update":{}}'; exec cat`)
	if peer := h.farStatus(); !peer.Reachable {
		t.Errorf("with the first release: %+v", peer)
	}
	r.script("bin/agentwall", `echo 'the true reason' >&2; exit 1`)
	if peer := h.farStatus(); !strings.HasSuffix(peer.Reason, "the true reason") {
		t.Errorf("%+v", peer)
	}
}

func TestARemoteResumeHasThePathThatTheAgentHad(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	h := newHome(t)
	r := h.remotes("far")[0]
	path := r.Path("tools") + ":" + proctest.Bin("") + ":/usr/bin:/bin"
	agent := r.Claude(proctest.Claude{Env: []string{"PATH=" + path}})
	r.liveOwner(agent.ID)
	agent.Kill()
	h.ssh("resume", agent.ID, "--host", "far", "--yes").exits(0)
	if got := proc.WholeEnvironment(r.liveOwner(agent.ID))["PATH"]; got != path {
		t.Errorf("its PATH is %q, want %q", got, path)
	}
}

func TestDoctorSaysWhetherTheWatcherReachesTheKeyAgent(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("far")[0]
	watch := func(env ...string) *exec.Cmd {
		cmd := h.viaSSH("watch", "--host", "far")
		cmd.Env = append(cmd.Env, env...)
		return cmd
	}
	socket, agent := h.keyAgent()
	h.Launch(watch("SSH_AUTH_SOCK=" + socket))
	r.awaitCaller()
	proctest.Eventually(t, "doctor sees the key agent", func() bool {
		return strings.Contains(h.run("doctor").stdout, "the watcher reaches the one at "+socket)
	})
	agent.Kill()
	h.Launch(watch())
	h.run("doctor").prints(`key agent +the watcher cannot reach`).prints(`key agent +the watcher has no SSH_AUTH_SOCK`)
}

func TestTheSSHToAJumpHostIsOurOwnToo(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	r := h.remotes("gate", "far")
	h.Write("ssh_config", h.Read("ssh_config")+"Host far\nProxyJump gate\nHost gate\nControlMaster auto\nControlPath "+h.Path("m")+"\n")
	logins := func() int { return strings.Count(r[0].Read("sshd.log"), "Accepted") }
	before := logins()
	h.Launch(h.viaSSH("watch", "--host", "far"))
	r[1].awaitCaller()
	if logins() == before || proctest.Exists(h.Path("m")) {
		t.Fatalf("%d logins at the jump host; a master: %v", logins()-before, proctest.Exists(h.Path("m")))
	}

	master := h.Start(h.Path("bin/ssh"), "-N", "gate")
	proctest.Eventually(t, "the master listens", func() bool { return proctest.Exists(h.Path("m")) })
	master.Signal(syscall.SIGSTOP)
	if peer := h.farStatus(); !peer.Reachable {
		t.Errorf("with a frozen master: %+v", peer)
	}
	master.Signal(syscall.SIGCONT)
	h.Write("ssh_config", h.Read("ssh_config")+"PubkeyAuthentication no\n")
	if peer := h.farStatus(); !peer.Reachable {
		t.Errorf("with a jump host that only the master can log in to: %+v", peer)
	}
}
