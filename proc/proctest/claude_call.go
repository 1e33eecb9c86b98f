package proctest

import (
	"cmp"
	"fmt"
	"time"
)

// ClaudeCall is a model call in a transcript of Claude Code. It always reads 20,000 tokens from the cache and writes 300.
type ClaudeCall struct {
	ID, Session, Cwd string
	// Origin is the session in whose process the call was made. It differs from Session in a fork's copy, and after /clear.
	Origin string
	// Model is claude-sonnet-4-5 unless it is given, and Time is now.
	Model         string
	Time          time.Time
	Input, Output int
	// Text must need no escaping in JSON, or have it already.
	Text string
}

// Line is the call's line, with its line break.
func (c ClaudeCall) Line() string {
	return fmt.Sprintf(`{"parentUuid":%q,"isSidechain":false,"message":{"id":%q,"type":"message","role":"assistant","model":%q,`+
		`"content":[{"type":"text","text":"%s"}],"usage":{"input_tokens":%d,"cache_creation_input_tokens":300,`+
		`"cache_read_input_tokens":20000,"output_tokens":%d,"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},`+
		`"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":200,"ephemeral_5m_input_tokens":100},`+
		`"speed":"standard"},"stop_reason":"end_turn"},"requestId":"req_%[2]s","type":"assistant","uuid":%[7]q,"timestamp":%q,`+
		`"session_id":%q,"userType":"external","entrypoint":"cli","cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":"main"}`+"\n",
		UUID(), c.ID, cmp.Or(c.Model, "claude-sonnet-4-5"), c.Text, c.Input, c.Output,
		UUID(), cmp.Or(c.Time, time.Now()).UTC().Format("2006-01-02T15:04:05.000Z"), cmp.Or(c.Origin, c.Session), c.Cwd, c.Session)
}
