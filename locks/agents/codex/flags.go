package codex

import (
	"agentwall/locks/agents/cmdline"
)

// flagTable has all of the help of `codex` and of its exec, resume and fork, which give no name two meanings.
var flagTable = cmdline.Table{Commands: []string{"exec", "e", "resume", "fork", "review"}}.With(
	cmdline.Group{Flags: `
		--add-dir= --approve-for-me,--not-so-yolo --ask-for-approval,-a= --config,-c= --dangerously-bypass-approvals-and-sandbox,--yolo
		--dangerously-bypass-hook-trust --disable= --enable= --full-auto --local-provider= --model,-m= --no-alt-screen --no-daemon --oss
		--profile,-p= --remote= --remote-auth-token-env= --sandbox,-s= --search --strict-config`},
	cmdline.Group{Fate: cmdline.NamesFolder, Flags: `--cd,-C=`},
	cmdline.Group{Fate: cmdline.MakesWorktree, Flags: `--worktree`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--all --include-non-interactive --last`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--image,-i=+ --base= --commit= --title= --uncommitted`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `
		--color= --cyber-access-program= --ephemeral --json,--experimental-json --output-last-message,-o= --output-schema=
		--skip-git-repo-check --thread-source= --trust`},
	// The configuration and the rules that these kept out can allow commands, add tools and name another provider.
	cmdline.Group{Fate: cmdline.HeadlessLimit, Flags: `--ignore-rules --ignore-user-config`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--help,-h --version,-V`},
	cmdline.Group{Fate: cmdline.Elsewhere, Flags: `--cloud --env=`},
)
