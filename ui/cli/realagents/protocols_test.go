//go:build realagents

package realagents

import (
	"fmt"
	"strings"
)

// Each protocol gives a reply whole, and as the events of a stream.

func anthropicReply(r reply) (string, []string) {
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, r.text), "end_turn"
	if r.command != "" {
		block, stop = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"Bash","input":{}}`, r.id), "tool_use"
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, fmt.Sprintf(`{"command":%q,"timeout":600000}`, r.command))
	}
	if r.delegate.name != "" {
		block, stop = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, r.id, r.delegate.name), "tool_use"
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, r.delegate.arguments)
	}
	head := func(output int) string {
		return fmt.Sprintf(`"id":"msg_%d","type":"message","role":"assistant","model":%q,"usage":{"input_tokens":%d,"output_tokens":%d,`+
			`"cache_read_input_tokens":%d,"cache_creation_input_tokens":900,`+
			`"cache_creation":{"ephemeral_5m_input_tokens":300,"ephemeral_1h_input_tokens":600}}`,
			r.id, r.model, r.promptTokens()-cachedTokens-900, output, cachedTokens)
	}
	return fmt.Sprintf(`{%s,"content":[{"type":"text","text":%q}],"stop_reason":"end_turn"}`, head(outputTokens), r.text), []string{
		`{"type":"message_start","message":{` + head(1) + `,"content":[]}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":%d}}`, stop, outputTokens),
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
	if call := r.delegate; call.name != "" {
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","namespace":%q,"name":%q,"arguments":%q}`,
			r.id, call.namespace, call.name, call.arguments)
	}
	response := fmt.Sprintf(`{"id":"resp_%d","output":[%s],"usage":%s}`, r.id, item, r.openAIUsage("input", "output"))
	return response, []string{
		fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, r.id),
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":` + response + `}`,
	}
}

// openAIUsage is the same in both of OpenAI's protocols, but for their words for input and output.
func (r reply) openAIUsage(input, output string) string {
	return fmt.Sprintf(`{"%s_tokens":%d,"%[1]s_tokens_details":{"cached_tokens":%[3]d},`, input, r.promptTokens(), cachedTokens) +
		fmt.Sprintf(`"%s_tokens":%d,"%[1]s_tokens_details":{"reasoning_tokens":%[3]d},`, output, outputTokens, reasoningTokens) +
		fmt.Sprintf(`"total_tokens":%d}`, r.totalTokens())
}

// shellCall runs the command with whichever shell tool a chat request offered, and with the arguments which that knows.
func (r reply) shellCall() toolCall {
	for _, name := range []string{"bash", "run_shell_command", "Execute", "run_commands", "exec"} {
		tool := r.tools.Get(fmt.Sprintf(`#(function.name==%q).function`, name))
		if !tool.Exists() {
			continue
		}
		var arguments []string
		for _, argument := range [][2]string{
			{"command", fmt.Sprintf("%q", r.command)}, {"commands", fmt.Sprintf("[%q]", r.command)}, {"description", `"a test"`},
			{"summary", `"a test"`}, {"is_background", "false"}, {"riskLevel", `"high"`}, {"riskLevelReason", `"a test"`},
		} {
			if tool.Get("parameters.properties." + argument[0]).Exists() {
				arguments = append(arguments, fmt.Sprintf("%q:%s", argument[0], argument[1]))
			}
		}
		// OpenCode would end the command after two minutes, which a test on a loaded machine can take.
		if name == "bash" && tool.Get("parameters.properties.timeout").Exists() {
			arguments = append(arguments, `"timeout":600000`)
		}
		return toolCall{name: name, arguments: "{" + strings.Join(arguments, ",") + "}"}
	}
	return toolCall{}
}

// chatReply is for the agents that speak OpenAI's chat protocol.
func chatReply(r reply) (string, []string) {
	message, stop := fmt.Sprintf(`{"role":"assistant","content":%q}`, r.text), "stop"
	tool := r.delegate
	if r.command != "" {
		tool = r.shellCall()
	}
	if tool.name != "" {
		call := fmt.Sprintf(`{"name":%q,"arguments":%q}`, tool.name, tool.arguments)
		message, stop = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":"call_%d","type":"function","function":%s}]}`, r.id, call), "tool_calls"
	}
	completion := func(object, field string) string {
		return fmt.Sprintf(`{"id":"chat_%d","object":%q,"created":1,"model":"mock","choices":[{"index":0,%q:%s,"finish_reason":%q}],`+
			`"usage":%s}`, r.id, object, field, message, stop, r.openAIUsage("prompt", "completion"))
	}
	return completion("chat.completion", "message"), []string{completion("chat.completion.chunk", "delta"), "[DONE]"}
}

func geminiReply(r reply) (string, []string) {
	part := fmt.Sprintf(`{"text":%q}`, r.text)
	if r.command != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":"run_shell_command","args":{"command":%q}}}`, r.command)
	}
	if r.delegate.name != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, r.delegate.name, r.delegate.arguments)
	}
	whole := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
		fmt.Sprintf(`"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,`, r.promptTokens(), cachedTokens) +
		fmt.Sprintf(`"candidatesTokenCount":%d,"thoughtsTokenCount":%d,`, outputTokens-reasoningTokens, reasoningTokens) +
		fmt.Sprintf(`"totalTokenCount":%d}}`, r.totalTokens())
	return whole, []string{whole}
}
