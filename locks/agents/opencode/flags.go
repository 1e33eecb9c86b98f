package opencode

import (
	"agentwall/locks/agents/cmdline"
)

// flagTable has all of the help of `opencode` and of `opencode run`.
var flagTable = cmdline.Table{Parser: cmdline.Yargs, Commands: []string{"run"}, FolderOperand: true}.With(flagGroups...)

var flagGroups = []cmdline.Group{
	{Flags: `
		--agent= --auto --cors=+ --hostname= --log-level= --mdns --mdns-domain= --mini --model,-m= --no-replay --port= --print-logs --pure
		--replay-limit= --dangerously-skip-permissions --yolo`},
	{Fate: cmdline.PicksSession, Flags: `--continue,-c --fork --session,-s= --title=`},
	{Fate: cmdline.CarriesPrompt, Flags: `--command= --file,-f=+ --prompt=`},
	{Fate: cmdline.HeadlessOnly, Flags: `--dir= --format= --interactive,-i --thinking --username,-u= --variant=`},
	{Fate: cmdline.OneOff, Flags: `--help,-h --version,-v`},
	{Fate: cmdline.Elsewhere, Flags: `--attach=`},
	{Fate: cmdline.Credential, Flags: `--password,-p=`},
}
