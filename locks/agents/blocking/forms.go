package blocking

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// ownerRecord is the file that says who holds a lock: the lock itself, or the one for that in a lock folder.
func ownerRecord(c locks.Content) locks.Content {
	if !c.Mode.IsDir() {
		return c
	}
	for _, m := range c.Members() {
		if m.Name == "meta.json" || m.Name == "info" || strings.HasPrefix(m.Name, "owner") {
			return locks.Content{Bytes: m.Bytes}
		}
	}
	return locks.Content{}
}

// token is an owner written as PID.MILLISECONDS.RANDOM.
var token = regexp.MustCompile(`^(\d+)\.(\d{13})\.[\w-]+$`)

// held reads a lock that is there for as long as some work goes on. It may be a file or a folder, and name an owner or not.
func held(c locks.Content) (claim locks.Claim, ok bool) {
	record := ownerRecord(c)
	text := strings.TrimSpace(record.Text())
	switch parts := token.FindStringSubmatch(text); {
	case strings.HasPrefix(text, "{"):
		claim = jsonOwner(record)
	case parts != nil:
		claim = locks.TextClaim(parts[1])
		claim.Written = locks.Time(gjson.Parse(parts[2]))
	case agents.AsPID(text) != 0:
		claim = locks.TextClaim(text)
	case c.Mode.IsDir():
		claim.Flaw = "a folder, which names no owner"
	default:
		claim.Flaw = "the file names no owner"
	}
	if claim.Brief = briefWithOwner; claim.PID == 0 {
		claim.Brief = briefWithoutOwner
		if c.Mode.IsDir() {
			claim.Removal.NamedOnly = "a folder lock gives no sign of its holder"
		}
	}
	return claim, true
}

// jsonOwner reads the fields that agents describe a lock's owner with.
func jsonOwner(c locks.Content) locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	first := func(keys ...string) gjson.Result {
		if i := slices.IndexFunc(keys, func(key string) bool { return doc.Get(key).Type != gjson.Null }); i >= 0 {
			return doc.Get(keys[i])
		}
		return gjson.Result{}
	}
	claim.Written = locks.Time(first("acquiredAt", "acquired_at", "createdAt", "startedAt", "timestamp"))
	claim.Origin = locks.Domain(doc.Get("pidDomain").Str)
	claim.Origin.Host = first("hostname", "owner_host_id").Str
	claim.Origin.Namespace = cmp.Or(claim.Origin.Namespace, doc.Get("pid_namespace_id").Uint())
	start := first("procStart", "starttime", "process_start_identity", "incarnation")
	if rest, linux := strings.CutPrefix(start.Str, "linux:"); linux {
		if boot, ticks, hasBoot := strings.Cut(rest, ":"); hasBoot {
			claim.Origin.Boot, rest = agents.AsUUID(boot), ticks
		}
		claim.Origin.OS, start = "linux", gjson.Result{Type: gjson.String, Str: rest}
	}
	claim.Start = locks.StartOf(start)
	return claim
}

// folderOnly reads a lock folder whose name a file of another purpose can have too, such as one that stays for a kernel lock.
func folderOnly(c locks.Content) (locks.Claim, bool) {
	claim, _ := held(c)
	return claim, c.Mode.IsDir()
}

// withOwner is folderOnly that also takes a file if it names an owner.
func withOwner(c locks.Content) (locks.Claim, bool) {
	claim, _ := held(c)
	return claim, c.Mode.IsDir() || claim.PID != 0
}

// lasting reads a lock that is held for as long as its owner runs, and so is shown at once.
func lasting(c locks.Content) (locks.Claim, bool) {
	claim, _ := held(c)
	if claim.PID != 0 {
		claim.Brief = 0
	}
	return claim, true
}

// qwenLease leaves out a sealed lease, which is a finished hand-over with a proof of the transcript.
func qwenLease(c locks.Content) (locks.Claim, bool) {
	claim, _ := lasting(c)
	id := strings.TrimSuffix(c.Name(), ".lock")
	claim.Activity.Name = "qwen lease " + id[:min(8, len(id))]
	if _, err := locks.Stat(c.Path + ".claim"); err == nil {
		claim.Removal.Never = "a Qwen has begun to take it over, as the .claim file beside it shows"
	}
	return claim, gjson.GetBytes(c.Bytes, "state").Str != "sealed"
}

// snapshotIndex reads a lock of git's in a repository that only the agent uses.
func snapshotIndex(locks.Content) (locks.Claim, bool) {
	return locks.Claim{Flaw: "git records no owner in this file", Brief: briefWithoutOwner, OpenedBy: "git"}, true
}

// projectIndex reads a lock of git's in a person's repository. A commit holds it, closed, for as long as its editor is open.
func projectIndex(c locks.Content) (locks.Claim, bool) {
	claim, _ := snapshotIndex(c)
	claim.Agent, claim.Brief, claim.Removal = locks.PlainAgent, time.Minute, locks.Removal{Never: "git may be writing it"}
	claim.Activity.Name = "git " + c.Name()
	if dir := filepath.Dir(c.Path); filepath.Base(dir) == ".git" {
		claim.Conversation.Cwd = filepath.Dir(dir)
	}
	return claim, true
}

var worktreeReason = regexp.MustCompile(`^claude (?:agent|session) .+ \(pid (\d+)(?: start (.+))?\)$`)

// worktree reads the reason that Claude Code gives to `git worktree lock`. Any other reason is a person's.
func worktree(c locks.Content) (locks.Claim, bool) {
	parts := worktreeReason.FindStringSubmatch(strings.TrimSpace(c.Text()))
	if parts == nil || !c.Mode.IsRegular() {
		return locks.Claim{}, false
	}
	claim, entry := locks.TextClaim(parts[1]), filepath.Dir(c.Path)
	claim.Start, claim.NeverLocked = locks.StartOf(gjson.Parse(strconv.Quote(parts[2]))), true
	claim.Activity.Name = "worktree " + filepath.Base(entry)
	if git := filepath.Dir(filepath.Dir(entry)); filepath.Base(git) == ".git" {
		claim.Conversation.Cwd = filepath.Dir(git)
	}
	return claim, true
}
