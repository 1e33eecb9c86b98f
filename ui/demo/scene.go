package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentwall/proc"
)

// part is one conversation of the scene.
type part struct {
	id, name, project, branch string
	status, command           string
	tokens                    int
	age                       time.Duration
	// tools are the children that it starts. A "server" listens on loopback.
	tools []string
	fate  fate
}

type fate int

const (
	lives fate = iota
	// crashes exits without removing its marker, as after SIGKILL.
	crashes
	duplicated
	// pidReused and otherNamespace have only a marker: the first names a stranger's pid, the second another pid namespace.
	pidReused
	otherNamespace
)

var cast = []part{
	{"7be1c2d4", "billing-retry", "billing", "retry-backoff", "busy", "npm run dev", 244_000, 12 * time.Minute, []string{"server", "jest", "mcp-postgres"}, crashes},
	{"3f9a07be", "search-index", "search", "main", "busy", "make index", 176_000, 47 * time.Minute, nil, pidReused},
	{"c41d8e55", "auth-refactor", "auth", "split-tokens", "busy", "cargo check", 288_000, 11 * time.Minute, []string{"cargo"}, duplicated},
	{"91e6b3a8", "db-migrate", "db", "add-indexes", "waiting", "make migrate", 152_000, 9 * time.Minute, []string{"mcp-postgres"}, lives},
	{"5d20f7c9", "ci-sandbox", "ci", "main", "busy", "", 0, 3 * time.Hour, nil, otherNamespace},
	{"a87c4f12", "api-v2", "api", "v2", "busy", "go test ./...", 324_000, 40 * time.Second, []string{"go", "server"}, lives},
	{"e2b95d63", "deps-bump", "web", "renovate", "idle", "", 60_000, 2 * time.Hour, nil, lives},
}

func partOf(id string) (part, bool) {
	i := slices.IndexFunc(cast, func(p part) bool { return strings.HasPrefix(id, p.id) })
	actor := cast[max(0, i)]
	actor.id = id
	return actor, i >= 0
}

func (p *Playground) setScene(ctx context.Context) error {
	stranger, err := p.start(p.home, p.self, StandInCommand, toolRole, "cc1")
	if err != nil {
		return err
	}
	var ready []func() bool
	for _, actor := range cast {
		// With the same ids, a second demo would have this one's sessions live, and refuse their resume.
		actor.id += fmt.Sprintf("-5a10-4c6e-9d3b-%012x", rand.Uint64N(1<<48))
		dir := filepath.Join(p.home, "src", actor.project)
		err = errors.Join(err, write(filepath.Join(dir, ".git", "HEAD"), "ref: refs/heads/"+actor.branch+"\n"), actor.writeTranscript(p.home, dir))
		switch actor.fate {
		case pidReused:
			err = errors.Join(err, actor.writeMarker(p.home, dir, proc.Identity{PID: stranger.PID, Start: stranger.Start / 2}, ownDomain()))
		case otherNamespace:
			err = errors.Join(err, actor.writeMarker(p.home, dir, proc.Identity{PID: 1<<22 + 7, Start: 4242}, "linux::pid:[4026539999]"))
		default:
			owners := 1
			if actor.fate == duplicated {
				owners = 2
			}
			for range owners {
				c, startErr := p.start(dir, p.self, StandInCommand, agentRole, "--session-id", actor.id)
				if startErr != nil {
					return startErr
				}
				ready = append(ready, func() bool {
					_, missing := os.Stat(markerPath(p.home, c.PID))
					_, ended := c.Ended()
					return missing == nil && ended == (actor.fate == crashes)
				})
			}
		}
	}
	return errors.Join(err, p.writeLocks(), await(ctx, func() bool {
		return !slices.ContainsFunc(ready, func(holds func() bool) bool { return !holds() })
	}))
}

// writeLocks adds the rows that are no conversations.
func (p *Playground) writeLocks() error {
	editor, err := p.start(p.home, p.self, StandInCommand, toolRole, "editor")
	if err != nil {
		return err
	}
	server, err := p.start(p.home, p.self, StandInCommand, toolRole, "server")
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
		write(old, strconv.Itoa(gone+1)+"\n"), backdate(old, 7*24*time.Hour))
}

func write(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

func backdate(path string, age time.Duration) error {
	return os.Chtimes(path, time.Now().Add(-age), time.Now().Add(-age))
}

func markerPath(home string, pid int) string {
	return filepath.Join(home, ".claude", "sessions", strconv.Itoa(pid)+".json")
}

// marker is the part of Claude Code's session file that agentwall reads.
type marker struct {
	PID        int    `json:"pid"`
	SessionID  string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	ProcStart  string `json:"procStart"`
	PIDDomain  string `json:"pidDomain"`
	Name       string `json:"name"`
	Status     string `json:"status"`
	WaitingFor string `json:"waitingFor,omitempty"`
}

func (a part) writeMarker(home, dir string, owner proc.Identity, domain string) error {
	m := marker{PID: owner.PID, SessionID: a.id, Cwd: dir, ProcStart: procStart(owner), PIDDomain: domain, Name: a.name, Status: a.status}
	if a.status == "waiting" {
		m.WaitingFor = "permission prompt"
	}
	content, _ := json.Marshal(m)
	path := markerPath(home, owner.PID)
	if err := write(path, string(content)); err != nil || a.fate != pidReused && a.fate != otherNamespace {
		return err
	}
	return backdate(path, a.age)
}

func (a part) writeTranscript(home, dir string) error {
	content, reason := `{"type":"text","text":"Done."}`, "end_turn"
	if a.command != "" {
		content, reason = fmt.Sprintf(`{"type":"tool_use","id":"call","name":"Bash","input":{"command":%q}}`, a.command), "tool_use"
	}
	cwd, _ := json.Marshal(dir)
	project := strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", r) {
			return r
		}
		return '-'
	}, dir)
	path := filepath.Join(home, ".claude", "projects", project, a.id+".jsonl")
	line := fmt.Sprintf(`{"type":"assistant","cwd":%s,"timestamp":%q,"message":{"model":"stand-in","stop_reason":%q,"content":[%s],"usage":{"input_tokens":%d}}}`,
		cwd, time.Now().Add(-a.age).Format(time.RFC3339), reason, content, a.tokens)
	return errors.Join(write(path, line+"\n"), backdate(path, a.age))
}
