package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc"
)

const (
	// maxReaders bounds the memory of a pass on a machine with many cores.
	maxReaders = 8
	// saveEvery is how many bytes of entries gather before they are appended, and callsPerBatch how many calls before they are encoded.
	saveEvery     = 256 << 10
	callsPerBatch = 512
	// listedProblems is how many of a record's problems are spelt out.
	listedProblems = 3
)

// Progress is that of a running pass. It may be read from any goroutine.
type Progress struct{ read, total atomic.Int64 }

// Now is how far the pass has come.
func (p *Progress) Now() model.UsageProgress {
	return model.UsageProgress{Read: p.read.Load(), Total: p.total.Load()}
}

// pass reads what is new in some records into the index.
type pass struct {
	progress *Progress
	readers  int
	// budget, if it is not 0, is how many bytes may be read. The records of the sessions in first have the first claim on it.
	budget int64
	first  []sessionKey

	// mu guards the index's unsaved entries and the fields below while the readers run.
	mu        sync.Mutex
	problems  []model.Problem
	saveError error
}

// cores is read at the start, since a dashboard that is left alone lowers it.
var cores = runtime.GOMAXPROCS(0)

func newPass(progress *Progress) *pass {
	return &pass{progress: cmp.Or(progress, new(Progress)), readers: min(cores, maxReaders)}
}

// job is a record that has changed, with about how many bytes are new in it.
type job struct {
	record
	from    cursor
	pending int64
}

// update brings the index up to date with the records. The caller holds the index's lock.
func (x *Index) update(ctx context.Context, p *pass, records []record) {
	cursors, damaged, bloated := x.cursors()
	if (damaged || bloated) && p.budget == 0 {
		if err := x.compact(); err == nil && damaged {
			cursors = nil
			p.problems = append(p.problems, model.Problem{
				Message: "part of the usage index was damaged and has been read again; calls of deleted transcripts may be missing",
			})
		}
	}
	jobs := p.plan(records, cursors)
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(p.readers, len(jobs)) {
		readers.Go(func() {
			found := new(agents.UsageFound)
			for i := next.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				x.read(p, &jobs[i], found)
			}
		})
	}
	readers.Wait()
	if err := x.save(); err != nil {
		p.problems = append(p.problems, model.Problem{
			Message: "the usage index cannot be saved (" + locks.Cause(err) + "), so the same records will be read again",
		})
	}
	slices.SortStableFunc(p.problems, func(a, b model.Problem) int { return cmp.Compare(a.Path, b.Path) })
}

// plan picks the records to read, the largest first so that the readers end together.
func (p *pass) plan(records []record, cursors map[string]cursor) []job {
	var jobs []job
	var total int64
	for _, r := range records {
		from := cursors[r.path]
		if from.stamp == r.stamp {
			p.listProblems(&from)
			continue
		}
		pending := r.size - from.size
		if pending <= 0 {
			pending = r.size
		}
		jobs, total = append(jobs, job{r, from, pending}), total+pending
	}
	p.progress.read.Store(0)
	p.progress.total.Store(total)
	if p.budget > 0 && total > p.budget {
		jobs = p.withinBudget(jobs)
	}
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.pending, a.pending) })
	return jobs
}

func (p *pass) withinBudget(jobs []job) (chosen []job) {
	slices.SortFunc(jobs, func(a, b job) int { return b.modified.Compare(a.modified) })
	left := p.budget
	for _, first := range []bool{true, false} {
		for _, j := range jobs {
			if j.pending <= left && j.isOfAny(p.first) == first {
				chosen, left = append(chosen, j), left-j.pending
			}
		}
	}
	return chosen
}

func (x *Index) read(p *pass, j *job, found *agents.UsageFound) {
	to := j.from
	to.path, to.stamp, to.size = j.path, j.stamp, j.size
	if j.from.Offset == 0 {
		to.problems, to.moreProblems = nil, 0
	}
	var account agents.Account
	drain := func() []byte {
		if found.Restarted {
			to.problems, to.moreProblems = nil, 0
		}
		entries := encodeFound(j.source.profile(), found)
		listed := min(len(found.Problems), listedProblems-len(to.problems))
		to.problems = append(to.problems, found.Problems[:listed]...)
		to.moreProblems += int64(len(found.Problems) - listed)
		account = mergeAccounts(account, found.Account)
		clear(found.Calls)
		*found = agents.UsageFound{Calls: found.Calls[:0]}
		return entries
	}
	unread := j.pending
	flush := func() {
		step := min(unread, agents.UsageBuffer)
		unread -= step
		p.progress.read.Add(step)
		if len(found.Calls)+len(found.Problems)+len(found.Quotas) >= callsPerBatch {
			x.add(p, drain())
		}
	}
	err := x.checkBounds(j.path)
	if err == nil {
		to.UsagePosition, err = j.source.Read(j.path, j.from.UsagePosition, found, flush)
	}
	entries := drain()
	if account.Subscription || len(account.Quotas) > 0 {
		entries = appendAccount(entries, j.source.profile(), account)
	}
	if err == nil {
		entries = to.appendTo(entries)
	}
	x.add(p, entries)
	p.progress.read.Add(unread)

	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.listProblems(&to)
	} else if !errors.Is(err, fs.ErrNotExist) {
		p.problems = append(p.problems, model.Problem{Path: j.path, Message: "its usage cannot be read: " + locks.Cause(err)})
	}
}

func (x *Index) checkBounds(path string) error {
	if x.bounds.Home == "" {
		return nil
	}
	home, homeErr := filepath.EvalSymlinks(x.bounds.Home)
	target, err := filepath.EvalSymlinks(path)
	if err = cmp.Or(homeErr, err); err == nil && proc.Within(path, x.bounds.Home) && !proc.Within(target, home) {
		return locks.ErrLinkOut
	}
	return err
}

// add saves as it goes, so that a pass that is cut short is not in vain. After a failure, the next try is at the pass's end.
func (x *Index) add(p *pass, entries []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if x.unsaved = append(x.unsaved, entries...); len(x.unsaved) >= saveEvery && p.saveError == nil {
		p.saveError = x.save()
	}
}

func (p *pass) listProblems(c *cursor) {
	for _, problem := range c.problems {
		p.problems = append(p.problems, model.Problem{Path: c.path, Message: problem})
	}
	if c.moreProblems > 0 {
		p.problems = append(p.problems, model.Problem{Path: c.path, Message: fmt.Sprintf("and %d more like these", c.moreProblems)})
	}
}
