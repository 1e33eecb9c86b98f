package codex

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// A scan waits this long for the daemon, and does not ask a silent daemon again for a while.
	queryTimeout = 500 * time.Millisecond
	queryBackoff = 10 * time.Second
	answerLife   = time.Second
	// A request is read again when its rollout grows. Between parallel calls that does not happen, so it also expires.
	approvalTimeout = 2 * time.Second
	approvalLife    = 5 * time.Second
)

// daemonCache asks daemons about threads, for what no file says. It only reads.
type daemonCache struct {
	mu      sync.Mutex
	answers map[string]gjson.Result
	asked   time.Time
	silent  time.Time
	// approvals are by thread.
	approvals map[string]knownApproval
}

// thread is the daemon's view of a thread, or nothing.
func (d *daemonCache) thread(root, id string, pid int) gjson.Result {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.asked) > answerLife {
		d.answers, d.asked = map[string]gjson.Result{}, time.Now()
	}
	if answer, known := d.answers[id]; known || time.Since(d.silent) < queryBackoff || !managesDaemon(root, pid) {
		return answer
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	if client, err := dialDaemon(ctx, root); err == nil {
		result, _ := client.call(ctx, "thread/read", rpcParams{ThreadID: id})
		d.answers[id] = result.Get("thread")
		client.close()
	}
	if ctx.Err() != nil {
		d.silent = time.Now()
	}
	return d.answers[id]
}

type knownApproval struct {
	approval
	// written is when the rollout had last been written.
	written, expires time.Time
}

// approval is the request that a thread waits on, or nothing. It is the one query that subscribes, for a moment.
func (d *daemonCache) approval(root, id string, written time.Time) approval {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.approvals, func(_ string, known knownApproval) bool { return time.Now().After(known.expires) })
	if known, found := d.approvals[id]; found && known.written.Equal(written) {
		return known.approval
	}
	ctx, cancel := context.WithTimeout(context.Background(), approvalTimeout)
	defer cancel()
	open, life := askApproval(ctx, root, id), approvalLife
	if ctx.Err() != nil {
		life = queryBackoff
	} else if open.rpcID == "" {
		life = answerLife
	}
	if d.approvals == nil {
		d.approvals = map[string]knownApproval{}
	}
	d.approvals[id] = knownApproval{approval: open, written: written, expires: time.Now().Add(life)}
	return open
}

func askApproval(ctx context.Context, root, id string) approval {
	client, err := dialDaemon(ctx, root)
	if err != nil {
		return approval{}
	}
	defer client.close()
	view, err := client.readLoaded(ctx, id)
	if err != nil || !awaitsApproval(view) {
		return approval{}
	}
	open, _ := client.readApproval(ctx, id, view) // with no request, the row still says that it waits
	return open
}

// forget makes the next scan ask again, after an action has changed a thread.
func (d *daemonCache) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.asked, d.approvals = time.Time{}, nil
}
