package agents

// opencodeFlags has all of the help of `opencode` and of `opencode run`.
var opencodeFlags = flagTable{parser: yargs, commands: []string{"run"}, folderOperand: true}.with(
	flagGroup{flags: `
		--agent= --auto --cors=+ --hostname= --log-level= --mdns --mdns-domain= --mini --model,-m= --no-replay --port= --print-logs --pure
		--replay-limit= --dangerously-skip-permissions --yolo`},
	flagGroup{fate: picksSession, flags: `--continue,-c --fork --session,-s= --title=`},
	flagGroup{fate: carriesPrompt, flags: `--command= --file,-f=+ --prompt=`},
	flagGroup{fate: headlessOnly, flags: `--dir= --format= --interactive,-i --thinking --username,-u= --variant=`},
	flagGroup{fate: oneOff, flags: `--help,-h --version,-v`},
	flagGroup{fate: elsewhere, flags: `--attach=`},
	flagGroup{fate: credential, flags: `--password,-p=`},
)
