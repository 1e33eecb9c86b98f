package run

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/scan"
	"agentwall/proc"
)

// runName is a name that has been taken. A kernel lock decides between runs that want it,
// so a takeover has no race. The file beside it says who the owner is.
type runName struct {
	path, token string
	unlock      func()
}

// takeName refuses while a run of this name, or any part of one, is there.
func (r *Runner) takeName(name string) (*runName, error) {
	path := agents.RunLockPath(r.Store.Dir(), name)
	unlock, err := r.Store.Lock("run-"+name, 0)
	if err != nil && !errors.Is(err, history.ErrBusy) {
		return nil, err
	}
	old, _ := agents.ReadRunLock(path)
	here := r.Kernel.Machine()
	// With its guardian killed, a run has no kernel lock, and may yet have its command.
	local := old.Boot == here.Boot && old.Namespace == here.Namespace
	alive := func(id proc.Identity) bool { return local && r.running(id) }
	if err == nil && !alive(old.Identity) && !alive(old.Run) {
		return r.announce(name, path, unlock)
	}
	if err == nil {
		unlock()
	}
	if alive(old.Identity) && alive(old.Run) == alive(old.Guardian) {
		return nil, &model.Refusal{
			Code: model.CodeLive, Reason: fmt.Sprintf("%s is running already, as pid %d", name, old.PID),
			Hint: fmt.Sprintf("choose another name, or stop that one: `agentwall stop --pid %d`", old.PID),
		}
	}
	return nil, &model.Refusal{
		Code: model.CodeBusy, Reason: name + " is taken by a run that is starting, being ended, or in another container",
		Hint: "try again in a few seconds, or choose another name",
	}
}

// announce completes the taking of a name whose lock is held. It finds a run whose files were deleted under it.
func (r *Runner) announce(name, path string, unlock func()) (*runName, error) {
	withdraw, taken := r.Store.Announce("run-" + name)
	release := func() {
		withdraw()
		unlock()
	}
	if taken {
		release()
		return nil, &model.Refusal{
			Code: model.CodeLive, Reason: name + " is running already, although its file in the state folder was deleted",
			Hint: "choose another name, or end that run first",
		}
	}
	return &runName{path: path, token: rand.Text(), unlock: release}, nil
}

// publish replaces a dead owner's file whole. It need not outlast the machine, so it is not synced.
func (n *runName) publish(lock agents.RunLock) error {
	here := proc.ThisMachine()
	lock.Token, lock.Boot, lock.Namespace = n.token, here.Boot, here.Namespace
	// A Mac's name changes with the network.
	if here.OS == "linux" {
		lock.Host = here.Host
	}
	return replaceFile(n.path, lock)
}

// replaceFile writes a value as JSON, so that a reader sees all of it or none.
func replaceFile[T agents.RunLock | scan.FenceReport](path string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	draft := path + ".new"
	_ = os.Remove(draft) // writing to a FIFO of that name would never end
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(draft, append(content, '\n'), 0o600)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// release removes the file only if it is still ours.
func (n *runName) release() {
	if lock, _ := agents.ReadRunLock(n.path); lock.Token == n.token {
		removeFiles(n.path)
	}
	n.unlock()
}

// releaseFor removes the file of a guardian that was killed.
func (r *Runner) releaseFor(name string, guardian proc.Identity) {
	unlock, err := r.Store.Lock("run-"+name, time.Second)
	if err != nil {
		return
	}
	defer unlock()
	path := agents.RunLockPath(r.Store.Dir(), name)
	if lock, _ := agents.ReadRunLock(path); lock.Guardian == guardian {
		removeFiles(path)
	}
}

// removeFiles removes a run's lock, and the report of its fence. What stays is stale, and is taken over.
func removeFiles(lockPath string) {
	_ = os.Remove(lockPath)
	_ = os.Remove(agents.FenceReportPath(lockPath))
}
