//go:build realagents

package realagents

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentwall/proc"

	"github.com/tidwall/gjson"
)

// task is a prompt that the model knows. It answers with one call of the tool, if there is one, and then with words.
type task struct {
	prompt, answer, tool string
	number               int
	// script is JavaScript that Codex is to run in place of the tool.
	script string
	// request is the first one that carried the prompt.
	request atomic.Pointer[string]
}

func (t *task) in(request string) bool { return strings.Contains(request, t.prompt) }

// processes are the tool's detached child and its foreground one.
func (t *task) processes() []proc.Identity {
	return processes(fmt.Sprintf(`^sleep %d\.[12]$`, t.number))
}

func (t *task) busy() bool { return len(processes(fmt.Sprintf(`^sleep %d\.2$`, t.number))) > 0 }

// mockModel speaks the model protocols of all five agents.
type mockModel struct {
	mu     sync.Mutex
	tasks  []*task
	serial atomic.Int64
	// fault answers in the model's place while it is set.
	fault atomic.Pointer[http.HandlerFunc]
}

func (m *mockModel) task(tool string) *task {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := 9000 + len(m.tasks)
	m.tasks = append(m.tasks, &task{prompt: fmt.Sprint("task", n), answer: fmt.Sprint("answer", n), tool: tool, number: n})
	return m.tasks[len(m.tasks)-1]
}

// newest is the last task in a conversation, or nil.
func (m *mockModel) newest(request string) (newest *task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range m.tasks {
		if t.in(request) {
			newest = t
		}
	}
	return newest
}

// reply is words, or else a shell command.
type reply struct {
	id            int64
	text, command string
	script        string
}

func (m *mockModel) decide(r *http.Request, request string) reply {
	out, t := reply{id: m.serial.Add(1)}, m.newest(request)
	switch {
	case t == nil || !gjson.Get(request, "tools.0").Exists() || gjson.Get(request, "text.format").IsObject():
		// A request on the side, which is mostly for a title.
		out.text = `{"title":"A title"}`
	case t.request.CompareAndSwap(nil, &request) && t.tool != "":
		out.command = fmt.Sprint(t.tool, " ", t.number)
		out.script = t.script
	default:
		// Some agents come back before a long command ends. Their turn must last as long as it does.
		for t.busy() && r.Context().Err() == nil {
			time.Sleep(500 * time.Millisecond)
		}
		out.text = t.answer
	}
	return out
}

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := string(body)
	// Gemini names the method after a colon.
	method := path.Base(strings.ReplaceAll(r.URL.Path, ":", "/"))
	protocol, known := map[string]func(reply) (whole string, events []string){
		"messages": anthropicReply, "responses": responsesReply, "completions": chatReply,
		"generateContent": geminiReply, "streamGenerateContent": geminiReply,
	}[method]
	if !known {
		http.NotFound(w, r)
		return
	}
	if fault := m.fault.Load(); fault != nil {
		m.decide(r, request)
		(*fault)(w, r)
		return
	}
	whole, events := protocol(m.decide(r, request))
	if !gjson.Get(request, "stream").Bool() && method != "streamGenerateContent" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name := gjson.Get(event, "type").Str; name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func anthropicReply(r reply) (string, []string) {
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, r.text), "end_turn"
	if r.command != "" {
		block, stop = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"Bash","input":{}}`, r.id), "tool_use"
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, fmt.Sprintf(`{"command":%q,"timeout":600000}`, r.command))
	}
	head := fmt.Sprintf(`"id":"msg_%d","type":"message","role":"assistant","model":"mock","usage":{"input_tokens":5000,"output_tokens":1}`, r.id)
	return fmt.Sprintf(`{%s,"content":[{"type":"text","text":%q}],"stop_reason":"end_turn"}`, head, r.text), []string{
		`{"type":"message_start","message":{` + head + `,"content":[]}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":10}}`,
		`{"type":"message_stop"}`,
	}
}

// responsesReply is for Codex, whose commands ask to leave the sandbox: that prompts, and lets them outlive their owner.
func responsesReply(r reply) (string, []string) {
	item := fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%q}]}`, r.id, r.text)
	if r.command != "" {
		arguments := fmt.Sprintf(`{"cmd":%q,"yield_time_ms":30000,"sandbox_permissions":"require_escalated","justification":"a test"}`, r.command)
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":"exec_command","arguments":%q}`, r.id, arguments)
	}
	if r.script != "" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":"exec","input":%q}`, r.id, r.script)
	}
	response := fmt.Sprintf(`{"id":"resp_%d","output":[%s],"usage":{"input_tokens":5000,"output_tokens":10,"total_tokens":5010}}`, r.id, item)
	return response, []string{
		fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, r.id),
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":` + response + `}`,
	}
}

// chatReply is for Copilot and OpenCode.
func chatReply(r reply) (string, []string) {
	message, stop := fmt.Sprintf(`{"role":"assistant","content":%q}`, r.text), "stop"
	if r.command != "" {
		call := fmt.Sprintf(`{"name":"bash","arguments":%q}`, fmt.Sprintf(`{"command":%q,"description":"a test"}`, r.command))
		message, stop = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":"call_%d","type":"function","function":%s}]}`, r.id, call), "tool_calls"
	}
	completion := func(object, field string) string {
		return fmt.Sprintf(`{"id":"chat_%d","object":%q,"created":1,"model":"mock","choices":[{"index":0,%q:%s,"finish_reason":%q}],`+
			`"usage":{"prompt_tokens":5000,"completion_tokens":10,"total_tokens":5010}}`, r.id, object, field, message, stop)
	}
	return completion("chat.completion", "message"), []string{completion("chat.completion.chunk", "delta"), "[DONE]"}
}

func geminiReply(r reply) (string, []string) {
	part := fmt.Sprintf(`{"text":%q}`, r.text)
	if r.command != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":"run_shell_command","args":{"command":%q}}}`, r.command)
	}
	whole := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":5000,"candidatesTokenCount":10,"totalTokenCount":5010}}`
	return whole, []string{whole}
}
