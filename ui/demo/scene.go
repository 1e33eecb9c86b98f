package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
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
	prompt, reply             string
	// errorStatus is the HTTP status with which its last turn failed, if it did.
	errorStatus int
	tokens      int
	age         time.Duration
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
	{
		id: "7be1c2d4", name: "billing-retry", project: "billing", branch: "retry-backoff", status: "busy", command: "npm run dev",
		prompt: "Retry failed charges with a back-off", tokens: 244_000, age: 12 * time.Minute,
		tools: []string{"server", "jest", "mcp-postgres"}, fate: crashes,
	},
	{
		id: "3f9a07be", name: "search-index", project: "search", branch: "main", status: "busy", command: "make index",
		prompt: "Rebuild the index with the new analyzer", tokens: 176_000, age: 47 * time.Minute, fate: pidReused,
	},
	{
		id: "c41d8e55", name: "auth-refactor", project: "auth", branch: "split-tokens", status: "busy", command: "cargo check",
		prompt: "Split access and refresh tokens", tokens: 288_000, age: 11 * time.Minute, tools: []string{"cargo"}, fate: duplicated,
	},
	{
		id: "b60c7d19", name: "mobile-login", project: "mobile", branch: "passkeys", status: "idle",
		prompt: "Add passkeys to the login screen", tokens: 92_000, errorStatus: http.StatusUnauthorized,
	},
	{
		id: "08d3e6fa", name: "docs-site", project: "docs", branch: "search-box", status: "idle",
		prompt: "Give the manual a search box", tokens: 131_000, errorStatus: http.StatusTooManyRequests,
	},
	{
		id: "91e6b3a8", name: "db-migrate", project: "db", branch: "add-indexes", status: "waiting", command: "make migrate",
		prompt: "Add indexes for the slow queries", tokens: 152_000, age: 9 * time.Minute, tools: []string{"mcp-postgres"},
	},
	{id: "5d20f7c9", name: "ci-sandbox", project: "ci", branch: "main", status: "busy", age: 3 * time.Hour, fate: otherNamespace},
	{
		id: "a87c4f12", name: "api-v2", project: "api", branch: "v2", status: "busy", command: "go test ./...",
		prompt: "Port the handlers to the v2 router", tokens: 324_000, age: 40 * time.Second, tools: []string{"go", "server"},
	},
	{
		id: "e2b95d63", name: "deps-bump", project: "web", branch: "renovate", status: "idle",
		prompt: "Update the dependencies and run the tests", reply: "All 14 updates pass.", tokens: 60_000,
	},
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
	content, reason := fmt.Sprintf(`{"type":"text","text":%q}`, cmp.Or(a.reply, "Done.")), "end_turn"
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
	common := fmt.Sprintf(`"cwd":%s,"timestamp":%q`, cwd, time.Now().Add(-a.age).Format(time.RFC3339Nano))
	lines := fmt.Sprintf(`{"type":"user",%s,"message":{"content":%q}}`+"\n", common, a.prompt)
	lines += fmt.Sprintf(`{"type":"assistant",%s,%s"message":{"model":"stand-in","stop_reason":%q,"content":[%s],`,
		common, a.errorFields(), reason, content)
	lines += fmt.Sprintf(`"usage":{"input_tokens":%d}}}`+"\n", a.tokens)
	return errors.Join(write(path, lines), backdate(path, a.age))
}

// errorFields are what Claude Code adds to the line with which it gives up a turn.
func (a part) errorFields() string {
	if a.errorStatus == 0 {
		return ""
	}
	fields := fmt.Sprintf(`"isApiErrorMessage":true,"apiErrorStatus":%d,`, a.errorStatus)
	if a.errorStatus == http.StatusTooManyRequests {
		resets := time.Now().Add(3 * time.Hour).Truncate(time.Hour)
		fields += fmt.Sprintf(`"quotaLimits":{"status":"rejected","rateLimitType":"five_hour","resetsAt":%d},`, resets.Unix())
	}
	return fields
}
