package scan

import (
	"os"
	"path/filepath"
	"strings"

	"agentwall/locks"
	"agentwall/model/world"
	"agentwall/proc"
)

// Scope is whose sessions are shown and may be acted on. Evidence is gathered beyond it.
type Scope struct {
	Home string
	UID  int
	// Confined keeps to Home and to the processes whose HOME it is.
	Confined bool
	// Visiting says that we look at this home for someone who is not its user.
	Visiting bool
	// Env is the caller's environment, less what would lead out of a confined home.
	Env map[string]string
	// Dirs hold plain pid and lock files, and Workspaces are project folders.
	Dirs, Workspaces []string
}

// NewScope is the caller's own scope, or with confined that of the given home alone.
func NewScope(home string, confined bool) Scope {
	scope := Scope{Home: filepath.Clean(home), UID: os.Getuid(), Confined: confined, Env: map[string]string{}}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); !confined || scope.Holds(value) {
			scope.Env[name] = value
		}
	}
	if cwd, err := os.Getwd(); err == nil && (!confined || scope.Holds(cwd)) {
		scope.Workspaces = []string{cwd}
	}
	return scope
}

// Bounds keeps links from leading out of a home that we were given. A user's own links, at home, lead anywhere.
func (s Scope) Bounds() locks.Bounds {
	if s.Confined || s.Visiting || s.UID != os.Getuid() {
		return locks.Bounds{Home: s.Home}
	}
	return locks.Bounds{}
}

// Holds reports a path inside the home.
func (s Scope) Holds(path string) bool { return proc.Within(path, s.Home) }

// admits reports that one of the caller's processes belongs to the scope, by its environment.
func (s Scope) admits(env map[string]string) bool {
	private := env[proc.PrivateTo]
	return (!s.Confined || s.isHome(env["HOME"])) && (private == "" || s.isHome(private))
}

// isHome allows for another spelling of the same folder.
func (s Scope) isHome(dir string) bool {
	return dir != "" && (filepath.Clean(dir) == s.Home || Resolved(dir) == Resolved(s.Home))
}

// Resolved is a folder with its links followed, so that two spellings of it compare equal.
func Resolved(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}

// OwnershipOf reads whose a process is. It is not known for a process that has just gone.
func (s Scope) OwnershipOf(kernel proc.Kernel, p *world.Process) (o world.Ownership, known bool) {
	o.UID, known = kernel.UID(p.PID)
	o.Ours = known && o.UID == s.UID
	o.InScope = o.Ours && s.admits(scopeVariables(kernel, p))
	namespace := kernel.Namespace(p.PID)
	o.Nested = namespace != kernel.Machine().Namespace && (namespace != 0 || len(kernel.InnerPIDs(p.PID)) > 0)
	return o, known
}

// scopeVariables is what a process's scope is judged by. macOS hides the environment of
// Apple's programs, so one of those goes by its nearest ancestor that shows any.
func scopeVariables(kernel proc.Kernel, p *world.Process) map[string]string {
	const maxAncestors = 32
	env := p.Program.Env
	if len(env) > 0 || kernel.Machine().OS != "darwin" {
		return env
	}
	want := proc.Want{Env: map[string]bool{"HOME": true, "PATH": true, proc.PrivateTo: true}}
	for child, n := p.Process, 0; len(env) == 0 && n < maxAncestors; n++ {
		parent, presence := kernel.Lookup(child.PPID)
		if presence != proc.Present || parent.PID == 1 || !parent.IsParentOf(&child) {
			break
		}
		program, _ := kernel.Program(parent.PID, want)
		child, env = parent, program.Env
	}
	return env
}
