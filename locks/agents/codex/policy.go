package codex

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
	// custom stands for a sandbox or an approval policy that no flag spells.
	custom = "custom"

	sandboxFlag    = "--sandbox"
	approvalFlag   = "--ask-for-approval"
	bypassFlag     = "--dangerously-bypass-approvals-and-sandbox"
	autoReviewFlag = "--approve-for-me"
	fullAutoFlag   = "--full-auto"
)

// sandboxes are in order, from the one that allows least.
var sandboxes = []string{readOnly, workspaceWrite, fullAccess}

// policy is what a thread's record last said it may do. The sandbox and the approval are constants of ours,
// never the record's own text, and are "" where it does not say.
type policy struct {
	sandbox, approval string
	// profile is the permission profile from the user's configuration, if one was in force.
	profile        string
	personApproves bool
	workspace      workspaceSettings
}

// workspaceSettings are the details of a workspace-write sandbox, which --sandbox takes from the configuration.
type workspaceSettings struct {
	Network        bool     `toml:"network_access"`
	ExcludeTmp     bool     `toml:"exclude_slash_tmp"`
	ExcludeTempDir bool     `toml:"exclude_tmpdir_env_var"`
	Roots          []string `toml:"writable_roots"`
}

// configFile is the part of config.toml that decides a sandbox.
type configFile struct {
	Profile   string            `toml:"default_permissions"`
	Workspace workspaceSettings `toml:"sandbox_workspace_write"`
}

// readPolicy takes the last turn's context, or a change of settings that came after it.
func readPolicy(path string) (p policy) {
	for line := range locks.BackwardsUpTo(path, agents.PolicyReach) {
		if !bytes.Contains(line, []byte(`"approval_policy"`)) && !bytes.Contains(line, []byte(`"sandbox_policy"`)) {
			continue
		}
		switch entry := gjson.ParseBytes(line); {
		case entry.Get("type").Str == "turn_context":
			return parsePolicy(entry.Get("payload"))
		case entry.Get("payload.type").Str == "thread_settings_applied":
			return parsePolicy(entry.Get("payload.thread_settings"))
		}
	}
	return p
}

func parsePolicy(doc gjson.Result) policy {
	p := policy{personApproves: doc.Get("approvals_reviewer").Str == "user"}
	if approval := doc.Get("approval_policy"); approval.Exists() {
		p.approval = knownOrCustom(approval.Str, "never", "on-request")
	}
	if permissions, old := doc.Get("permission_profile"), doc.Get("sandbox_policy"); permissions.IsObject() {
		p.sandbox, p.workspace = parsePermissions(permissions, doc.Get("cwd").Str)
	} else if old.Exists() {
		p.sandbox = knownOrCustom(cmp.Or(old.Get("type").Str, old.Get("mode").Str), sandboxes...)
		p.workspace = workspaceSettings{
			Network: old.Get("network_access").Bool(), ExcludeTmp: old.Get("exclude_slash_tmp").Bool(),
			ExcludeTempDir: old.Get("exclude_tmpdir_env_var").Bool(),
		}
		for _, root := range old.Get("writable_roots").Array() {
			p.workspace.Roots = append(p.workspace.Roots, root.Str)
		}
	}
	// The names of Codex's own profiles start with a colon.
	if name := doc.Get("active_permission_profile.id").Str; name != "" && name[0] != ':' {
		p.sandbox, p.profile = custom, name
	}
	return p
}

func knownOrCustom(value string, known ...string) string {
	if i := slices.Index(known, value); i >= 0 {
		return known[i]
	}
	return custom
}

// parsePermissions finds the sandbox that a list of paths and their access amounts to.
func parsePermissions(doc gjson.Result, cwd string) (sandbox string, w workspaceSettings) {
	if doc.Get("type").Str == "disabled" {
		return fullAccess, w
	}
	w = workspaceSettings{Network: doc.Get("network").Str == "enabled", ExcludeTmp: true, ExcludeTempDir: true}
	var readsAll, writes, writesProject bool
	for _, entry := range doc.Get("file_system.entries").Array() {
		special, path := entry.Get("path.value.kind").Str, entry.Get("path.path").Str
		switch access := entry.Get("access").Str; {
		case access == "read" && special == "root":
			readsAll = true
		case access == "read" && (entry.Get("missing_path_behavior").Exists() || strings.HasPrefix(filepath.Base(path), ".")):
			// Codex itself keeps folders such as .git read-only.
		case access == "write":
			writes, writesProject = true, writesProject || path != "" && path == cwd || special == "project_roots"
			w.ExcludeTmp, w.ExcludeTempDir = w.ExcludeTmp && special != "slash_tmp", w.ExcludeTempDir && special != "tmpdir"
			w.Roots = append(w.Roots, path)
		case access != "read" || !strings.Contains(path, "/.git/"):
			return custom, w
		}
	}
	switch {
	case readsAll && !writes:
		return readOnly, w
	case readsAll && writesProject:
		return workspaceWrite, w
	}
	return custom, w
}

// override is the value that a launch's -c gives a key, or "".
func override(given cmdline.Arguments, key string) (value string) {
	for _, f := range given.Flags {
		if name, text, _ := strings.Cut(f.Value(), "="); f.Is("--config") && strings.TrimSpace(name) == key {
			value = strings.Trim(text, `"' `)
		}
	}
	return value
}

