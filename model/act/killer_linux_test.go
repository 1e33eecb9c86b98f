package act_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"agentwall/model"
	"agentwall/proc/fence"
	"agentwall/proc/proctest"
)

// wearFenceMark makes the test's process pass for one inside a fence, whose mark is a limit on file locks.
// The test must not be parallel.
func wearFenceMark(t *testing.T) {
	t.Helper()
	const mark = 1 << 52
	var before unix.Rlimit
	proctest.Must(t, unix.Getrlimit(unix.RLIMIT_LOCKS, &before))
	if err := unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: mark, Max: before.Max}); err != nil {
		t.Skip("the limit on file locks cannot be set: ", err)
	}
	t.Cleanup(func() { proctest.Must(t, unix.Setrlimit(unix.RLIMIT_LOCKS, &before)) })
	if !fence.Inside() {
		t.Fatal("that limit is no longer a fence's mark")
	}
}

func TestAStopInsideAFenceBlamesItForSurvivors(t *testing.T) {
	wearFenceMark(t)
	scenarios(t, map[string]func(*machine){
		"one session ends, and one is out of reach": func(m *machine) {
			m.claude(first)
			m.unkillable = m.claude(second).PID
			m.expectNoHint(m.do(request(model.Stop, first)))
			m.expectText(m.apply(m.plan(request(model.Stop, second)), model.Failed).Hint, "inside a fence")
		},
	})
}
