package builtin

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// qwenDefinition describes Qwen Code.
func qwenDefinition() agents.Definition {
	return agents.Definition{
		Name: "qwen", Profile: qwenProfile, Settings: []string{"QWEN_CODE_NO_RELAUNCH", "QWEN_SANDBOX", "SANDBOX"},
		Places: qwenPlaces, WritesClaims: true,
		Programs: agents.Programs{Packages: []string{"@qwen-code/qwen-code"}}, Classify: qwenClassify,
		Marks: agents.Marks{
			SessionID: "QWEN_CODE_SESSION_ID", Socket: "QWEN_CODE_MESSAGING_SOCKET", Others: []string{"QWEN_CODE", "QWEN_CODE_MODEL"},
		},
		Describe: qwenDescribe, Find: qwenFind, Calls: qwenCalls, Resume: qwenResume, Flags: qwenFlags, Usage: qwenUsage,
		Variables: agents.Variables{
			Own: []string{"QWEN_"}, SelfLoaded: qwenSelfLoaded,
			PerProcess: strings.Fields(`QWEN_CODE_NO_RELAUNCH QWEN_CODE_LAUNCHER_ QWEN_CODE_MESSAGING_ QWEN_CODE_MANAGED_NPM_
				QWEN_CODE_PRIVATE_ QWEN_CODE_RELAUNCH_ARGS QWEN_CODE_STARTUP_VERSION QWEN_CODE_CLI QWEN_CODE_PROJECT_DIR
				QWEN_CODE_PROMPT_ID QWEN_CODE_AGENT_ID QWEN_CODE_MODEL_IDENTITY`),
		},
	}
}

// qwenSelfLoaded reads which variables the launcher took from a .env file or from the settings.
func qwenSelfLoaded(env agents.Env) (names []string) {
	for _, name := range gjson.Get(env["QWEN_CODE_PRIVATE_RELAUNCH_ENV_PROVENANCE"], "[dotEnv,settingsEnv]|@flatten").Array() {
		names = append(names, name.Str)
	}
	return names
}

var qwenProfile = agents.Profile{Variable: "QWEN_HOME", Default: ".qwen"}

func qwenPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, agents.IDEPlace(filepath.Join(root, "ide"), "ppid"), locks.Place{
			Dir: filepath.Join(root, "sessions"), Kind: "session marker",
			Match: func(name string) bool { return strings.HasSuffix(name, ".json") && qwenNamePID(name) != 0 },
			Parse: func(c locks.Content) []locks.Claim { return []locks.Claim{parseQwenMarker(c, root)} },
		})
	}
	return places
}

// qwenNamePID reads PID.json and PID-HEX.json.
func qwenNamePID(name string) int {
	number, _, _ := strings.Cut(strings.TrimSuffix(name, ".json"), "-")
	return agents.AsPID(number)
}

func parseQwenMarker(c locks.Content, root string) locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.NamePID, claim.NeverLocked, claim.Written = qwenNamePID(c.Name()), true, locks.Time(doc.Get("startedAt"))
	claim.Origin.Namespace = doc.Get("pidNs").Uint()
	if boot, ticks, ok := strings.Cut(doc.Get("procStart").Str, ":"); ok && agents.AsUUID(boot) != "" {
		claim.Origin.OS, claim.Origin.Boot, claim.Start = "linux", boot, locks.StartOf(gjson.Result{Type: gjson.String, Str: ticks})
	} else if doc.Get("procStart").Type != gjson.Null {
		claim.Start.Kind = locks.StartUnknown
	}
	claim.Conversation = locks.Conversation{SessionID: agents.AsSessionID(doc.Get("sessionId").Str), Root: root, Cwd: agents.AsFolder(doc.Get("cwd").Str)}
	return claim
}

var qwenHelperCommands = strings.Fields("auth board extensions hooks mcp sandbox sessions update")