// launchPolicy is the sandbox and the approval policy that flags set, each "" where they leave it to the configuration.
func launchPolicy(given cmdline.Arguments) (sandbox, approval string) {
	switch {
	case given.Has(bypassFlag):
		return fullAccess, "never"
	case given.Has(autoReviewFlag, fullAutoFlag):
		sandbox, approval = workspaceWrite, "on-request"
	}
	return cmp.Or(given.Value(sandboxFlag), sandbox, override(given, "sandbox_mode")),
		cmp.Or(given.Value(approvalFlag), approval, override(given, "approval_policy"))
}

// lastOfEach drops a flag that is given again later. Codex takes one before its subcommand and one after, but not two after.
func lastOfEach(flags []cmdline.Flag) (once []cmdline.Flag) {
	for i, f := range flags {
		if f.MainName() == "" || f.Is("--config", "--add-dir", "--enable", "--disable") || !(cmdline.Arguments{Flags: flags[i+1:]}).Has(f.MainName()) {
			once = append(once, f)
		}
	}
	return once
}

// keepPolicy returns the flags that bring a thread back with no more than it was last allowed. The launch alone cannot:
// a daemon's arguments say nothing of its threads, and `codex resume` can take the sandbox from config.toml, however wide.
func keepPolicy(c locks.Conversation, p policy) (words, notes []string, err error) {
	given := cmdline.Arguments{Flags: lastOfEach(flagTable.Repeat(c.Flags))}
	sandbox, approval := launchPolicy(given)
	narrowed := slices.Contains(sandboxes, p.sandbox) && slices.Index(sandboxes, p.sandbox) < slices.Index(sandboxes, sandbox)
	if narrowed || given.Has(autoReviewFlag) && p.personApproves {
		given.Flags = slices.DeleteFunc(given.Flags, func(f cmdline.Flag) bool {
			return f.Is(sandboxFlag, approvalFlag, bypassFlag, autoReviewFlag, fullAutoFlag)
		})
		sandbox, approval = "", ""
		notes = append(notes, "The thread was last allowed less than its launch flags did, so those that set its sandbox and approvals are replaced.")
	}
	var config configFile
	_ = toml.Unmarshal(locks.Slurp(filepath.Join(c.Root, "config.toml")), &config) // Codex reports a broken one itself
	// A launch that is repeated whole leads to the same custom policy again.
	whole := !narrowed && (c.CommandLine != nil || given.Has("--profile"))
	if what := p.unrepeatable(sandbox, approval, whole, config); what != "" {
		return nil, nil, unrepeatablePolicy(c, what)
	}

	var added []string
	switch {
	case sandbox != "", p.sandbox == custom:
	case p.sandbox == fullAccess:
		notes = append(notes, "The thread last ran with no sandbox. That is not asked for again, so it may come back with one.")
	case p.sandbox != "":
		added = append(added, sandboxFlag, p.sandbox)
	case c.Headless:
		words, notes = []string{sandboxFlag, readOnly}, append(notes, "Its record does not show its sandbox, so it comes back read-only.")
	case !whole:
		notes = append(notes, "Its record does not show its sandbox, so Codex's configuration decides it.")
	}
	if approval == "" && p.approval != "" && p.approval != custom {
		added = append(added, approvalFlag, p.approval)
	}
	if p.sandbox == workspaceWrite && sandbox != readOnly {
		added = append(added, p.workspace.pins(config.Workspace, given)...)
	}
	if len(added) > 0 {
		notes = append(notes, "From the thread's record: "+strings.Join(added, " ")+".")
	}
	return slices.Concat(cmdline.Words(given.Flags), words, added), notes, nil
}

// unrepeatable names the part of the policy that neither the flags nor the configuration would bring back, or is "".
func (p policy) unrepeatable(sandbox, approval string, wholeLaunch bool, config configFile) string {
	configured := p.profile != "" && p.profile == config.Profile
	switch {
	case p.profile != "" && sandbox != "", p.sandbox == custom && !wholeLaunch && !configured:
		return "a sandbox"
	case p.approval == custom && approval == "" && !wholeLaunch:
		return "an approval policy"
	}
	return ""
}

// pins are the overrides that keep a configuration from widening this sandbox. There are none unless they are needed,
// since any -c takes the thread out of the daemon.
func (w workspaceSettings) pins(config workspaceSettings, given cmdline.Arguments) (words []string) {
	pin := func(needed bool, key, value string) {
		key = "sandbox_workspace_write." + key
		if needed && override(given, key) == "" {
			words = append(words, "-c", key+"="+value)
		}
	}
	pin(config.Network && !w.Network, "network_access", "false")
	pin(w.ExcludeTmp && !config.ExcludeTmp, "exclude_slash_tmp", "true")
	pin(w.ExcludeTempDir && !config.ExcludeTempDir, "exclude_tmpdir_env_var", "true")
	pin(slices.ContainsFunc(config.Roots, func(root string) bool {
		return filepath.IsAbs(root) && !slices.Contains(w.Roots, filepath.Clean(root))
	}), "writable_roots", "[]")
	return words
}

func unrepeatablePolicy(c locks.Conversation, what string) error {
	return &agents.Obstacle{
		Reason: "its thread last ran under " + what + " that Codex's flags cannot ask for again, so it could come back allowed to do more",
		Hint:   "resume it from the program that started it, or run `codex resume " + c.SessionID + "` with the settings that it had",
	}
}
