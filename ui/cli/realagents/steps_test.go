//go:build realagents

package realagents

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

// over is the reading of a session that has no row any more, or an ended one.
const over = "over"

// readings say how the agent's row must read after each step: its status, its state and then its flags.
var readings = map[step]string{
	stepStart: "live idle", stepReply: "live idle", stepAsk: "live waiting", stepTool: "live working",
	stepKill: "stale down leftovers", stepResume: "live idle", stepTwin: "live idle", stepStop: over, stepQuit: over,
}
