//go:build realagents

package realagents

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

const (
	uid       = 4242
	binDir    = "/run/box/bin"
	agentsDir = "/run/box/agents"

	// patience is how long an agent may take over one step on a loaded machine.
	patience = 3 * time.Minute
	// mountsVariable tells the test binary that it is inside, and what to mount.
	mountsVariable = "REALAGENTS_MOUNTS"
)

// box is a throwaway machine. The test is root in it, to mount and to choose
// pids; everything that it starts runs as an ordinary user with an empty home.
type box struct {
	*testing.T
	env   []string
	model *mockModel
	// url is the mock model's.
	url string
}

// scenario runs the calling test again in a new box, and plays it there.
func scenario(t *testing.T, play func(b *box)) {
	t.Helper()
	if mounts := os.Getenv(mountsVariable); mounts != "" {
		play(newBox(t, mounts))
		return
	}
	prefix := needBox(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	passwd := filepath.Join(t.TempDir(), "passwd")
	if err := os.WriteFile(passwd, fmt.Appendf(nil, "root:x:0:0::/root:/bin/sh\ndev:x:%d:%[1]d::%s:/bin/bash\n", uid, home), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := isolated(self, "-test.v", fmt.Sprint("-record=", *record), "-test.timeout=15m", "-test.run=^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$")
	cmd.Env = []string{"PATH=" + binDir + ":" + agentsDir + "/bin:/usr/bin:/bin", mountsVariable + "=" + strings.Join([]string{
		agentsDir + "=" + prefix, "/etc/passwd=" + passwd, binDir + "/agentwall=" + filepath.Join(built, "agentwall"),
		binDir + "/node=" + proctest.Need(t, "node"), binDir + "/tmux=" + proctest.Need(t, "tmux"),
		binDir + "/mcp-server=" + self, binDir + "/launcher=" + self,
	}, "\n")}
	out, err := cmd.CombinedOutput()
	out = keepRecording(t, out)
	if t.Logf("in the box:\n%s", out); err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name())) {
		t.Fatalf("the scenario did not pass: %v", err)
	}
}

// needBox makes sure that a box can be made here, and returns the folder of the installed agents.
func needBox(t *testing.T) string {
	t.Helper()
	proctest.NeedRoot(t)
	for _, program := range []string{"npm", "tmux", "unshare"} {
		proctest.Need(t, program)
	}
	if err := succeed(isolated("true")); err != nil {
		proctest.Unavailable(t, "no namespaces can be made here: "+err.Error())
	}
	prefix, err := prepare()
	if err != nil {
		t.Fatal(err)
	}
	return prefix
}

func newBox(t *testing.T, mounts string) *box {
	if os.Getppid() != 1 {
		t.Fatal(mountsVariable + " is the suite's own: unset it")
	}
	b := &box{T: t, model: &mockModel{}}
	sources := map[string]string{}
	for line := range strings.SplitSeq(mounts, "\n") {
		target, source, _ := strings.Cut(line, "=")
		sources[target] = source
	}
	b.must(furnish(sources))
	server := httptest.NewServer(b.model)
	b.env = append(variables(server.URL), "HOME="+home, "USER=dev", "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color", "PATH="+os.Getenv("PATH"))
	for _, name := range []string{allowedTool, guardedTool} {
		b.must(os.WriteFile(name, []byte(toolScript), 0o755))
	}
	b.url = server.URL
	b.must(succeed(exec.Command("mkdir", "-p", project, elsewhere)))
	b.write(settings(server.URL))
	bystander := b.spawn("sleep", "3600")
	t.Cleanup(func() {
		if !proc.Running(bystander) {
			t.Error("the bystander process was ended")
		}
		if t.Failed() {
			b.describe()
		}
	})
	return b
}

