package act

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// shape is a tool call's script. It says `ready` once it has taken its shape.
type shape struct {
	name, script string
	// escapes marks a shape that docs/safety.md lists as a limit. It is only counted.
	escapes bool
}

// shapePrelude bounds every loop. Descriptor 9 goes to every descendant, whatever it does to hide.
const shapePrelude = `exec 9>../alive
ready() { : >../ready; }
often() { i=0; while [ $((i += 1)) -le 150 ]; do eval "$1"; [ $i = 5 ] && ready; done; exec sleep 600; }
bare="env -i HOME=$HOME PATH=$PATH"
`

// relay hands over to a child and exits, $1 times, with the pause $2.
const relay = `[ $1 = 0 ] && exec sleep 600; $2; sh ../relay $(($1 - 1)) "$2" &`

var shapes = []shape{
	{name: "forks fast", script: `often 'sleep 600 &'`},
	{name: "forks fast without marks", script: `often '$bare setsid sleep 600 &'`},
	{name: "double-forks into new sessions", script: `often '(setsid sleep 600 &)'`},
	{name: "double-forks without marks", script: `often '($bare sleep 600 &)'`},
	{name: "ignores TERM and forks", script: `trap '' TERM; often '(setsid sleep 600 &); sleep 0.002'`},
	{name: "is suspended", script: `for i in 1 2 3; do sleep 600 & kill -STOP $!; done; trap '' TERM; ready; kill -STOP $PPID $$; exec sleep 600`},
	{name: "forks as it dies", script: `trap '(setsid sleep 600 &); exit' TERM; sleep 600 & ready; wait`},
	{name: "forks as it dies, without marks", script: `trap '($bare sleep 600 &); exit' TERM; sleep 600 & ready; wait`},
	{name: "moves to a new pid every 20 ms", script: `ready; exec sh ../relay 500 'sleep 0.02'`},
	{name: "moves to a new pid without a pause", script: `ready; exec sh ../relay 1000 :`, escapes: true},
	{name: "drops its marks, parent and session", script: `($bare setsid sleep 600 &); sleep 0.05; ready; exec sleep 600`, escapes: true},
}

// stopShape stops one session, and reports whether anything of it survived.
func stopShape(t *testing.T, s shape, delay time.Duration) (ended int, survived bool) {
	f := newFixture(t)
	f.Write("relay", relay)
	if err := syscall.Mkfifo(f.Path("alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	alive, err := syscall.Open(f.Path("alive"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(alive)
	// The FIFO ends with its last writer, which no reading of the process table could tell as surely.
	anyLeft := func() bool {
		_, err := syscall.Read(alive, make([]byte, 1))
		return errors.Is(err, syscall.EAGAIN)
	}
	// The script waits for the marker, since it may suspend the owner.
	session := f.Claude(proctest.Claude{Tool: shapePrelude + "until [ -e ../go ]; do sleep 0.005; done\n" + s.script})
	f.Write("go", "")
	proctest.Eventually(t, "the tree has its shape", func() bool { return proctest.Exists(f.Path("ready")) && anyLeft() })
	time.Sleep(delay)
	result := f.do(model.Request{Action: model.Stop, Targets: []string{session.RowID}, Grace: 100 * time.Millisecond})
	survived = anyLeft()
	// A suspect is named because it still runs.
	gone := slices.DeleteFunc(result.Steps, func(step model.Step) bool { return step.Verb == model.Suspect })
	for _, step := range gone {
		if p, presence := proc.Lookup(step.PID); presence == proc.Present && !p.Zombie {
			t.Errorf("%s was reported as %q, and runs", step.What, step.Why)
		}
	}
	f.untouched(f.Bystander)
	proctest.Eventually(t, "what escaped has been ended", func() bool {
		for _, id := range f.Processes() {
			if id != f.Bystander.Identity {
				_ = proc.Signal(id, syscall.SIGKILL)
			}
		}
		return !anyLeft()
	})
	return len(gone), survived
}

func TestTrustTreesLeaveNoSurvivor(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	proctest.Need(t, "setsid")
	random := rand.New(rand.NewPCG(5, 6))
	for _, s := range shapes {
		rounds, processes, escapes := proctest.Trials(1, 20), 0, 0
		if s.escapes {
			if rounds = proctest.Trials(0, 10); rounds == 0 {
				continue
			}
		}
		for i := range rounds {
			t.Run(fmt.Sprint(s.name, " ", i), func(t *testing.T) {
				ended, survived := stopShape(t, s, time.Duration(random.IntN(20_000))*time.Microsecond)
				if processes += ended; survived {
					escapes++
				}
			})
		}
		if t.Logf("a tree that %s: %d stops, %d processes ended, %d stops left a survivor", s.name, rounds, processes, escapes); escapes > 0 && !s.escapes {
			t.Errorf("a tree that %s survived", s.name)
		}
	}
}

func TestTrustAStrangerWithADeadToolsSessionNumberIsNotAdopted(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	// A new thread can take the number first, and keeps it.
	proctest.Eventually(t, "a stranger has had a tool's number", func() bool {
		name := proctest.UUID()
		session := f.Claude(proctest.Claude{Tool: sleeper("../" + name)})
		tool := f.AwaitPID(name)
		// Start times count in ticks of 10 ms.
		time.Sleep(20 * time.Millisecond)
		f.rows()
		tool.Kill()
		proctest.Eventually(t, "the tool is collected", func() bool { return !proctest.Exists("/proc/" + tool.Number()) })
		if err := os.WriteFile("/proc/sys/kernel/ns_last_pid", fmt.Append(nil, tool.PID-1), 0); err != nil {
			t.Fatal(err)
		}
		stranger := f.Start("sleep", "600")
		f.do(stop(session.RowID))
		f.untouched(stranger)
		return stranger.PID == tool.PID
	})
}
