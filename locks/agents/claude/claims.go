package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
)

func isMarkerName(name string) bool {
	number, ok := strings.CutSuffix(name, ".json")
	return ok && number != "" && strings.Trim(number, "0123456789") == ""
}

// baseClaim reads the fields that Claude Code's own files share.
func baseClaim(c locks.Content, timeKey string) (locks.Claim, gjson.Result) {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.NeverLocked = true
	claim.Written = locks.Time(doc.Get(timeKey))
	claim.Start = locks.StartOf(doc.Get("procStart"))
	claim.Origin = locks.Domain(doc.Get("pidDomain").Str)
	if claim.Start.Kind == locks.NoStart && doc.Get("procStartFt").Exists() {
		claim.Origin.OS = "windows"
	}
	return claim, doc
}

func parseMarker(c locks.Content, root string, files *locks.Reader) locks.Claim {
	claim, doc := baseClaim(c, "startedAt")
	number := strings.TrimSuffix(c.Name(), ".json")
	claim.NamePID = agents.AsPID(number)
	claim.Conversation = locks.Conversation{
		SessionID: agents.AsSessionID(doc.Get("sessionId").Str), Root: root, Cwd: agents.AsFolder(doc.Get("cwd").Str),
		Headless: doc.Get("entrypoint").Str == "sdk-cli",
	}
	if id := claim.Conversation.SessionID; doc.Get("kind").Str == "bg" {
		claim.Conversation.Job = cmp.Or(agents.AsSessionID(doc.Get("jobId").Str), id[:min(8, len(id))])
	}
	claim.Activity = markerStatus(doc)
	claim.Activity.NoConversation = neverPrompted(doc) && claim.Conversation.SessionID != "" &&
		findTranscript(claim.Conversation, files, true) == ""
	claim.Removal.Companions = keyFiles(filepath.Dir(c.Path), number, doc.Get("procStart").String(), files)
	return claim
}

// neverPrompted reports the marker of a spare worker, or of an idle session that still has the name it was born with.
// A resumed session looks the same, but has a transcript.
func neverPrompted(doc gjson.Result) bool {
	unused := doc.Get("spare").Bool() || doc.Get("nameSource").Str == "derived" && doc.Get("status").Str == "idle"
	return unused && !doc.Get("promptedAt").Exists()
}

func markerStatus(doc gjson.Result) locks.Activity {
	a := locks.Activity{Name: locks.Excerpt(doc.Get("name").Str), Since: locks.Time(doc.Get("statusUpdatedAt"))}
	switch doc.Get("status").Str {
	case "busy":
		a.State = locks.Working
	case "waiting":
		a.State, a.Doing = locks.Waiting, locks.Excerpt(doc.Get("waitingFor").Str)
		a.Approval = strings.HasPrefix(a.Doing, "permission")
	case "idle":
		a.State = locks.Idle
	case "shell":
		a.State, a.Doing = locks.Idle, "a background command is running"
	case "":
		// An old version records none, and leaves it to the transcript.
	default:
		a.State = locks.Unknown
	}
	return a
}

// keyFiles finds a marker's key files, and leaves out one that a newer process with the same pid wrote.
func keyFiles(dir, number, procStart string, files *locks.Reader) []string {
	names, _ := files.List(dir)
	var keys []string
	first, _ := slices.BinarySearch(names, number+".")
	for _, name := range names[first:] {
		if !strings.HasPrefix(name, number+".") {
			break
		}
		if path := filepath.Join(dir, name); strings.HasSuffix(name, ".key") {
			if start := gjson.GetBytes(locks.Slurp(path), "procStart").String(); start == "" || procStart == "" || start == procStart {
				keys = append(keys, path)
			}
		}
	}
	return keys
}

func parseDaemon(c locks.Content) []locks.Claim {
	claim, _ := baseClaim(c, "startedAt")
	claim.Role, claim.Activity.Name = locks.Daemon, "claude daemon"
	return []locks.Claim{claim}
}

// parseVersionLock reads <version>.lock and <version>#<pid>.lock, which guard a binary against updates.
func parseVersionLock(c locks.Content) []locks.Claim {
	claim, _ := baseClaim(c, "acquiredAt")
	version, pid, _ := strings.Cut(strings.TrimSuffix(c.Name(), ".lock"), "#")
	claim.Role, claim.NamePID, claim.Activity.Name = locks.Guard, agents.AsPID(pid), "version "+version
	return []locks.Claim{claim}
}

// parseSchedulerLock leaves the session id out, since it stays old after /clear. The owner ties it to its row.
func parseSchedulerLock(c locks.Content) []locks.Claim {
	claim, _ := baseClaim(c, "acquiredAt")
	project := filepath.Dir(filepath.Dir(c.Path))
	claim.Role, claim.Conversation.Cwd = locks.Guard, project
	claim.Activity.Name = "scheduler " + filepath.Base(project)
	return []locks.Claim{claim}
}
