package blocking

const (
	signIn    = "signing in and refreshing the login"
	settings  = "saving settings"
	snapshots = "snapshots and undo"
	memory    = "updating memory"
	schedule  = "scheduled tasks"
)

// table has each agent's blocking locks. Of two lines that match a file, the first counts.
// A file that only carries a kernel lock is left out: it blocks nothing once its holder has gone.
var table = map[string][]lock{
	"claude": {
		{repositories, "worktrees/*/locked", "worktree lock", "removing or reusing worktree %s", worktree},
		{repositories, "index.lock HEAD.lock config.lock worktrees/*/index.lock", "git lock", "git commands that write", projectIndex},
		{profiles, ".*oauth_refresh.lock .storage-write.lock", "login lock", signIn, held},
		{besideProfiles, ".claude.lock", "login lock", signIn, folderOnly},
		{besideProfiles, ".claude.json.lock", "config lock", "start-up and saving the config", held},
		{profiles, ".claude.json.lock .config.json.lock", "config lock", "start-up and saving the config", held},
		{profiles, "history.jsonl.lock", "history lock", "start-up and saving prompts", held},
		{profiles, ".update.lock", "update lock", "updates", held},
		{profiles, "mcp-refresh-*.lock", "MCP login lock", "refreshing an MCP server's login", held},
		{profiles, "computer-use.lock", "computer-use lock", "computer use in other sessions", lasting},
		// A task list's .lock is a file that stays. The lock on it is the folder .lock.lock.
		{profiles, "tasks/*/*.lock", "task lock", "changing the task list %s", folderOnly},
		{profiles, "teams/*/*.lock teams/*/inboxes/*.lock", "team lock", "a team's messages and changes", folderOnly},
		{profiles, "*.lock plugins/*.lock jobs/*.lock", "file lock", "writing the file of that name", folderOnly},
	},
	"gemini": {
		{profiles, "projects.json.lock", "registry lock", "start-up in any project", held},
		{profiles, "tmp/*/memory/.extraction.lock", "memory lock", memory, held},
		{profiles, "history/*/.git/index.lock", "checkpoint lock", "checkpoints and /restore", snapshotIndex},
		{profiles, "extensions/*.lock", "extension lock", "installing or updating the extension", folderOnly},
		{profiles, "trustedFolders.json.lock", "trust lock", "trusting a folder", held},
		{profiles, "*.lock", "file lock", "writing the file of that name", folderOnly},
	},
	"qwen": {
		{profiles, "tmp/session-writer-locks/*.lock", "writer lease", "opening its session", qwenLease},
		{profiles, "tmp/*/scheduled_tasks.lock", "scheduler lock", schedule, lasting},
		{profiles, "tmp/*/scheduled_tasks.json.lock", "task lock", "changing scheduled tasks", held},
		{profiles, "oauth_creds.lock", "login lock", signIn, held},
		{profiles, "projects/*/consolidation.lock", "memory lock", memory, held},
		{profiles, "channels/service.pid", "channel pid file", "starting the channel service", lasting},
		{profiles, "history/*/.git/index.lock", "checkpoint lock", "checkpoints and /restore", snapshotIndex},
		{profiles, "teams/*/inboxes/*.lock tasks/*/*.lock", "team lock", "a team's messages and tasks", folderOnly},
		{profiles, "*.lock", "file lock", "writing the file of that name", folderOnly},
	},
	"opencode": {
		{stateHome, "opencode/locks/*.lock opencode/locks/*.lock.breaker", "task lock", "installing plugins or saving state", folderOnly},
		{besideProfiles, "snapshot/*/index.lock snapshot/*/*/index.lock", "snapshot lock", snapshots, snapshotIndex},
	},
	"kilo": {
		{stateHome, "kilo/locks/*.lock kilo/locks/*.lock.breaker", "task lock", "installing plugins or saving state", folderOnly},
		{stateHome, "kilo/background-process/locks/*.lock", "process lock", "managing a background process", folderOnly},
		{besideProfiles, "snapshot/*/index.lock snapshot/*/*/index.lock", "snapshot lock", snapshots, snapshotIndex},
	},
	"pi": {
		{profiles, "auth.json.lock", "login lock", signIn, held},
		{profiles, "settings.json.lock", "settings lock", "loading and " + settings, held},
		{workspaces, ".pi/settings.json.lock", "settings lock", "loading and " + settings, held},
		{profiles, "trust.json.lock", "trust lock", "trusting a folder", held},
		{profiles, "*.lock", "file lock", "writing the file of that name", folderOnly},
	},
	"gjc": {
		{profiles, "sdk/broker.lock", "broker lock", "starting the broker, and so every resume", lasting},
		{profiles, "sdk/sessions/index.jsonl.lock", "index lock", "starting any session", held},
		{profiles, "*.lock sdk/*.lock", "file lock", "writing the file of that name", folderOnly},
		{workspaces, ".gjc/state/*.lock", "state lock", "saving the project's state", folderOnly},
	},
	"openclaw": {
		{profiles, "agents/*/sessions/sessions.json.lock", "store lock", "every session of its agent", held},
		{profiles, "agents/*/sessions/*.jsonl.lock", "transcript lock", "replies in its session", held},
		{profiles, "agents/*/agent/auth*.json.lock locks/oauth-refresh/*.lock", "login lock", signIn, held},
		{profiles, "*.json.lock *.clobber.lock agents/*/agent/*.json.lock", "config lock", settings, withOwner},
		{profiles, "credentials/*.lock cron/*.lock", "file lock", "writing the file of that name", withOwner},
	},
	// Cline's files that end in .lock are SQLite databases, which stay.
	"cline": {
		{under("CLINE_DIR", ".cline"), "data/locks/hub/*.lock data/locks/hub/*/*.lock", "hub start lock", "starting the hub", folderOnly},
		{under("CLINE_DIR", ".cline"), "data/settings/*.lock", "settings lock", settings, folderOnly},
	},
	"droid": {
		{profiles, "auth.v2.write.lock", "login lock", signIn, held},
		{profiles, "sessions/*/*.events.lock", "transcript lock", "writing its session's transcript", held},
		{profiles, "*.lock", "file lock", "writing the file of that name", withOwner},
	},
}

// blockedByOwnClaims is what the claims block that the agents' own definitions read.
var blockedByOwnClaims = map[agentKind]string{
	{"claude", "scheduler lock"}: schedule + " in other sessions",
	{"claude", "version lock"}:   "updating or removing that version",
	{"copilot", "session lock"}:  "opening its session again",
	{"kiro", "session lock"}:     "opening its session again",
	{"gjc", "ready marker"}:      "resuming its session",
	{"openclaw", "gateway lock"}: "starting another gateway",
}
