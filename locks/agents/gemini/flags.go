package gemini

import (
	"agentwall/locks/agents/cmdline"
)

// flagTable has all of `gemini --help`. What the help calls an array takes one word each time that the flag is given,
// with commas between its items. A second word is the prompt.
var flagTable = cmdline.Table{Parser: cmdline.Yargs}.With(
	cmdline.Group{Flags: `
		--accept-raw-output-risk --allowed-mcp-server-names= --approval-mode= --debug,-d --extensions,-e= --model,-m= --raw-output
		--sandbox,-s --screen-reader --skip-trust --yolo,-y`},
	cmdline.Group{Content: cmdline.Prose, Flags: `--allowed-tools=`},
	cmdline.Group{Content: cmdline.Paths, Flags: `
		--admin-policy= --include-directories= --policy= --fake-responses= --fake-responses-non-strict= --record-responses=`},
	cmdline.Group{Fate: cmdline.MakesWorktree, Flags: `--worktree,-w=`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--resume,-r= --session-file= --session-id=`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--prompt,-p= --prompt-interactive,-i=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--acp --experimental-acp --output-format,-o=`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--delete-session= --help,-h --list-extensions,-l --list-models --list-sessions --version,-v`},
)
