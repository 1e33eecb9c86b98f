package droid

import (
	"slices"

	"agentwall/locks/agents/cmdline"
)

var commonFlags = []cmdline.Group{
	{Flags: `--auto= --disable-builtin-skills --use-spec`},
	{Content: cmdline.Prose, Flags: `--append-system-prompt=`},
	{Content: cmdline.Paths, Flags: `--append-system-prompt-file= --settings=`},
	{Fate: cmdline.NamesFolder, Flags: `--cwd=`},
	{Fate: cmdline.MakesWorktree, Flags: `--worktree,-w=? --worktree-dir=`},
	{Fate: cmdline.OneOff, Flags: `--help,-h --list-tools --version,-v`},
}

// flagTable has all of the help of `droid` and of `droid resume`.
var flagTable = cmdline.Table{Commands: []string{"exec", "resume"}}.With(slices.Concat(commonFlags, []cmdline.Group{
	{Fate: cmdline.PicksSession, Flags: `--fork=? --last --resume,-r=?`},
})...)

// ExecFlags has all of `droid exec --help`, where -r means something else. Droid's screen takes no flag for a model or for tools.
var ExecFlags = cmdline.Table{Commands: []string{"exec"}}.With(slices.Concat(commonFlags, []cmdline.Group{
	{Fate: cmdline.PicksSession, Flags: `--fork= --session-id,-s= --tag=`},
	{Fate: cmdline.CarriesPrompt, Flags: `--file,-f=`},
	{Fate: cmdline.HeadlessLimit, Flags: `--model,-m= --only-tools= --remove-tools= --spec-model= --validator-model= --worker-model=`},
	{Fate: cmdline.HeadlessOnly, Flags: `
		--add-tools= --input-format= --log-group-id= --mission --output-format,-o= --reasoning-effort,-r= --skip-permissions-unsafe
		--spec-reasoning-effort= --validator-reasoning-effort= --worker-reasoning-effort=`},
})...)