// qwenClassify knows Qwen's three nested processes. The outer two only wait for the innermost, and are there before its marker and after.
func qwenClassify(p agents.Process) (agents.Recognition, bool) {
	args := p.Args()
	if cmdline.OnlyInforms(args, "-v", "--list-extensions", "-l") || slices.Contains(qwenHelperCommands, cmdline.First(args)) {
		return agents.Recognition{Part: agents.Helper}, true
	}
	if cmdline.First(args) == "serve" {
		return agents.Recognition{Part: agents.Server, Private: true}, true
	}
	c, given := qwenFlags.Launch(args), qwenFlags.Parse(args)
	if c.SessionID = agents.AsUUID(given.Value("--session-id")); !given.Has("--fork-session") {
		c.SessionID = cmp.Or(c.SessionID, agents.AsUUID(given.Value("--resume")))
	}
	c.Headless = given.Has("--prompt") || given.HasOperands() && !given.Has("--prompt-interactive")
	// The second process starts no third if it is told not to, or if it starts a sandbox. A headless one may do the work itself.
	isLast := p.Env.Get("QWEN_CODE_NO_RELAUNCH") != "" || p.Env.Get("SANDBOX") != "" ||
		p.Env.Get("QWEN_SANDBOX") != "" || given.Has("--sandbox") || c.Headless
	if filepath.Base(p.Script) == "cli-entry.js" || !isLast {
		return agents.Recognition{Part: agents.Helper, Conversation: c}, true
	}
	return agents.Recognition{Conversation: c}, true
}

// qwenFind reads the runtime records. They outlast a clean exit, so they are no claims.
func qwenFind(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	projects, _ := files.List(filepath.Join(root, "projects"))
	for _, project := range projects {
		dir := filepath.Join(root, "projects", project, "chats")
		names, _ := files.List(dir)
		for _, name := range names {
			if id, ok := strings.CutSuffix(name, ".runtime.json"); ok && strings.HasPrefix(id, prefix) && agents.ValidID(id) {
				cwd := gjson.GetBytes(locks.Slurp(filepath.Join(dir, name)), "work_dir").Str
				found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: agents.AsFolder(cwd)})
			}
		}
	}
	return found
}

func qwenResume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{
		Argv: qwenFlags.Resume(c, "qwen", "--resume", c.SessionID),
		Dir:  c.Cwd, Env: qwenProfile.Env(c.Root, home),
	}, nil
}

// qwenFlags has all of `qwen --help`.
var qwenFlags = cmdline.Table{Parser: cmdline.Yargs}.With(
	cmdline.Group{Flags: `
		--allowed-mcp-server-names=+ --approval-mode= --auth-type= --bare --channel= --chat-recording --debug,-d
		--disabled-slash-commands=+ --experimental-lsp --extensions,-e=+ --fallback-model=+ --insecure --max-session-turns=
		--max-subagent-depth= --model,-m= --openai-base-url= --openai-logging --output-style= --proxy= --restore-ask-user-question
		--safe-mode --sandbox,-s --sandbox-image= --screen-reader --telemetry --telemetry-log-prompts --telemetry-otlp-endpoint=
		--telemetry-otlp-protocol= --telemetry-target= --yolo,-y`},
	cmdline.Group{Content: cmdline.Prose, Flags: `--allowed-tools=+ --append-system-prompt= --core-tools=+ --exclude-tools=+ --system-prompt=`},
	cmdline.Group{Content: cmdline.Paths, Flags: `--include-directories,--add-dir=+ --mcp-config= --openai-logging-dir= --telemetry-outfile=`},
	cmdline.Group{Fate: cmdline.MakesWorktree, Flags: `--worktree=`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--continue,-c --fork-session --resume,-r= --session-id=`},
	cmdline.Group{Fate: cmdline.CarriesPrompt, Flags: `--prompt,-p= --prompt-interactive,-i=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--acp --include-partial-messages --input-format= --json-schema= --output-format,-o=`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--help,-h --input-file= --json-fd= --json-file= --list-extensions,-l --version,-v`},
	cmdline.Group{Fate: cmdline.HeadlessLimit, Flags: `--max-tool-calls= --max-wall-time=`},
	cmdline.Group{Fate: cmdline.Credential, Flags: `--openai-api-key=`},
)
