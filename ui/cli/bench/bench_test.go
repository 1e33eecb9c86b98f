//go:build bench && linux

package bench

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

// The targets of docs/performance.md. A miss is reported, and fails nothing.
const (
	targetCPU       = 0.15 // of btop's
	targetWakeUps   = 5    // a second
	targetListing   = 0.4  // of ps's time
	targetLatency   = 30   // milliseconds, at the 95th percentile
	targetMegabytes = 25
	targetGrowth    = 10 // times, under ten times the load
)

// against reports a figure beside its target.
func (l *load) against(target float64, what string, figure float64) {
	l.t.Helper()
	verdict := "met"
	if figure > target {
		verdict = "MISSED"
	}
	l.t.Logf("%s: %.2f, target %v: %s", what, figure, target, verdict)
}

// window is how long CPU use is measured. BENCH_WINDOW shortens it while profiling.
func window() time.Duration {
	given, _ := time.ParseDuration(os.Getenv("BENCH_WINDOW"))
	return cmp.Or(given, time.Minute)
}

type monitor struct {
	name, first string
	argv        []string
}

func (l *load) monitors() []monitor {
	return []monitor{
		{"agentwall", "task-", []string{l.agentwall}},
		{"btop", "sleep", []string{proctest.Need(l.t, "btop")}},
		{"top", "sleep", []string{proctest.Need(l.t, "top"), "-d", "2"}},
		{"htop", "sleep", []string{proctest.Need(l.t, "htop"), "-d", "20"}},
	}
}

func percentile(samples []time.Duration, p int) time.Duration {
	slices.Sort(samples)
	return samples[(len(samples)-1)*p/100].Round(100 * time.Microsecond)
}

// figures are what one monitor used.
type figures struct {
	cpu       time.Duration
	wakeUps   float64 // a second
	megabytes float64 // the most that was seen
}

// steady runs monitors side by side, all at a 2 s refresh, and gives the figures of each.
func (l *load) steady(monitors []monitor) []figures {
	var screens []*screen
	for _, m := range monitors {
		s, _ := l.open(m.first, m.argv...)
		screens = append(screens, s)
		defer s.close()
	}
	// A dashboard stays open all day, so its first seconds are left out.
	time.Sleep(15 * time.Second)
	used := make([]figures, len(screens))
	for i, s := range screens {
		used[i] = figures{cpu: cpuOf(s.PID), wakeUps: float64(wakeUps(s.PID))}
	}
	const memorySamples = 30
	for range memorySamples {
		time.Sleep(window() / memorySamples)
		for i, s := range screens {
			used[i].megabytes = max(used[i].megabytes, megabytes(s.PID))
		}
	}
	for i, s := range screens {
		u := &used[i]
		u.cpu, u.wakeUps = cpuOf(s.PID)-u.cpu, (float64(wakeUps(s.PID))-u.wakeUps)/window().Seconds()
		l.t.Logf("%-9s CPU %v in %v, %.1f wake-ups a second, at most %.1f MB",
			monitors[i].name, u.cpu.Round(time.Millisecond), window(), u.wakeUps, u.megabytes)
	}
	return used
}

// timing is the median cost of a command. Its CPU time includes its children's.
type timing struct{ wall, cpu time.Duration }

