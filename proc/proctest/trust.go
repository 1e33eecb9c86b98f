package proctest

import (
	"os"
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
