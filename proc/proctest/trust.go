package proctest

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Long reports that the TestTrust tests are to run at full size, as .ci/trust has them do.
func Long() bool { return os.Getenv("AGENTWALL_TRUST") == "long" }

// Trials picks the size of a run.
func Trials(short, long int) int {
	if Long() {
		return long
	}
	return short
}

// Scaled is as much of a long run's total as AGENTWALL_TRUST_PERCENT asks for, which is all of it by default.
func Scaled(total int) int {
	if percent, err := strconv.Atoi(os.Getenv("AGENTWALL_TRUST_PERCENT")); err == nil {
		return total * percent / 100
	}
	return total
}

// RealBudget is how long the stops and the reaps of a long run may together take on the real kernel.
func RealBudget(t testing.TB) time.Duration {
	t.Helper()
	text := os.Getenv("AGENTWALL_TRUST_BUDGET")
	if text == "" {
		return time.Hour
	}
	budget, err := time.ParseDuration(text)
	if err != nil {
		t.Fatalf("AGENTWALL_TRUST_BUDGET must be a time such as 10m: %v", err)
	}
	return budget
}

// MemoryDir makes a temporary folder in memory where the system has a place for that, and else on the disk.
func MemoryDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/dev/shm", "aw")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// progressEvery is how often a long run logs its counts.
const progressEvery = 30 * time.Second

// Progress logs the counts of a run now and then, and once more when its test ends, whether or not that has failed.
// The run calls the result between two trials, from any goroutine that may read the counts.
func Progress(t testing.TB, counts fmt.Stringer) (note func()) {
	began, cpuBefore := time.Now(), cpuTime()
	report := func(when string) {
		fmt.Fprintf(t.Output(), "%s: %v; in %v, with %v of CPU\n",
			when, counts, time.Since(began).Round(time.Second/10), (cpuTime() - cpuBefore).Round(time.Second/10))
	}
	t.Cleanup(func() { report("in all") })
	var mu sync.Mutex
	last := began
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) >= progressEvery {
			last = time.Now()
			report("so far")
		}
	}
}

// cpuTime is that of this process, and of the children that it has collected.
func cpuTime() (sum time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			sum += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return sum
}