// listings runs `ls --json`, `status` and ps in turn, so that all meet the same machine.
func (l *load) listings(runs int) (ls, status, ps timing) {
	commands := [][]string{
		{l.agentwall, "ls", "--json"}, {l.agentwall, "status"}, {proctest.Need(l.t, "ps"), "-eo", "pid,ppid,lstart,rss,time,args"},
	}
	wall, cpu := make([][]time.Duration, len(commands)), make([][]time.Duration, len(commands))
	for range runs {
		for i, argv := range commands {
			cmd, began := l.Command(argv...), time.Now()
			proctest.Must(l.t, cmd.Run())
			wall[i], cpu[i] = append(wall[i], time.Since(began)), append(cpu[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	median := func(i int, name string) timing {
		took := timing{percentile(wall[i], 50), percentile(cpu[i], 50)}
		l.t.Logf("%-9s %v, CPU %v (medians of %d)", name, took.wall, took.cpu, runs)
		return took
	}
	return median(0, "ls --json"), median(1, "status"), median(2, "ps")
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func (l *load) firstFrames() {
	for _, m := range l.monitors()[:2] {
		var times []time.Duration
		for range 9 {
			s, took := l.open(m.first, m.argv...)
			times = append(times, took)
			s.close()
		}
		l.t.Logf("%-9s first frame with data %v (median of 9)", m.name, percentile(times, 50))
	}
}

func (l *load) latency() {
	const samples = 60
	s, _ := l.open("task-", l.agentwall, "--dir", l.Path("run"))
	defer s.close()
	var deaths, changes []time.Duration
	for i := range samples {
		name := fmt.Sprint("lock-", 100+i)
		owner := l.Start("sleep", "600")
		time.Sleep(time.Duration(150+i*7%100) * time.Millisecond)
		changes = append(changes, s.after(name, func() { l.Write("run/"+name+".pid", owner.Number()) }))
		time.Sleep(time.Duration(150+i*13%100) * time.Millisecond)
		deaths = append(deaths, s.after(name+".* stale ", func() { owner.Signal(syscall.SIGKILL) }))
		_ = os.Remove(l.Path("run", name+".pid"))
	}
	l.t.Logf("a death to the screen: median %v, 95th percentile %v", percentile(deaths, 50), percentile(deaths, 95))
	l.t.Logf("a lock's change to the screen: median %v, 95th percentile %v", percentile(changes, 50), percentile(changes, 95))
	l.against(targetLatency, "a death to the screen, in ms", ratio(percentile(deaths, 95), time.Millisecond))
}

func (l *load) churn() {
	const changes, steps = 100_000, 5
	quiet, _ := l.open("task-", l.agentwall, "--dir", l.Path("run"))
	time.Sleep(3 * time.Second)
	before := quiet.goroutines()
	s, _ := l.open("task-", l.agentwall, "--dir", l.Path("run"))
	time.Sleep(3 * time.Second)
	for done := 0; ; done += changes / steps {
		l.t.Logf("after %6d lock changes: memory %.1f MB, %d descriptors", done, megabytes(s.PID), descriptors(s.PID))
		if done == changes {
			break
		}
		// Ten locks at a time, under names that never repeat, with live and dead owners.
		for i := done / 2; i < (done+changes/steps)/2; i += 10 {
			for j := range 10 {
				l.Write(fmt.Sprintf("run/%d.pid", i+j), []string{l.Bystander.Number(), fmt.Sprint(proctest.DeadPID(j))}[j%2])
			}
			time.Sleep(5 * time.Millisecond)
			for j := range 10 {
				_ = os.Remove(l.Path(fmt.Sprintf("run/%d.pid", i+j)))
			}
		}
		time.Sleep(time.Second)
	}
	l.t.Logf("goroutines: %d without the changes, %d after them", before, s.goroutines())
}

// underLoad runs one part of the benchmark in a pid namespace of its own, on the basic load.
func underLoad(t *testing.T, measure func(l *load)) {
	if proctest.InNamespace(t) {
		l := newLoad(t)
		l.grow(1)
		measure(l)
	}
}

func TestIdleDashboard(t *testing.T) {
	underLoad(t, func(l *load) {
		used := l.steady(l.monitors())
		l.against(targetCPU, "CPU, as a share of btop's", ratio(used[0].cpu, used[1].cpu))
		l.against(targetWakeUps, "wake-ups a second", used[0].wakeUps)
		l.against(targetMegabytes, "memory, in MB", used[0].megabytes)
	})
}

// TestBusyDashboard has a transcript grow between any two refreshes, so that each must be a whole scan.
func TestBusyDashboard(t *testing.T) {
	underLoad(t, func(l *load) {
		l.Start(append([]string{"sh", "-c", `while :; do for file; do echo "$0" >>"$file"; sleep .5; done; done`,
			`{"type":"assistant","message":{"model":"m","content":[{"type":"text","text":"Reading the next file."}]}}`}, l.transcripts...)...)
		used := l.steady(l.monitors()[:2])
		t.Logf("CPU, as a share of btop's: %.2f", ratio(used[0].cpu, used[1].cpu))
	})
}

func TestListing(t *testing.T) {
	underLoad(t, func(l *load) {
		ls, status, ps := l.listings(21)
		l.against(targetListing, "ls --json, as a share of ps's time", ratio(ls.wall, ps.wall))
		l.against(targetListing, "status, as a share of ps's time", ratio(status.wall, ps.wall))
	})
}

func TestFirstFrame(t *testing.T) { underLoad(t, (*load).firstFrames) }

func TestLatency(t *testing.T) { underLoad(t, (*load).latency) }

func TestLockChurn(t *testing.T) { underLoad(t, (*load).churn) }

func TestTenTimesTheLoad(t *testing.T) {
	underLoad(t, func(l *load) {
		ls, _, _ := l.listings(9)
		basic := l.steady(l.monitors()[:1])[0]
		t.Log("ten times the load, with 5,000 stale markers and a 1 GB transcript:")
		l.litter(5000, 1<<30)
		l.grow(9)
		bigLs, _, _ := l.listings(5)
		big := l.steady(l.monitors()[:1])[0]
		l.against(targetGrowth, "times the time of ls", ratio(bigLs.wall, ls.wall))
		l.against(targetGrowth, "times the dashboard's CPU", ratio(big.cpu, basic.cpu))
		l.against(targetGrowth, "times the dashboard's memory", big.megabytes/basic.megabytes)
	})
}