// write puts files under the home, and gives the user all that is there.
func (b *box) write(files map[string]string) {
	b.Helper()
	for name, content := range files {
		b.must(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		b.must(os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	}
	b.must(succeed(exec.Command("chown", "-R", fmt.Sprintf("%d:%[1]d", uid), home)))
}

func (b *box) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// describe logs what it takes to understand a failure.
func (b *box) describe() {
	panes, _, _ := b.try("tmux", "list-panes", "-a", "-F", "#{pane_id}")
	for _, pane := range strings.Fields(panes) {
		b.Logf("pane %s:\n%s", pane, regexp.MustCompile(`\n\s*\n`).ReplaceAllString(terminal{b, pane}.screen(), "\n"))
	}
	wall, complaint, _ := b.try("agentwall", "ls")
	processes, _, _ := b.try("ps", "-eHo", "pid,ppid,stat,args", "--cols=200")
	b.Logf("the wall:\n%s%s\n%s", wall, complaint, processes)
}

func (b *box) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// A daemon that the command starts may keep its output open.
	cmd.Env, cmd.Dir, cmd.WaitDelay = b.env, project, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	return cmd
}

// try runs a command to its end.
func (b *box) try(argv ...string) (stdout, stderr string, code int) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	var out, complaint strings.Builder
	cmd := b.command(ctx, argv...)
	cmd.Stdout, cmd.Stderr = &out, &complaint
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", err.Error(), -1
	}
	return out.String(), complaint.String(), cmd.ProcessState.ExitCode()
}

// run runs a command that must succeed, and returns its output.
func (b *box) run(argv ...string) string {
	b.Helper()
	stdout, stderr, code := b.try(argv...)
	if code != 0 {
		b.Fatalf("%q exited %d:\n%s%s", argv, code, stdout, stderr)
	}
	return stdout
}

// spawn starts a command in the background.
func (b *box) spawn(argv ...string) proc.Identity {
	b.Helper()
	cmd := b.command(context.Background(), argv...)
	b.must(cmd.Start())
	p, _ := proc.Lookup(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }()
	return p.Identity
}

// within polls a condition, and reports whether it came in time.
func within(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (b *box) await(what string, holds func() bool) {
	b.Helper()
	if !within(patience, holds) {
		b.Fatalf("timed out waiting until %s", what)
	}
}

// insist repeats an action until it has had its effect. The agents drop keys
// that come too early, and show no sign of when they are ready.
func (b *box) insist(what string, action func(), done func() bool) {
	b.Helper()
	b.await(what, func() bool { action(); return within(2*time.Second, done) })
}

// processes lists the box's processes whose command line matches a pattern, youngest first.
func processes(pattern string) (found []proc.Identity) {
	want := regexp.MustCompile(pattern)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := proc.ParsePID(entry.Name())
		line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
		if pid == 0 || !want.MatchString(strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))) {
			continue
		}
		if p, presence := proc.Lookup(pid); presence == proc.Present {
			found = append(found, p.Identity)
		}
	}
	slices.SortFunc(found, func(a, b proc.Identity) int { return b.PID - a.PID })
	return found
}

// kill sends SIGKILL, and waits until the processes have gone.
func (b *box) kill(victims ...proc.Identity) {
	b.Helper()
	if len(victims) == 0 {
		b.Fatal("there is no process to kill")
	}
	for _, id := range victims {
		_ = proc.Signal(id, syscall.SIGKILL) // one may have followed another already
	}
	b.await("the killed have gone", func() bool { return !slices.ContainsFunc(victims, proc.Running) })
}

// running checks that all these processes run.
func (b *box) running(what string, ids ...proc.Identity) {
	b.Helper()
	if len(ids) == 0 || slices.ContainsFunc(ids, func(id proc.Identity) bool { return !proc.Running(id) }) {
		b.Fatalf("%s must be running: %v", what, ids)
	}
}

// gone checks that none of these processes runs.
func (b *box) gone(what string, ids ...proc.Identity) {
	b.Helper()
	if len(ids) == 0 || slices.ContainsFunc(ids, proc.Running) {
		b.Fatalf("%s must have ended: %v", what, ids)
	}
}
