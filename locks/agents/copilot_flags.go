package agents

// copilotFlags has all of `copilot --help`. Copilot resolves the paths of --add-dir, --plugin-dir and
// --additional-mcp-config in the session's folder, so they mean the same after -C.
var copilotFlags = flagTable{}.with(
	flagGroup{flags: `
		--add-dir= --add-github-mcp-tool= --add-github-mcp-toolset= --additional-mcp-config= --agent= --allow-all
		--allow-all-mcp-server-instructions --allow-all-paths --allow-all-tools --allow-all-urls --allow-url=* --assisted-approval
		--auto-tier= --autopilot --banner --bash-env=? --context= --deny-url=* --disable-builtin-mcps --disable-client-telemetry
		--disable-mcp-server= --disallow-temp-dir --dynamic-retrieval= --enable-all-github-mcp-tools --enable-mcp-server= --experimental
		--log-level= --max-ai-credits= --max-autopilot-continues= --mode= --model= --mouse=? --no-ask-user
		--no-auto-update --no-bash-env --no-color --no-custom-instructions --no-eager-powershell-resolution --no-experimental --no-mouse
		--no-remote --no-remote-export --plain-diff --plan --plugin-dir= --reasoning-effort,--effort= --remote --remote-export
		--screen-reader --stream= --yolo --sandbox --no-sandbox`},
	flagGroup{content: prose, flags: `
		--allow-tool=* --available-tools=* --deny-tool=* --excluded-tools=* --mcp-github-auth= --secret-env-vars=*`},
	flagGroup{content: paths, flags: `--config-dir= --extension-sdk-path= --log-dir= --usage-output-file=`},
	flagGroup{fate: namesFolder, flags: `-C=`},
	flagGroup{fate: makesWorktree, flags: `--worktree,-w=?`},
	flagGroup{fate: picksSession, flags: `--connect=? --continue --name,-n= --resume,-r=? --session-id=`},
	flagGroup{fate: carriesPrompt, flags: `--attachment= --fleet --interactive,-i= --prompt,-p=`},
	flagGroup{fate: headlessOnly, flags: `
		--acp --enable-memory --headless --output-format= --server --share=? --share-gist --silent,-s --stdio --trust-folder`},
	flagGroup{fate: oneOff, flags: `--help,-h --version,-v`},
	flagGroup{fate: elsewhere, flags: `--environment-compute-id= --environment-host=`},
)
