package agents

// qwenFlags has all of `qwen --help`.
var qwenFlags = flagTable{parser: yargs}.with(
	flagGroup{flags: `
		--allowed-mcp-server-names=+ --approval-mode= --auth-type= --bare --channel= --chat-recording --debug,-d
		--disabled-slash-commands=+ --experimental-lsp --extensions,-e=+ --fallback-model=+ --insecure --max-session-turns=
		--max-subagent-depth= --model,-m= --openai-base-url= --openai-logging --output-style= --proxy= --restore-ask-user-question
		--safe-mode --sandbox,-s --sandbox-image= --screen-reader --telemetry --telemetry-log-prompts --telemetry-otlp-endpoint=
		--telemetry-otlp-protocol= --telemetry-target= --yolo,-y`},
	flagGroup{content: prose, flags: `--allowed-tools=+ --append-system-prompt= --core-tools=+ --exclude-tools=+ --system-prompt=`},
	flagGroup{content: paths, flags: `--include-directories,--add-dir=+ --mcp-config= --openai-logging-dir= --telemetry-outfile=`},
	flagGroup{fate: makesWorktree, flags: `--worktree=`},
	flagGroup{fate: picksSession, flags: `--continue,-c --fork-session --resume,-r= --session-id=`},
	flagGroup{fate: carriesPrompt, flags: `--prompt,-p= --prompt-interactive,-i=`},
	flagGroup{fate: headlessOnly, flags: `--acp --include-partial-messages --input-format= --json-schema= --output-format,-o=`},
	flagGroup{fate: oneOff, flags: `--help,-h --input-file= --json-fd= --json-file= --list-extensions,-l --version,-v`},
	flagGroup{fate: headlessLimit, flags: `--max-tool-calls= --max-wall-time=`},
	flagGroup{fate: credential, flags: `--openai-api-key=`},
)

// crushFlags has all of the help of `crush` and of `crush run`, and the session flags of later versions.
var crushFlags = flagTable{commands: []string{"run"}}.with(
	flagGroup{content: settings, flags: `--debug,-d --host,-H= --yolo,-y`},
	flagGroup{content: paths, flags: `--data-dir,-D=`},
	flagGroup{fate: namesFolder, flags: `--cwd,-c=`},
	flagGroup{fate: picksSession, flags: `--continue,-C --session,-s=`},
	flagGroup{fate: headlessOnly, flags: `--quiet,-q --verbose,-v`},
	flagGroup{fate: oneOff, flags: `--help,-h --version`},
	flagGroup{fate: headlessLimit, flags: `--model,-m= --small-model=`},
)

// piFlags has all of `pi --help`. Its short names of several letters are whole flags, and no clusters.
var piFlags = flagTable{}.with(
	flagGroup{flags: `
		--agent-dir= --approve,-a --exclude-tools,-xt= --extension,-e= --model= --models= --no-approve,-na --no-builtin-tools,-nbt
		--no-context-files,-nc --no-extensions,-ne --no-mcp --no-prompt-templates,-np --no-skills,-ns --no-themes --no-tools,-nt --offline
		--prompt-template= --provider= --session-dir= --skill= --theme= --thinking= --tools,-t= --tui-mode= --use-theme= --verbose`},
	flagGroup{content: prose, flags: `--append-system-prompt= --name,-n= --system-prompt=`},
	flagGroup{fate: picksSession, flags: `--continue,-c --fork= --no-session --resume,-r --session= --session-id=`},
	flagGroup{fate: headlessOnly, flags: `--mode= --print,-p`},
	flagGroup{fate: oneOff, flags: `--export= --help,-h --list-models=? --version,-v`},
	flagGroup{fate: credential, flags: `--api-key=`},
)

// The tables below have only the flags that pick a session or carry a prompt. Every other flag counts as unknown.
var (
	cursorFlags = flagTable{}.with(
		flagGroup{fate: picksSession, flags: `--continue --resume=?`},
		flagGroup{fate: headlessOnly, flags: `--output-format= --print,-p`},
		flagGroup{fate: credential, flags: `--api-key=`},
	)
	gooseFlags = flagTable{commands: []string{"session", "run", "acp"}}.with(
		flagGroup{fate: picksSession, flags: `--fork --name,-n= --resume,-r --session-id=`},
		flagGroup{fate: carriesPrompt, flags: `--instructions,-i= --text,-t=`},
	)
	ampFlags = flagTable{commands: []string{"threads", "continue"}}.with(flagGroup{fate: carriesPrompt, flags: `--execute,-x=?`})
	gjcFlags = flagTable{}.with(
		flagGroup{fate: picksSession, flags: `--continue,-c --resume,-r=?`},
		flagGroup{fate: headlessOnly, flags: `--print,-p`},
	)
)
