// Package proctest gives tests real processes that are safe to run beside real
// agents: a temporary home, stand-in programs, a private tmux server and a pid
// namespace. Only tests import it.
package proctest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// patience is how long a condition may take to come true on a loaded machine.
const patience = 30 * time.Second

const insideVariable = "PROCTEST_INSIDE"

// binDir holds the test binary under each stand-in's name.
var binDir string

// Program is a stand-in's main function.
type Program func(args []string) int

// Main runs a package's tests, or one of the stand-ins if the binary was
// started under its name. Claude Code's stand-in is always there.
func Main(m *testing.M, programs map[string]Program) {
	all := map[string]Program{"claude": claudeMain}
	for name, program := range programs {
		all[name] = program
	}
	self, err := os.Executable()
	if program, ok := all[filepath.Base(self)]; ok {
		os.Exit(program(os.Args[1:]))
	}
	if err == nil {
		err = install(self, all)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "proctest:", err)
	}
	_ = os.RemoveAll(binDir)
	os.Exit(code)
}

// install makes real files, because a process is recognised by its executable and a symlink would not change that.
func install(self string, programs map[string]Program) (err error) {
	if binDir, err = os.MkdirTemp("", "proctest-bin-"); err != nil {
		return err
	}
	content, err := os.ReadFile(self)
	first := ""
	for name := range programs {
		switch path := filepath.Join(binDir, name); {
		case err != nil:
		case first == "":
			first, err = path, os.WriteFile(path, content, 0o755)
		default:
			err = os.Link(first, path)
		}
	}
	if err != nil {
		return err
	}
	// The code under test must find no real agent, tmux server or profile through the environment.
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); regexp.MustCompile(`^(TMUX|XDG_|CLAUDE|CODEX|COPILOT|GEMINI|OPENCODE)`).MatchString(name) {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("TMUX_TMPDIR", binDir)
	_ = os.Setenv("PATH", binDir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return os.Chmod(binDir, 0o755)
}

// Bin is the path of a stand-in.
func Bin(name string) string { return filepath.Join(binDir, name) }

// Eventually waits for a condition, and fails the test if it does not come.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !Within(patience, holds) {
		t.Fatalf("timed out waiting until %s", what)
	}
}

// Within polls a condition, and reports whether it came in time.
func Within(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Unavailable skips a test for want of something, except in Linux CI, which must have everything.
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" && runtime.GOOS == "linux" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Need returns the path of a program that the test cannot do without.
func Need(t testing.TB, program string) string {
	t.Helper()
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Unavailable(t, program+" is not installed")
	return ""
}

// NeedLinux skips a test of something that only Linux has.
func NeedLinux(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has this")
	}
}

// NeedRoot skips a test that needs several users.
func NeedRoot(t testing.TB) {
	t.Helper()
	if NeedLinux(t); os.Getuid() != 0 {
		Unavailable(t, "this needs root, to act as several users")
	}
}

// InNamespace runs the calling test again in new pid and mount namespaces,
// where no signal can reach a process outside. It reports true in there, and
// false once that run has passed: `if !InNamespace(t) { return }`.
func InNamespace(t *testing.T) bool {
	t.Helper()
	if os.Getenv(insideVariable) == t.Name() {
		return true
	}
	NeedLinux(t)
	// Many of these tests mount something.
	Need(t, "mount")
	unshare := []string{Need(t, "unshare"), "--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Getuid() != 0 {
		unshare = append(unshare, "--map-root-user")
	}
	if out, err := exec.Command(unshare[0], append(unshare[1:], "true")...).CombinedOutput(); err != nil {
		Unavailable(t, "no pid namespace can be made here: "+strings.TrimSpace(string(out)))
	}
	self, _ := os.Executable()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	// The shell is the namespace's init, and collects its orphans.
	cmd := exec.Command(unshare[0], append(unshare[1:], "sh", "-c", `"$@" & wait $!`, "init", self, "-test.v", "-test.timeout=0", "-test.run", pattern)...)
	cmd.Env = append(os.Environ(), insideVariable+"="+t.Name())
	// The output is passed on as it comes, so that a long run shows its progress.
	var out strings.Builder
	both := io.MultiWriter(&out, t.Output())
	cmd.Stdout, cmd.Stderr = both, both
	err := cmd.Run()
	if err == nil && strings.Contains(out.String(), "--- SKIP: "+t.Name()+" ") {
		Unavailable(t, "the test was skipped inside the namespace")
	}
	if err != nil || !strings.Contains(out.String(), "--- PASS: "+t.Name()) {
		t.Fatalf("the test did not pass inside the namespace: %v", err)
	}
	return false
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Exists reports that there is a file, or a symlink, of this name.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
