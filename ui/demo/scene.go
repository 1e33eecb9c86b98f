package demo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
)

func (p *Playground) setScene(ctx context.Context) error {
	stranger, err := p.startTool("cc1")
	if err = errors.Join(err, p.makeCheckouts(), p.writeLocks(), p.writePastDays()); err != nil {
		return err
	}
	markers := 0
	for _, actor := range cast {
		// With the same ids, a second demo would have this one's sessions live, and refuse their resume.
		actor.id += fmt.Sprintf("-5a10-4c6e-9d3b-%012x", rand.Uint64N(1<<48))
		owners, err := p.bringOn(actor, stranger.Identity)
		if err != nil {
			return err
		}
		markers += owners
	}
	return await(ctx, func() bool {
		written, _ := os.ReadDir(filepath.Dir(markerPath(p.home, 0)))
		return len(written) == markers
	})
}

// Crash has two agents die together under a watcher's eyes, and returns once that has recorded the mass death.
func (p *Playground) Crash(ctx context.Context, watch func(context.Context, history.WatcherKind, func(model.Snapshot))) {
	// If the deaths come too far apart on a busy machine, the demo does without the banner.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	watch(ctx, history.Dashboard, func(snapshot model.Snapshot) {
		_ = p.lifetime.cue.Close()
		if snapshot.Headline != nil {
			cancel()
		}
	})
}

// bringOn writes a conversation's past and starts its agents. It returns how many markers the conversation will have.
func (p *Playground) bringOn(actor part, stranger proc.Identity) (markers int, err error) {
	r := newRecords(p.home, actor)
	if err := r.writeEarlierCalls(time.Now().Add(-actor.age)); err != nil {
		return 0, err
	}
	// A finished turn or a request from before its owner started does not count, so such an agent writes its own.
	if actor.status == busy {
		if err := r.writeOpening(); err != nil {
			return 0, err
		}
	}
	then := time.Now().Add(-actor.age)
	switch actor.fate {
	case pidReused:
		return 1, r.writeMarker(proc.Identity{PID: stranger.PID, Start: stranger.Start / 2}, ownDomain(), actor.status, then)
	case otherNamespace:
		return 1, r.writeMarker(proc.Identity{PID: 1<<22 + 7, Start: 4242}, "linux::pid:[4026539999]", actor.status, then)
	case duplicated:
		markers = 2
	default:
		markers = 1
	}
	command := proc.Command{Argv: []string{p.self, StandInCommand, agentRole, "--session-id", actor.id}, Dir: r.dir}
	for range markers {
		if _, err := p.Launcher.Launch(actor.name, command); err != nil {
			return 0, err
		}
	}
	return markers, nil
}

func (p *Playground) startTool(name string) (*child, error) {
	return startUnseen(p.home, p.home, p.self, StandInCommand, toolRole, name)
}

// writeLocks adds the rows that are no conversations.
func (p *Playground) writeLocks() error {
	editor, err := p.startTool("editor")
	if err != nil {
		return err
	}
	server, err := p.startTool("server")
	if err != nil {
		return err
	}
	// No kernel hands out a pid above 2^22.
	const gone = 1<<22 + 1
	old, run := filepath.Join(p.home, "run", "last-week.pid"), filepath.Join(p.home, "run")
	return errors.Join(
		write(filepath.Join(p.home, ".claude", "ide", "52811.lock"), fmt.Sprintf(`{"pid":%d,"ideName":"Neovim"}`, editor.PID)),
		write(filepath.Join(run, "preview.pid"), strconv.Itoa(server.PID)+"\n"),
		write(filepath.Join(run, "worker.pid"), strconv.Itoa(gone)+"\n"),
		write(old, strconv.Itoa(gone+1)+"\n"), setTime(old, time.Now().AddDate(0, 0, -7)))
}

func write(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

func setTime(path string, at time.Time) error { return os.Chtimes(path, at, at) }
