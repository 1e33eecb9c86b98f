package claude

import (
	"agentwall/locks/agents/cmdline"
)

// flagTable has all of `claude --help`, and the hidden flags that its SDK and its teams pass.
var flagTable = cmdline.Table{}.With(
	cmdline.Group{Flags: `
		--agent= --allow-dangerously-skip-permissions --autocompact= --ax-screen-reader --bare --betas=+ --brief --chrome
		--dangerously-skip-permissions --debug,-d=? --disable-slash-commands --effort= --exclude-dynamic-system-prompt-sections
		--fallback-model= --ide --model= --no-chrome --permission-mode= --plugin-url= --remote-control,--rc=?
		--remote-control-session-name-prefix= --restricted --safe-mode --setting-sources= --strict-mcp-config
		--system-prompt-snapshot= --verbose
		--advisor= --agent-color= --agent-id= --agent-name= --agent-type= --channels=+ --client-data-url=
		--dangerously-load-development-channels=+ --debug-to-stderr,-d2e --enable-auto-mode --managed-settings= --max-thinking-tokens=
		--mcp-debug --parent-session-id= --plan-mode-required --proactivity= --team-name= --teammate-mode= --thinking= --thinking-display=`},
	cmdline.Group{Content: cmdline.Prose, Flags: `
		--allowed-tools,--allowedTools=+ --disallowed-tools,--disallowedTools=+ --tools=+ --name,-n=
		--system-prompt= --append-system-prompt= --append-subagent-system-prompt=`},
	cmdline.Group{Content: cmdline.Paths, Flags: `
		--add-dir=+ --debug-file= --mcp-config=+ --plugin-dir= --settings=
		--append-subagent-system-prompt-file= --append-system-prompt-file= --plugin-dir-no-mcp= --project-config-root= --system-prompt-file=`},
	cmdline.Group{Content: cmdline.InlineJSON, Flags: `--agents=`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `
		--continue,-c --fork-session --from-pr=? --resume,-r=? --session-id= --teleport=? --resume-session-at= --resume-drops-turn=`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--prefill= --prefill-b64=`},
	cmdline.Group{Fate: cmdline.MakesWorktree, Flags: `--worktree,-w=?`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `
		--print,-p --allow-account-switch --forward-subagent-text --include-hook-events --include-partial-messages --input-format=
		--json-schema= --no-session-persistence --output-format= --prompt-suggestions=? --replay-user-messages
		--await-initialize --enable-auth-status --initialize-fields= --session-mirror --workload=`},
	// What a host program was asked, the person at the terminal is. A tool that decides, or a refusal of all, has no such match.
	cmdline.Group{Fate: cmdline.HeadlessLimit, Unless: "stdio", Flags: `--permission-prompt-tool=`},
	cmdline.Group{Fate: cmdline.HeadlessLimit, Unless: "host", Flags: `--permission-prompts=`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `
		--background,--bg --desktop --file=+ --help,-h --tmux --version,-v
		--correlation-id= --deep-link-cwd-b64= --deep-link-origin --init --init-only --maintenance --messaging-socket-path= --rewind-files=`},
	cmdline.Group{Fate: cmdline.HeadlessLimit, Flags: `--max-budget-usd= --max-turns= --task-budget= --plan-mode-instructions=`},
	cmdline.Group{Fate: cmdline.Elsewhere, Flags: `--cloud,--remote=? --environment= --pool= --sdk-url=`},
)
