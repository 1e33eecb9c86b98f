package opencode

import (
	"agentwall/locks/agents/cmdline"
)

// flagTable has all of the help of `opencode` and of `opencode run`.
var flagTable = cmdline.Table{Parser: cmdline.Yargs, Commands: []string{"run"}, FolderOperand: true}.With(
	cmdline.Group{Flags: `
		--agent= --auto --cors=+ --hostname= --log-level= --mdns --mdns-domain= --mini --model,-m= --no-replay --port= --print-logs --pure
		--replay-limit= --dangerously-skip-permissions --yolo`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--continue,-c --fork --session,-s= --title=`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--command= --file,-f=+ --prompt=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--dir= --format= --interactive,-i --thinking --username,-u= --variant=`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--help,-h --version,-v`},
	cmdline.Group{Fate: cmdline.Elsewhere, Flags: `--attach=`},
	cmdline.Group{Fate: cmdline.Credential, Flags: `--password,-p=`},
)
