package layout

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

// target is one function of the table of guards, with its mutants.
type target struct {
	dir, function string
	mutants       []mutant
	survivors     int
	tests         []string
}

// TestTrustEveryGuardIsTested breaks each condition of each guarding function in turn, and wants a test to fail.
// One overlay holds all the mutants behind a switch, so that a mutant costs a test and not a build.
// To try one function, and see its survivors:
//
//	AGENTWALL_TRUST=long go test -v ./model/layout -run TestTrustEveryGuardIsTested/locks.verify
func TestTrustEveryGuardIsTested(t *testing.T) {
	t.Chdir("../..")
	source := parseProgram(t)
	targets := findTargets(t, source)
	if out, err := confined(t, "true").CombinedOutput(); err != nil {
		proctest.Unavailable(t, "no pid namespace can be made here: "+string(out))
	}
	r := newRunner(t, source, targets)
	if !proctest.Long() {
		targets = sample(t, targets, 2)
	}
	for _, target := range targets {
		t.Run(path.Base(target.dir)+"."+target.function, func(t *testing.T) {
			t.Parallel()
			var survivors []string
			for _, m := range target.mutants {
				if !slices.ContainsFunc(target.tests, func(test string) bool { return r.notices(t, test, m) }) {
					survivors = append(survivors, "\n"+source.describe(m))
				}
			}
			t.Logf("%d of %d mutants killed%s", len(target.mutants)-len(survivors), len(target.mutants), strings.Join(survivors, ""))
			switch {
			case len(survivors) > target.survivors:
				t.Errorf("%d survive, and the table of guards allows %d: add a test that notices, or name one there", len(survivors), target.survivors)
			case len(survivors) < target.survivors:
				t.Errorf("only %d survive: lower the %d in the table of guards", len(survivors), target.survivors)
			}
		})
	}
}

// findTargets checks every name in the table, and makes the mutants.
func findTargets(t *testing.T, source program) (targets []target) {
	t.Helper()
	for _, g := range guards {
		for _, test := range g.tests {
			if dirs := source.testPackages[test]; len(dirs) != 1 {
				t.Errorf("the table of guards names the test %s, which must be in exactly one package, and is in %q", test, dirs)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(g.functions)) {
			found := target{dir: g.dir, function: name, survivors: g.functions[name], tests: g.tests}
			functions, err := source.functions(g.dir, name)
			for _, function := range functions {
				found.mutants = append(found.mutants, mutate(function)...)
			}
			if err != nil {
				t.Error(err)
			} else if len(found.mutants) <= found.survivors {
				t.Errorf("%s in %s has no condition left for a test to notice: name the function that has its guard now", name, g.dir)
			}
			targets = append(targets, found)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	return targets
}

// sample picks mutants by AGENTWALL_SEED. It leaves out functions with survivors, since only a whole run can count those.
func sample(t *testing.T, targets []target, count int) (singles []target) {
	t.Helper()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("AGENTWALL_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatal("AGENTWALL_SEED: ", err)
	}
	for _, whole := range targets {
		for _, m := range whole.mutants {
			if whole.survivors == 0 {
				singles = append(singles, target{dir: whole.dir, function: whole.function, mutants: []mutant{m}, tests: whole.tests})
			}
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(singles), func(i, j int) { singles[i], singles[j] = singles[j], singles[i] })
	return singles[:count]
}

// runner runs tests against mutants. It builds each package's tests, and runs each test unchanged, once and only if needed.
type runner struct {
	source          program
	all             []mutant
	overlay, binDir string

	mutex sync.Mutex
	// usualTime is how long each test took with no mutant.
	usualTime map[string]time.Duration
}

func newRunner(t *testing.T, source program, targets []target) *runner {
	t.Helper()
	r := &runner{source: source, binDir: t.TempDir(), usualTime: map[string]time.Duration{}}
	var packages []string
	for _, target := range targets {
		r.all, packages = append(r.all, target.mutants...), append(packages, "./"+target.dir)
	}
	r.overlay = source.writeOverlay(t, r.all)
	if out, err := exec.Command("go", append([]string{"build", "-overlay", r.overlay}, packages...)...).CombinedOutput(); err != nil {
		t.Fatalf("a mutant does not compile: %v\n%s", err, out)
	}
	return r
}

// notices reports that a test, which passes on the unchanged program, fails, crashes or hangs on a mutant.
func (r *runner) notices(t *testing.T, test string, m mutant) bool {
	t.Helper()
	_, err := r.run(t, test, m.number(r.all), 15*time.Second+5*r.prepare(t, test))
	return err != nil
}

// prepare builds a test, checks that it passes with no mutant, and returns how long that took.
func (r *runner) prepare(t *testing.T, test string) time.Duration {
	t.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if took, done := r.usualTime[test]; done {
		return took
	}
	if dir, binary := r.locate(test); !proctest.Exists(binary) {
		out, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", r.overlay, "-o", binary, "./"+dir).CombinedOutput()
		if err != nil {
			t.Fatalf("the tests of %s do not compile: %v\n%s", dir, err, out)
		}
	}
	began := time.Now()
	out, err := r.run(t, test, 0, 5*time.Minute)
	if err != nil {
		t.Fatalf("%s does not pass with every guard in place: %v\n%s", test, err, out)
	}
	if !strings.Contains(out, "--- PASS: "+test+" ") {
		proctest.Unavailable(t, out)
	}
	r.usualTime[test] = time.Since(began)
	return r.usualTime[test]
}

func (r *runner) locate(test string) (dir, binary string) {
	dir = r.source.testPackages[test][0]
	return dir, filepath.Join(r.binDir, strings.ReplaceAll(dir, "/", "-")+".test")
}

func (r *runner) run(t *testing.T, test string, mutantNumber int, limit time.Duration) (output string, err error) {
	t.Helper()
	// A test that crashes cleans nothing up. The path is short, to leave room for a socket's name, and open to other users.
	scratch, err := os.MkdirTemp("", "m")
	proctest.Must(t, err)
	defer func() { _ = os.RemoveAll(scratch) }()
	home := filepath.Join(scratch, "home")
	proctest.Must(t, cmp.Or(os.Chmod(scratch, os.ModeSticky|0o777), os.Mkdir(home, 0o700)))

	dir, binary := r.locate(test)
	cmd := confined(t, binary, "-test.v", "-test.failfast", "-test.timeout="+limit.String(), "-test.run=^"+test+"$")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+scratch, "AGENTWALL_TRUST=", fmt.Sprint("AGENTWALL_MUTANT=", mutantNumber))
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatalf("%s could not be started: %v", test, err)
	}
	return string(out), err
}

// confined keeps every signal of a program that has lost a guard from the rest of the machine.
func confined(t *testing.T, argv ...string) *exec.Cmd {
	t.Helper()
	proctest.NeedLinux(t)
	args := []string{"--pid", "--fork", "--mount-proc", "--kill-child"}
	if os.Getuid() != 0 {
		args = append(args, "--map-current-user")
	}
	// The first shell is the namespace's init, and the second gives the test a parent that is not.
	// A mutant may loop for ever, so its memory is limited to 1 GiB.
	shell := []string{"sh", "-c", `ulimit -d 1048576; "$@" & wait $!`, "sh"}
	cmd := exec.Command(proctest.Need(t, "unshare"), slices.Concat(args, shell, shell, argv)...)
	// A process group reaches across namespaces.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
