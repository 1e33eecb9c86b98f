package gjc

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

// fileKind is a kind of file of a session. The order is that of removal: the ready
// file is what blocks a resume, and gjc's own repair needs the primary marker.
type fileKind int

const (
	readyFile fileKind = iota
	committedFile
	failureFile
	endpointFile
	primaryFile
)

var kinds = [...]string{"ready marker", "commit marker", "failure record", "endpoint", "primary marker"}

const failureInfix = ".lifecycle.failure."

func markerFolder(workspace string) string { return filepath.Join(workspace, ".gjc", "state", "sdk") }

// splitName takes a file's name apart, by its end since an id may hold dots. A staging file has no id.
// The effect marker is a secret: it is the broker's authority to close a host.
func splitName(name string) (id string, kind fileKind, effectMarker string) {
	if before, rest, ok := strings.Cut(name, failureInfix); ok {
		if marker, ok := strings.CutSuffix(strings.TrimSuffix(rest, ".promoting"), ".json"); ok {
			return agents.AsSessionID(before), failureFile, marker
		}
		return "", failureFile, ""
	}
	for _, form := range []struct {
		suffix string
		kind   fileKind
	}{{".lifecycle.ready.json", readyFile}, {".lifecycle.committed", committedFile}, {".lifecycle.json", primaryFile}, {".json", endpointFile}} {
		if before, ok := strings.CutSuffix(name, form.suffix); ok {
			return agents.AsSessionID(before), form.kind, ""
		}
	}
	return "", endpointFile, ""
}

func isMarkerName(name string) bool {
	id, _, _ := splitName(name)
	return id != ""
}

// parseMarker reads one file by itself: after a failed resume, a session's files name different owners.
func parseMarker(c locks.Content) locks.Claim {
	id, kind, effectMarker := splitName(c.Name())
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Kind, claim.Conversation.SessionID, claim.NeverLocked = kinds[kind], id, true
	claim.Start, claim.Origin.OS = incarnation(doc.Get("incarnation"))
	claim.Removal = locks.Removal{WholeSession: true, Order: int(kind)}
	claim.Lingers = kind != endpointFile || doc.Get("stale").Bool()
	switch dir := filepath.Dir(c.Path); kind {
	case readyFile:
		claim.Follows = filepath.Join(dir, id+".lifecycle.json")
	case failureFile:
		claim.Path = filepath.Join(dir, id+failureInfix+redact.Mask+strings.TrimPrefix(c.Name(), id+failureInfix+effectMarker))
	case endpointFile:
		claim.Written = locks.Time(doc.Get("startedAt"))
	case committedFile, primaryFile:
	}
	return claim
}

// incarnation reads "linux:TICKS" or "darwin:SECONDS:MICROSECONDS", whose last part is not padded.
func incarnation(value gjson.Result) (start locks.Start, system string) {
	if !value.Exists() {
		return start, ""
	}
	system, rest, _ := strings.Cut(value.Str, ":")
	whole, part, split := strings.Cut(rest, ":")
	number, err := strconv.ParseUint(whole, 10, 64)
	micros, partErr := strconv.ParseUint(part, 10, 64)
	switch {
	case system == "linux" && err == nil && !split:
		return locks.Start{Kind: locks.StartTicks, Value: number}, system
	case system == "darwin" && err == nil && partErr == nil && micros < 1e6:
		return locks.Start{Kind: locks.StartMicros, Value: number*1e6 + micros}, system
	case system != "linux" && system != "darwin" && system != "windows":
		system = ""
	}
	return locks.Start{Kind: locks.StartUnknown}, system
}

func parseBroker(c locks.Content) []locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.Start, claim.Origin.OS = incarnation(doc.Get("incarnation"))
	claim.Written = locks.Time(doc.Get("startedAt"))
	return []locks.Claim{agents.ServiceClaim(claim, "gjc broker")}
}

// lastFailure reads the newest failure record, which has the cause where gjc's command says only "unavailable".
func lastFailure(c locks.Conversation, files *locks.Reader) string {
	var (
		cause   string
		newest  time.Time
		secrets []string
	)
	dir := markerFolder(c.Cwd)
	names, _ := files.List(dir)
	for _, name := range names {
		id, kind, effectMarker := splitName(name)
		if id != c.SessionID {
			continue
		}
		content, _ := locks.Read(filepath.Join(dir, name))
		doc, _ := locks.JSON(content)
		secrets = append(secrets, effectMarker, doc.Get("effectMarker").Str, doc.Get("token").Str, doc.Get("lifecycleRequestId").Str)
		if said := cmp.Or(doc.Get("message").Str, doc.Get("reason").Str); kind == failureFile && said != "" && content.ModTime.After(newest) {
			cause, newest = said, content.ModTime
		}
	}
	// A control character inside a token would hide it from the exact match below.
	cause = safetext.Clean(cause)
	for _, secret := range append(secrets, gjson.GetBytes(locks.Slurp(filepath.Join(c.Root, "sdk", "broker.json")), "token").Str) {
		if secret != "" {
			cause = strings.ReplaceAll(cause, secret, redact.Mask)
		}
	}
	return locks.Excerpt(cause)
}
