package agents

// geminiFlags has all of `gemini --help`. What the help calls an array takes one word each time that the flag is given,
// with commas between its items. A second word is the prompt.
var geminiFlags = flagTable{parser: yargs}.with(
	flagGroup{flags: `
		--accept-raw-output-risk --allowed-mcp-server-names= --approval-mode= --debug,-d --extensions,-e= --model,-m= --raw-output
		--sandbox,-s --screen-reader --skip-trust --yolo,-y`},
	flagGroup{content: prose, flags: `--allowed-tools=`},
	flagGroup{content: paths, flags: `
		--admin-policy= --include-directories= --policy= --fake-responses= --fake-responses-non-strict= --record-responses=`},
	flagGroup{fate: makesWorktree, flags: `--worktree,-w=`},
	flagGroup{fate: picksSession, flags: `--resume,-r= --session-file= --session-id=`},
	flagGroup{fate: carriesPrompt, flags: `--prompt,-p= --prompt-interactive,-i=`},
	flagGroup{fate: headlessOnly, flags: `--acp --experimental-acp --output-format,-o=`},
	flagGroup{fate: oneOff, flags: `--delete-session= --help,-h --list-extensions,-l --list-models --list-sessions --version,-v`},
)
