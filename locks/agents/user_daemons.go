package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/proc"
)

// userDaemon is a program that its first user starts, and that then serves every process of that user.
type userDaemon struct {
	kind Boundary
	// programs are the names of its executable.
	programs string
	// If the program has other uses, its daemon is told by one of these words as an argument,
	// by one of these parts within an argument, or by listening on a socket.
	words, parts string
	listening    bool
}

var userDaemons = []userDaemon{
	{kind: UserCache, programs: "git", words: "credential-cache--daemon fsmonitor--daemon", parts: "git-credential-cache--daemon git-fsmonitor--daemon"},
	{kind: UserCache, programs: "git-fsmonitor--daemon"},
	{kind: UserCache, programs: "watchman", words: "--foreground", listening: true},
	{kind: BuildDaemon, programs: "sccache sccache-dist cachepot buildcache ccache distccd iceccd bazel-remote reproxy", listening: true},
	{kind: BuildDaemon, programs: "java", parts: "org.gradle.launcher.daemon. KotlinCompileDaemon org.mvndaemon.mvnd. mvnd.home= " +
		"A-server.jar bloop.BloopServer bloop.Server nailgun.NGServer mill.daemon. MillServerMain"},
	{kind: BuildDaemon, programs: "dotnet", parts: "VBCSCompiler.dll /nodeReuse:true"},
	{kind: BuildDaemon, programs: "VBCSCompiler"},
	{kind: BuildDaemon, programs: "node nodejs bun", parts: "/nx/src/daemon/server/start /nx/dist/src/daemon/server/start eslint_d prettierd"},
	{kind: BuildDaemon, programs: "turbo buck2", words: "daemon", parts: "buck2d["},
	{kind: BuildDaemon, programs: "python", parts: "pantsd"},
	{kind: UserService, programs: "adb", words: "fork-server nodaemon", listening: true},
	{kind: UserService, programs: "dbus-daemon dbus-launch dbus-broker dbus-broker-launch podman-pause rootlesskit pulseaudio pipewire"},
	{kind: UserService, programs: "catatonit", words: "-P"},
	{kind: KeyAgent, programs: "op", words: "daemon"},
}

// userFolders are where a program puts a socket for all of a user's processes to find.
var userFolders = []string{"/.cache/", "/Library/Caches/", "/.ssh/", "/.gnupg/"}

// Running is what is read of a process when a stop is planned.
type Running struct {
	// Program has the whole of Argv.
	proc.Program
	// Detached says that it has left the process that started it.
	Detached bool
	// Listens says that it listens on any socket. Sockets has the path of each such Unix socket.
	Listens bool
	Sockets []string
}

// SharedAs says what a process is if its sockets or arguments show that it serves all of a user's processes, or "".
// It goes beyond BoundaryOf, which uses only what is read of every process.
func SharedAs(r Running) Boundary {
	name := r.Base()
	if strings.HasPrefix(name, "python") {
		name = "python"
	}
	switch {
	case name == "ssh" && len(r.Sockets) > 0:
		return SSHMaster
	// Where it has no catatonit, podman keeps its namespaces with a copy of itself that has a new title or no arguments.
	case name == "podman" && len(r.Argv) == 1:
		return UserService
	// sccache starts its server with no arguments, and ccache names its helpers for their protocol.
	case name == "sccache" && len(r.Argv) == 1, strings.HasPrefix(name, "ccache-"):
		return BuildDaemon
	}
	for _, d := range userDaemons {
		if slices.Contains(strings.Fields(d.programs), name) && d.matches(r) {
			return d.kind
		}
	}
	if r.Detached && slices.ContainsFunc(r.Sockets, func(path string) bool { return holdsAny(filepath.Clean(path), userFolders) }) {
		return UserCache
	}
	return ""
}

func (d userDaemon) matches(r Running) bool {
	words, parts := strings.Fields(d.words), strings.Fields(d.parts)
	if len(words)+len(parts) == 0 && !d.listening {
		return true
	}
	return d.listening && r.Listens || slices.ContainsFunc(r.Argv, func(arg string) bool { return slices.Contains(words, arg) || holdsAny(arg, parts) })
}

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
