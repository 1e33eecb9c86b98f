package layout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentwall/proc/proctest"
)

// mutant is the program with one condition forced, and the test that must notice.
type mutant struct {
	// anchor occurs once in file. The condition is its part between « and », or all of it.
	file, anchor string
	// force goes before the condition. ON in it stands for "this is the mutant that runs".
	force string
	test  string
}

func never(anchor, test string) mutant  { return mutant{anchor: anchor, force: "!ON &&", test: test} }
func always(anchor, test string) mutant { return mutant{anchor: anchor, force: "ON ||", test: test} }

// atMostOne makes a count of matches hide that there are several.
func atMostOne(anchor, test string) mutant {
	return mutant{anchor: anchor, force: "func(n int) int { if ON { return min(n, 1) }; return n }", test: test}
}

// dir is the package of the test. What the scanner finds is tested by what the core then does.
func (m mutant) dir() string {
	if dir := path.Dir(m.file); dir != "model/scan" && dir != "locks/agents" {
		return dir
	}
	return "model/act"
}

// TestTrustEveryGuardIsTested takes out each guard and verdict rule in turn, and wants a test to fail.
// One overlay holds them all behind a switch, so that a mutant costs a test and not a build.
func TestTrustEveryGuardIsTested(t *testing.T) {
	t.Chdir("../..")
	all := mutants(t)
	overlay := writeOverlay(t, all)
	order := rand.New(rand.NewPCG(seed(t), 0)).Perm(len(all))
	if os.Getenv("AGENTWALL_TRUST") != "long" {
		order = order[:2]
	}
	if out, err := confined(t, "true").CombinedOutput(); err != nil {
		proctest.Unavailable(t, "no pid namespace can be made here: "+string(out))
	}
	if out, err := exec.Command("go", "build", "-overlay", overlay, "./model/act").CombinedOutput(); err != nil {
		t.Fatalf("a mutant does not compile: %v\n%s", err, out)
	}
	binaries, intact := map[string]string{}, map[string]func() (string, string){}
	for _, i := range order {
		m := all[i]
		if binaries[m.dir()] == "" {
			binaries[m.dir()] = filepath.Join(t.TempDir(), "mutants.test")
			if out, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binaries[m.dir()], "./"+m.dir()).CombinedOutput(); err != nil {
				t.Fatalf("the tests of %s do not compile: %v\n%s", m.dir(), err, out)
			}
		}
		intact[m.test] = sync.OnceValues(func() (string, string) { return runTest(t, binaries[m.dir()], m, -1) })
	}
	t.Logf("%d of %d mutants run", len(order), len(all))
	for _, i := range order {
		m := all[i]
		t.Run(fmt.Sprintf("%s#%d", path.Base(m.file), i), func(t *testing.T) {
			t.Parallel()
			switch outcome, out := intact[m.test](); outcome {
			case "PASS":
			case "SKIP":
				proctest.Unavailable(t, out)
			default:
				t.Fatalf("%s does not pass with every guard in place:\n%s", m.test, out)
			}
			if outcome, out := runTest(t, binaries[m.dir()], m, i); outcome != "FAIL" {
				t.Errorf("%s does not fail without `%s` in %s:\n%s", m.test, m.anchor, m.file, out)
			}
		})
	}
}

func seed(t *testing.T) uint64 {
	t.Helper()
	n, err := strconv.ParseUint(cmp.Or(os.Getenv("AGENTWALL_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatal("AGENTWALL_SEED: ", err)
	}
	return n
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
	shell := []string{"sh", "-c", `"$@" & wait $!`, "sh"}
	cmd := exec.Command(proctest.Need(t, "unshare"), slices.Concat(args, shell, shell, argv)...)
	// A process group reaches across namespaces.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// runTest gives PASS, FAIL or SKIP, or "" for a test that is missing or never finished.
func runTest(t *testing.T, binary string, m mutant, number int) (outcome, output string) {
	t.Helper()
	cmd, home := confined(t, binary, "-test.v", "-test.timeout=5m", "-test.run=^"+m.test+"$"), t.TempDir()
	cmd.Dir, cmd.Env = m.dir(), append(os.Environ(), "HOME="+home, "AGENTWALL_TRUST=", "AGENTWALL_MUTANT="+strconv.Itoa(number))
	out, _ := cmd.CombinedOutput()
	if found := regexp.MustCompile(`(?m)^--- (\w+): ` + m.test + ` `).FindSubmatch(out); found != nil {
		outcome = string(found[1])
	}
	return outcome, string(out)
}

// writeOverlay checks every anchor, and returns the file for go's -overlay.
func writeOverlay(t *testing.T, all []mutant) string {
	t.Helper()
	texts, inserts := map[string]string{}, map[string]map[int]string{}
	for i, m := range all {
		if texts[m.file] == "" {
			texts[m.file], inserts[m.file] = readFile(t, m.file), map[int]string{}
		}
		before, condition, after := "", m.anchor, ""
		if head, rest, marked := strings.Cut(m.anchor, "«"); marked {
			before = head
			condition, after, _ = strings.Cut(rest, "»")
		}
		if n := strings.Count(texts[m.file], before+condition+after); n != 1 {
			t.Errorf("%s has `%s` %d times, want once: if the guard was rewritten, its mutant must follow", m.file, m.anchor, n)
			continue
		}
		at := strings.Index(texts[m.file], before+condition+after) + len(before)
		inserts[m.file][at] += "(" + strings.ReplaceAll(m.force, "ON", fmt.Sprintf(`(runningMutant == "%d")`, i)) + " ("
		inserts[m.file][at+len(condition)] += "))"
	}
	if t.Failed() {
		t.FailNow()
	}
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name, text string) string {
		name = filepath.Join(dir, strings.ReplaceAll(name, "/", "-"))
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	for file, text := range texts {
		for _, at := range slices.Backward(slices.Sorted(maps.Keys(inserts[file]))) {
			text = text[:at] + inserts[file][at] + text[at:]
		}
		selector := path.Dir(file) + "/mutant.go"
		replace[file] = write(file, text)
		replace[selector] = write(selector, "package "+path.Base(path.Dir(file))+`; import "os"; var runningMutant = os.Getenv("AGENTWALL_MUTANT")`)
	}
	index, _ := json.Marshal(struct{ Replace map[string]string }{replace})
	return write("overlay.json", string(index))
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
