package copilot

import (
	"agentwall/locks/agents/cmdline"
)

// flagTable has all of `copilot --help`. Copilot resolves the paths of --add-dir, --plugin-dir and
// --additional-mcp-config in the session's folder, so they mean the same after -C.
var flagTable = cmdline.Table{}.With(
	cmdline.Group{Flags: `
		--add-dir= --add-github-mcp-tool= --add-github-mcp-toolset= --additional-mcp-config= --agent= --allow-all
		--allow-all-mcp-server-instructions --allow-all-paths --allow-all-tools --allow-all-urls --allow-url=* --assisted-approval
		--auto-tier= --autopilot --banner --bash-env=? --context= --deny-url=* --disable-builtin-mcps --disable-client-telemetry
		--disable-mcp-server= --disallow-temp-dir --dynamic-retrieval= --enable-all-github-mcp-tools --enable-mcp-server= --experimental
		--log-level= --max-ai-credits= --max-autopilot-continues= --mode= --model= --mouse=? --no-ask-user
		--no-auto-update --no-bash-env --no-color --no-custom-instructions --no-eager-powershell-resolution --no-experimental --no-mouse
		--no-remote --no-remote-export --plain-diff --plan --plugin-dir= --reasoning-effort,--effort= --remote --remote-export
		--screen-reader --stream= --yolo --sandbox --no-sandbox`},
	cmdline.Group{Content: cmdline.Prose, Flags: `
		--allow-tool=* --available-tools=* --deny-tool=* --excluded-tools=* --mcp-github-auth= --secret-env-vars=*`},
	cmdline.Group{Content: cmdline.Paths, Flags: `--config-dir= --extension-sdk-path= --log-dir= --usage-output-file=`},
	cmdline.Group{Fate: cmdline.NamesFolder, Flags: `-C=`},
	cmdline.Group{Fate: cmdline.MakesWorktree, Flags: `--worktree,-w=?`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--connect=? --continue --name,-n= --resume,-r=? --session-id=`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--attachment= --fleet --interactive,-i= --prompt,-p=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `
		--acp --enable-memory --headless --output-format= --server --share=? --share-gist --silent,-s --stdio --trust-folder`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--help,-h --version,-v`},
	cmdline.Group{Fate: cmdline.Elsewhere, Flags: `--environment-compute-id= --environment-host=`},
)
