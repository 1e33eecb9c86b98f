package agents

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"agentwall/locks"
	"agentwall/proc"
)

const (
	// RunAgent is the agent of a plain command under `agentwall run`.
	RunAgent = "run"
	// RunVariable holds the identity of a run's guardian, in the environment of all that the run starts.
	RunVariable = "AGENTWALL_RUN"
	runSuffix   = ".json"
)

var runName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`)

// ValidRunName reports a name that is safe as a file's name, an argument and an id.
func ValidRunName(name string) bool { return runName.MatchString(name) }

// ChosenRunName tells a person's name from the PROGRAM@PID that a run gives itself.
func ChosenRunName(name string) bool { return name != "" && !strings.Contains(name, "@") }

// RunLock is the file that says who has a run's name.
type RunLock struct {
	// Token tells this run's file from a successor's. It is never shown.
	Token string `json:"token"`
	// Identity is the command, which is the owner.
	proc.Identity
	Run       proc.Identity `json:"run"`
	Guardian  proc.Identity `json:"guardian"`
	Program   string        `json:"program"`
	Cwd       string        `json:"cwd"`
	Host      string        `json:"host,omitempty"`
	Boot      string        `json:"boot"`
	Namespace uint64        `json:"namespace,omitempty"`
	Fenced    bool          `json:"fenced,omitempty"`
}

// RunLockPath is where a name's file lies in a state folder.
func RunLockPath(state, name string) string { return filepath.Join(state, "runs", name+runSuffix) }

// FenceReportPath is the file beside a run's lock that counts what its fence has refused.
func FenceReportPath(lockPath string) string {
	return strings.TrimSuffix(lockPath, runSuffix) + ".fence"
}

// ReadRunLock reports false for a file that is missing or garbled.
func ReadRunLock(path string) (lock RunLock, ok bool) {
	content, err := locks.Read(path)
	return lock, err == nil && json.Unmarshal(content.Bytes, &lock) == nil
}

// RunPlace holds the runs of a state folder.
func RunPlace(state string) locks.Place {
	return locks.Place{Dir: filepath.Dir(RunLockPath(state, "")), Kind: "run lock", Parse: parseRunLock, Match: func(file string) bool {
		name, ok := strings.CutSuffix(file, runSuffix)
		return ok && ValidRunName(name)
	}}
}

func parseRunLock(c locks.Content) []locks.Claim {
	claim, _ := locks.JSONClaim(c, "pid")
	name := strings.TrimSuffix(c.Name(), runSuffix)
	claim.NeverLocked, claim.Conversation = true, locks.Conversation{SessionID: name, RunName: name, Headless: true}
	var lock RunLock
	if json.Unmarshal(c.Bytes, &lock) != nil {
		return []locks.Claim{claim}
	}
	claim.Start = locks.Start{Kind: locks.StartTicks, Value: lock.Start}
	if runtime.GOOS == "darwin" {
		claim.Start.Kind = locks.StartMicros
	}
	claim.Origin = locks.Origin{Host: lock.Host, Boot: lock.Boot, Namespace: lock.Namespace}
	claim.Conversation.Fenced = lock.Fenced
	claim.Conversation.Cwd, claim.Activity = lock.Cwd, locks.Activity{State: locks.Working, Doing: locks.Excerpt(lock.Program)}
	return []locks.Claim{claim}
}

// RunDefinition describes a plain command under `agentwall run`.
func RunDefinition() Definition {
	return Definition{
		Name: RunAgent,
		// The variable is not a mark of its own, where it would compete with that of the agent which the command starts.
		Marks: Marks{Others: []string{RunVariable}},
		WhyNoResume: func(c locks.Conversation) *Obstacle {
			return &Obstacle{
				Reason: "a command's arguments are never recorded",
				Hint:   "start it again: `agentwall run --name " + c.SessionID + " -- COMMAND`",
			}
		},
	}
}
