package realagents

import (
	"slices"
	"strings"

	"agentwall/model"
)

// The folders of the story.
const (
	home      = "/home/dev"
	project   = home + "/project"
	elsewhere = home + "/elsewhere"
)

// step is one moment of the conformance story.
type step string

const (
	stepStart  step = "start"
	stepReply  step = "reply"
	stepAsk    step = "ask"
	stepTool   step = "tool call"
	stepKill   step = "KILL"
	stepResume step = "resume"
	stepTwin   step = "second resume"
	stepStop   step = "stop"
	stepQuit   step = "clean quit"
)

var steps = []step{stepStart, stepReply, stepAsk, stepTool, stepKill, stepResume, stepTwin, stepStop, stepQuit}

// between names a moment that is no step, but that a replay must pass through.
const between step = "between"

// over is the reading of a session that has no row any more, or an ended one.
const over = "over"

// readings say how the agent's row must read after each step: its status, its state and then its flags.
var readings = map[step]string{
	stepStart: "live idle", stepReply: "live idle", stepAsk: "live waiting", stepTool: "live working",
	stepKill: "stale down leftovers", stepResume: "live idle", stepTwin: "live idle", stepStop: over, stepQuit: over,
}

func reading(s model.Session) string {
	words := []string{string(s.Status), string(s.State)}
	for _, flag := range slices.Sorted(slices.Values(s.Flags)) {
		// Nobody looks at the terminals here, so nearly every idle session has this one.
		if flag != model.Finished {
			words = append(words, string(flag))
		}
	}
	return strings.Join(words, " ")
}
