package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
	"agentwall/proc/fence"
)

// Boundary is a kind of process at which a session's tree ends, because it serves more than that session.
type Boundary string

// The boundaries that a process's program shows.
const (
	Multiplexer     Boundary = "a terminal multiplexer"
	TextEditor      Boundary = "an editor"
	SSHMaster       Boundary = "an ssh master"
	KeyAgent        Boundary = "a key agent"
	ServiceManager  Boundary = "a service manager"
	UserCache       Boundary = "a per-user cache"
	BuildDaemon     Boundary = "a build daemon"
	UserService     Boundary = "a per-user service"
	FenceSupervisor Boundary = "the supervisor of a fence"
)

var boundaries = func() map[string]Boundary {
	byName := map[string]Boundary{}
	for kind, names := range map[Boundary]string{
		Multiplexer: "tmux tmate screen SCREEN zellij dtach abduco byobu wezterm-mux-server mosh-server shpool herdr",
		TextEditor: "vi vim vim.basic vim.tiny vim.gtk3 vim.nox gvim nvim emacs Emacs emacs-gtk emacs-nox nano hx helix kak micro " +
			"code code-insiders code-server codium cursor windsurf zed zed-editor sublime_text idea goland pycharm webstorm",
		KeyAgent:       "ssh-agent gpg-agent keyboxd dirmngr scdaemon gnome-keyring-daemon gnome-keyring-d kwalletd5 kwalletd6 rbw-agent yubikey-agent",
		UserCache:      "git-credential-cache--daemon",
		ServiceManager: "systemd init launchd runsv runsvdir s6-svscan s6-supervise supervisord openrc-init dinit",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

// editorFolders mark editors whose executable has a general name, such as Electron or node.
var editorFolders = []string{"/Visual Studio Code.app/", "/Cursor.app/", "/Windsurf.app/", "/.vscode-server/", "/.cursor-server/"}

// Hosted are the variables that a multiplexer or an editor sets for what it starts.
var Hosted = []string{"TMUX", "STY", "ZELLIJ_SESSION_NAME", "NVIM", "VIM_TERMINAL", "INSIDE_EMACS", "VSCODE_PID", "VSCODE_IPC_HOOK_CLI"}

// BoundaryOf says whether a tree ends at a process. It goes by the executable. The kernel's short name, which a
// script takes from its file, counts only where the executable is hidden, as ssh-agent's is, or bears it out, as emacs-29.4 does.
func BoundaryOf(comm string, p proc.Program) Boundary {
	base := p.Base()
	short, _, _ := strings.Cut(comm, ":")
	if base != "" && !strings.Contains(strings.ToLower(base), strings.ToLower(short)) && (base != "busybox" || short != "vi") {
		short = ""
	}
	for _, name := range []string{base, short} {
		if kind, ok := boundaries[name]; ok {
			return kind
		}
	}
	switch {
	case comm == fence.SupervisorName:
		return FenceSupervisor
	case base == "ssh" && (strings.HasSuffix(cmdline.First(p.Argv), "[mux]") || slices.ContainsFunc(p.Args(), makesMaster)):
		return SSHMaster
	case strings.HasPrefix(comm, "PM2 v"), filepath.Base(p.Script) == "supervisord":
		return ServiceManager
	case !strings.Contains(p.Exe, "/extensions/") && slices.ContainsFunc(editorFolders, func(dir string) bool { return strings.Contains(p.Exe, dir) }):
		return TextEditor
	}
	return ""
}

// makesMaster leaves out ControlMaster=auto, which makes a client just as well. SharedAs tells those apart by their sockets.
func makesMaster(arg string) bool {
	if setting := strings.ToLower(arg); strings.Contains(setting, "controlmaster") {
		return strings.HasSuffix(setting, "yes") || strings.HasSuffix(setting, "true")
	}
	return strings.HasPrefix(arg, "-") && strings.Contains(arg, "M") && strings.Trim(arg[1:], "46AaCfGgKkMNnqsTtVvXxYy") == ""
}
