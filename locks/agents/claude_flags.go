package agents

// claudeFlags has all of `claude --help`, and the hidden flags that its SDK and its teams pass.
var claudeFlags = flagTable{}.with(
	flagGroup{flags: `
		--agent= --allow-dangerously-skip-permissions --autocompact= --ax-screen-reader --bare --betas=+ --brief --chrome
		--dangerously-skip-permissions --debug,-d=? --disable-slash-commands --effort= --exclude-dynamic-system-prompt-sections
		--fallback-model= --ide --model= --no-chrome --permission-mode= --plugin-url= --remote-control,--rc=?
		--remote-control-session-name-prefix= --restricted --safe-mode --setting-sources= --strict-mcp-config
		--system-prompt-snapshot= --verbose
		--advisor= --agent-color= --agent-id= --agent-name= --agent-type= --channels=+ --client-data-url=
		--dangerously-load-development-channels=+ --debug-to-stderr,-d2e --enable-auto-mode --managed-settings= --max-thinking-tokens=
		--mcp-debug --parent-session-id= --plan-mode-required --proactivity= --team-name= --teammate-mode= --thinking= --thinking-display=`},
	flagGroup{content: prose, flags: `
		--allowed-tools,--allowedTools=+ --disallowed-tools,--disallowedTools=+ --tools=+ --name,-n=
		--system-prompt= --append-system-prompt= --append-subagent-system-prompt=`},
	flagGroup{content: paths, flags: `
		--add-dir=+ --debug-file= --mcp-config=+ --plugin-dir= --settings=
		--append-subagent-system-prompt-file= --append-system-prompt-file= --plugin-dir-no-mcp= --project-config-root= --system-prompt-file=`},
	flagGroup{content: inlineJSON, flags: `--agents=`},
	flagGroup{fate: picksSession, flags: `
		--continue,-c --fork-session --from-pr=? --resume,-r=? --session-id= --teleport=? --resume-session-at= --resume-drops-turn=`},
	flagGroup{fate: carriesPrompt, flags: `--prefill= --prefill-b64=`},
	flagGroup{fate: makesWorktree, flags: `--worktree,-w=?`},
	flagGroup{fate: headlessOnly, flags: `
		--print,-p --allow-account-switch --forward-subagent-text --include-hook-events --include-partial-messages --input-format=
		--json-schema= --no-session-persistence --output-format= --prompt-suggestions=? --replay-user-messages
		--await-initialize --enable-auth-status --initialize-fields= --session-mirror --workload=`},
	// What a host program was asked, the person at the terminal is. A tool that decides, or a refusal of all, has no such match.
	flagGroup{fate: headlessLimit, unless: "stdio", flags: `--permission-prompt-tool=`},
	flagGroup{fate: headlessLimit, unless: "host", flags: `--permission-prompts=`},
	flagGroup{fate: oneOff, flags: `
		--background,--bg --desktop --file=+ --help,-h --tmux --version,-v
		--correlation-id= --deep-link-cwd-b64= --deep-link-origin --init --init-only --maintenance --messaging-socket-path= --rewind-files=`},
	flagGroup{fate: headlessLimit, flags: `--max-budget-usd= --max-turns= --task-budget= --plan-mode-instructions=`},
	flagGroup{fate: elsewhere, flags: `--cloud,--remote=? --environment= --pool= --sdk-url=`},
)
