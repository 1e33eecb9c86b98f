package agents

// codexFlags has all of the help of `codex` and of its exec, resume and fork, which give no name two meanings.
var codexFlags = flagTable{commands: []string{"exec", "e", "resume", "fork", "review"}}.with(
	flagGroup{flags: `
		--add-dir= --approve-for-me,--not-so-yolo --ask-for-approval,-a= --config,-c= --dangerously-bypass-approvals-and-sandbox,--yolo
		--dangerously-bypass-hook-trust --disable= --enable= --full-auto --local-provider= --model,-m= --no-alt-screen --no-daemon --oss
		--profile,-p= --remote= --remote-auth-token-env= --sandbox,-s= --search --strict-config`},
	flagGroup{fate: namesFolder, flags: `--cd,-C=`},
	flagGroup{fate: makesWorktree, flags: `--worktree`},
	flagGroup{fate: picksSession, flags: `--all --include-non-interactive --last`},
	flagGroup{fate: carriesPrompt, flags: `--image,-i=+ --base= --commit= --title= --uncommitted`},
	flagGroup{fate: headlessOnly, flags: `
		--color= --cyber-access-program= --ephemeral --json,--experimental-json --output-last-message,-o= --output-schema=
		--skip-git-repo-check --thread-source= --trust`},
	// The configuration and the rules that these kept out can allow commands, add tools and name another provider.
	flagGroup{fate: headlessLimit, flags: `--ignore-rules --ignore-user-config`},
	flagGroup{fate: oneOff, flags: `--help,-h --version,-V`},
	flagGroup{fate: elsewhere, flags: `--cloud --env=`},
)
