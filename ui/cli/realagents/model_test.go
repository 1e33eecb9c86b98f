//go:build realagents

package realagents

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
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
	// delegate is the call by which the agent is to start a subagent, in place of the tool.
	delegate toolCall
	// awaited is set once Codex has been told to wait for that subagent.
	awaited atomic.Bool
	// request is the first one that carried the prompt.
	request atomic.Pointer[string]
}

// toolCall is a call of one of an agent's own tools. Its arguments are JSON, and only Codex has namespaces.
type toolCall struct{ namespace, name, arguments string }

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
	// ledger has every reply that was served.
	ledger []reply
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
	// tools are those that the request offered.
	tools    gjson.Result
	delegate toolCall
	// model is the one that was asked for, and aside says that the request was no part of a conversation.
	model string
	aside bool
}

// What every reply counts. Its output includes the reasoning.
const cachedTokens, outputTokens, reasoningTokens = 4000, 42, 10

// promptTokens include the cached ones. They vary, because equal counts would hide a call that is counted in another's place.
func (r reply) promptTokens() int64 { return 5000 + r.id*r.id%997 }

func (r reply) totalTokens() int64 { return r.promptTokens() + outputTokens }

// served is a copy of the ledger.
func (m *mockModel) served() []reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.ledger)
}

// spawnedAgent finds the id in the result of Codex's spawn_agent.
var spawnedAgent = regexp.MustCompile(`agent_id\\":\\"([0-9a-f-]{36})`)

func (m *mockModel) decide(r *http.Request, request string) reply {
	out, t := reply{id: m.serial.Add(1), model: gjson.Get(request, "model").Str}, m.newest(request)
	switch {
	case t == nil || !gjson.Get(request, "tools.0").Exists() || gjson.Get(request, "text.format").IsObject():
		// A request on the side, which is mostly for a title.
		out.text, out.aside = `{"title":"A title"}`, true
	case t.delegate.name != "" && t.request.CompareAndSwap(nil, &request):
		out.delegate = t.delegate
	case t.delegate.namespace != "" && spawnedAgent.MatchString(request) && t.awaited.CompareAndSwap(false, true):
		out.delegate = toolCall{t.delegate.namespace, "wait_agent", fmt.Sprintf(`{"targets":[%q]}`, spawnedAgent.FindStringSubmatch(request)[1])}
	case t.request.CompareAndSwap(nil, &request) && t.tool != "":
		out.command = fmt.Sprint(t.tool, " ", t.number)
		out.script, out.tools = t.script, gjson.Get(request, "tools")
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
	answer := m.decide(r, request)
	m.mu.Lock()
	m.ledger = append(m.ledger, answer)
	m.mu.Unlock()
	whole, events := protocol(answer)
	w.Header().Set("Request-Id", fmt.Sprint("req_", answer.id))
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
