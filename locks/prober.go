package locks

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"agentwall/proc"
)

// probePatience is how long a folder's file system has to answer.
const probePatience = 2 * time.Second

// Prober keeps a scan out of folders on a dead mount, where a system call may never return. It asks each folder's
// file system from another goroutine first. The zero value is ready. It is not safe for concurrent use.
type Prober struct {
	// asked has the probes of the folders that this scan wanted, and ahead those made for it in advance.
	asked, ahead map[string]*probe
}

// probe is one question to a folder's file system. While it hangs, no second one is asked.
type probe struct {
	dir      string
	answered atomic.Bool
	// gone says that the answer was that the mount's server has gone. It is set before answered.
	gone bool
	// usable is the scan's verdict, which a late answer does not change.
	usable bool
}

// ask uses statfs, which a network file system cannot answer from its cache as it can a stat.
func (p *probe) ask() {
	err := syscall.Statfs(p.dir, new(syscall.Statfs_t))
	p.gone = errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.EHOSTDOWN) || errors.Is(err, syscall.ETIMEDOUT) ||
		errors.Is(err, syscall.ECONNABORTED)
	p.answered.Store(true)
}

// Turn starts a new scan. It probes the last scan's folders in one go, which is far cheaper than one by one.
func (p *Prober) Turn() {
	var due []*probe
	p.ahead, p.asked = p.asked, make(map[string]*probe, len(p.asked))
	for dir, last := range p.ahead {
		if last.answered.Load() {
			p.ahead[dir] = &probe{dir: dir}
			due = append(due, p.ahead[dir])
		}
	}
	if !askInTurn(due) {
		// The folders behind the one that hangs have not been asked yet.
		due = slices.DeleteFunc(due, func(one *probe) bool { return one.answered.Load() })
		for i, stuck := range due {
			due[i] = &probe{dir: stuck.dir}
			p.ahead[stuck.dir] = due[i]
			go due[i].ask()
		}
		time.Sleep(probePatience / 2)
	}
	for _, one := range p.ahead {
		one.decide()
	}
}

// AllStillAnswer asks the last scan's folders again, and keeps them for the next scan.
func (p *Prober) AllStillAnswer() bool {
	p.Turn()
	maps.Copy(p.asked, p.ahead)
	return len(p.Silent()) == 0
}

func (p *probe) decide() { p.usable = p.answered.Load() && !p.gone }

// askInTurn reports that every probe was answered in time.
func askInTurn(probes []*probe) bool {
	probes, done := slices.Clone(probes), make(chan struct{})
	go func() {
		defer close(done)
		for _, one := range probes {
			one.ask()
		}
	}()
	// On one core, the answers are in after this. No timer is set then, which would wake an idle watcher once more.
	runtime.Gosched()
	// The wait is in steps, so that a pause of our own process does not count against a folder.
	const steps = 4
	for range steps {
		select {
		case <-done:
			return true
		case <-time.After(probePatience / steps):
		}
	}
	return false
}

// Answers reports that a folder can be read without hanging. A folder that does not exist answers too.
func (p *Prober) Answers(dir string) bool {
	if known := p.asked[dir]; known != nil {
		return known.usable
	}
	one := p.ahead[dir]
	if one == nil {
		if InAny(dir, p.Silent()) {
			return false
		}
		one = &probe{dir: dir}
		askInTurn([]*probe{one})
		one.decide()
	}
	if p.asked == nil {
		p.asked = map[string]*probe{}
	}
	p.asked[dir] = one
	return one.usable
}

// Silent lists the folders that did not answer this scan, without those that lie inside another of them.
func (p *Prober) Silent() (dirs []string) {
	silent := map[string]bool{}
	for dir, one := range p.asked {
		if !one.usable {
			silent[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(silent)) {
		if !InAny(dir, dirs) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// InAny reports that a path lies in one of some folders.
func InAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return proc.Within(path, dir) })
}

// Overlaps reports that a folder lies in one of some folders, or holds one.
func Overlaps(dir string, others []string) bool {
	return dir != "" && slices.ContainsFunc(others, func(other string) bool { return proc.Within(dir, other) || proc.Within(other, dir) })
}
