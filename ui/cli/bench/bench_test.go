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

// figures are agentwall's own, for comparing two loads.
type figures struct {
	cpu       time.Duration
	megabytes float64
}

// steady runs monitors side by side, all at a 2 s refresh, and gives the first one's figures.
func (l *load) steady(monitors []monitor) (own figures) {
	var screens []*screen
	for _, m := range monitors {
		s, _ := l.open(m.first, m.argv...)
		screens = append(screens, s)
		defer s.close()
	}
	time.Sleep(3 * time.Second)
	used := make([]time.Duration, len(screens))
	for i, s := range screens {
		used[i] = -cpuOf(s.PID)
	}
	time.Sleep(window())
	for i, s := range screens {
		used[i] += cpuOf(s.PID)
		l.t.Logf("%-9s CPU %v in %v, memory %.1f MB", monitors[i].name, used[i].Round(time.Millisecond), window(), megabytes(s.PID))
	}
	if len(used) > 1 {
		l.t.Logf("agentwall's CPU is %.2f of btop's", float64(used[0])/float64(used[1]))
	}
	return figures{cpu: used[0], megabytes: megabytes(screens[0].PID)}
}

func (l *load) listing(runs int) time.Duration {
	commands := [][]string{{l.agentwall, "ls", "--json"}, {proctest.Need(l.t, "ps"), "-eo", "pid,ppid,lstart,rss,time,args"}}
	times := make([][]time.Duration, len(commands))
	for range runs {
		for i, argv := range commands {
			began := time.Now()
			if err := l.Command(argv...).Run(); err != nil {
				l.t.Fatal(err)
			}
			times[i] = append(times[i], time.Since(began))
		}
	}
	ls, ps := percentile(times[0], 50), percentile(times[1], 50)
	l.t.Logf("ls --json %v, ps %v: %.2f (medians of %d)", ls, ps, float64(ls)/float64(ps), runs)
	return ls
}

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
		// Texts that differ in every cell, since only the cells that change are drawn.
		name := []string{"AAAA", "BBBB"}[i%2]
		owner := l.Start("sleep", "600")
		time.Sleep(time.Duration(150+i*7%100) * time.Millisecond)
		changes = append(changes, s.after(name, func() { l.Write("run/"+name+".pid", owner.Number()) }))
		time.Sleep(time.Duration(150+i*13%100) * time.Millisecond)
		deaths = append(deaths, s.after("stale", func() { owner.Signal(syscall.SIGKILL) }))
		_ = os.Remove(l.Path("run", name+".pid"))
	}
	l.t.Logf("a death to the screen: median %v, 95th percentile %v", percentile(deaths, 50), percentile(deaths, 95))
	l.t.Logf("a lock's change to the screen: median %v, 95th percentile %v", percentile(changes, 50), percentile(changes, 95))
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

func TestBesideOtherMonitors(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	l.grow(1)
	ls := l.listing(21)
	l.firstFrames()
	basic := l.steady(l.monitors())
	l.latency()
	l.churn()

	t.Log("ten times the load, with 5,000 stale markers and a 1 GB transcript:")
	l.litter(5000, 1<<30)
	l.grow(9)
	bigLs := l.listing(5)
	big := l.steady(l.monitors()[:1])
	t.Logf("that is %.1f times the time of ls, %.1f times the CPU and %.1f times the memory",
		float64(bigLs)/float64(ls), float64(big.cpu)/float64(basic.cpu), big.megabytes/basic.megabytes)
}
