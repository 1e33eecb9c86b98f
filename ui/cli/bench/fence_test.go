//go:build bench && linux

package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentwall/proc/proctest"
)

// TestFence times the same work under `run` and `run --fence`, in turns. BENCH_ROUNDS sets how many.
func TestFence(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	given, _ := strconv.Atoi(os.Getenv("BENCH_ROUNDS"))
	rounds, home := cmp.Or(given, 20), t.TempDir()
	agentwall := filepath.Join(home, "agentwall")
	// Guardians and supervisors outlive `run`. They must come to us, for their CPU time to be counted.
	proctest.Must(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	timed(t, "go", "build", "-o", agentwall, "../../..")
	timed(t, "go", "test", "-vet=off", "-run=^$", "os/signal", "os/exec")
	for _, work := range []struct{ name, script string }{
		{"a Go build", "go build -a encoding/json"},
		{"Go's tests of os/signal and os/exec", "go test -vet=off -short -count=1 os/signal os/exec"},
		{"nothing but starting and killing 1,000 children", "for i in $(seq 1000); do sleep 9 & kill $!; wait; done"},
		{"nothing", "true"},
	} {
		t.Run(work.name, func(t *testing.T) {
			var wall, cpu [2][]time.Duration
			for turn := range 2 * rounds {
				// The order is plain, fenced, fenced, plain, so that a drift in the machine's speed favours neither.
				fenced := (turn + 1) / 2 % 2
				took, used := timed(t, agentwall, "--home", home, "run", "--fence="+strconv.Itoa(fenced), "sh", "-c", `sh -c "$0"; exit`, work.script)
				wall[fenced], cpu[fenced] = append(wall[fenced], took), append(cpu[fenced], used)
			}
			t.Logf("%d pairs: wall %s; CPU %s", rounds, compared(wall), compared(cpu))
		})
	}
}

// timed runs a command, and returns its wall time and the CPU time of all its descendants.
func timed(t *testing.T, argv ...string) (wall, cpu time.Duration) {
	t.Helper()
	before, began := childrenCPU(), time.Now()
	if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	wall = time.Since(began)
	for err := error(nil); !errors.Is(err, syscall.ECHILD); {
		_, err = syscall.Wait4(-1, nil, 0, nil)
	}
	return wall, childrenCPU() - before
}

func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// compared goes by the pairs of neighbouring runs, since the machine's speed drifts by far more than the fence costs.
func compared(samples [2][]time.Duration) string {
	var sum, squares float64
	for i, plain := range samples[0] {
		excess := 100 * math.Log(float64(samples[1][i])/float64(plain))
		sum, squares = sum+excess, squares+excess*excess
	}
	n := float64(len(samples[0]))
	mean := sum / n
	standardError := math.Sqrt((squares/n - mean*mean) / (n - 1))
	return fmt.Sprintf("%+.1f%% (standard error %.1f), with medians of %v fenced and %v plain",
		100*math.Expm1(mean/100), standardError, percentile(samples[1], 50), percentile(samples[0], 50))
}
