package agents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
)

// Vars is the part of an environment that an agent has declared. The zero value has no variable set.
type Vars struct {
	agent  *defined
	values Env
}

// Get panics on a variable that the agent has not declared. The scanner never reads such a variable, so it would always seem unset.
func (v Vars) Get(name string) string {
	if v.agent != nil && !slices.Contains(v.agent.traits.Settings, name) && !slices.Contains(v.agent.traits.Marks, name) {
		panic(fmt.Sprintf("the agent %q reads %s: add that to its Settings", v.agent.Name(), name))
	}
	return v.values[name]
}

// Folder is the absolute path in a variable, or else the standard folder.
func (v Vars) Folder(name, standard string) string { return cmp.Or(AsFolder(v.Get(name)), standard) }

// Profile is the folder that Variable names, or else Default, which is relative to the home.
type Profile struct{ Variable, Default string }

// Under is the default folder of a home.
func (p Profile) Under(home string) string { return filepath.Join(home, p.Default) }

// Env is what makes a command use the profile at root. For the default profile it unsets the variable, since
// setting the variable can move other files.
func (p Profile) Env(root, home string) Env {
	if root == p.Under(home) {
		root = ""
	}
	return Env{p.Variable: root}
}

// Marks names the variables that an agent sets for its children.
type Marks struct {
	// PID holds the agent's pid, and SessionID its session's id.
	PID, SessionID string
	// Socket holds a path that ends in PID.sock. It is preferred to the variable in PID.
	Socket string
	// Presence is NAME or NAME=VALUE, and says only that some such agent started the process. It suits a variable that
	// other programs set too: it makes no leftover, and keeps an outer agent's mark from claiming the process.
	Presence string
	// PathFolder is part of the name of a folder that the agent puts in PATH. It is all that tells of its MCP servers.
	PathFolder string
	// Unless is set for the children of a shared daemon, whose Presence would lead to the session that started the daemon.
	Unless string
	// Others identify nobody, but are also kept from an agent that agentwall starts.
	Others []string
}

func (m *Marks) names() []string {
	presence, _, _ := strings.Cut(m.Presence, "=")
	names := append([]string{m.PID, m.SessionID, m.Socket, presence, m.Unless}, m.Others...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (m *Marks) read(env Env) (Mark, bool) {
	get := func(name string) string {
		if name == "" {
			return ""
		}
		return env[name]
	}
	socket := strings.TrimSuffix(filepath.Base(get(m.Socket)), ".sock")
	mark := Mark{PID: cmp.Or(AsPID(socket), AsPID(get(m.PID))), SessionID: AsSessionID(get(m.SessionID))}
	name, value, exact := strings.Cut(m.Presence, "=")
	present := get(name) != "" && (!exact || get(name) == value) && get(m.Unless) == ""
	return mark, present || mark != Mark{}
}

// Variables lists, by the starts of their names, the variables that matter to a resume of an agent.
type Variables struct {
	// Own are the agent's settings and keys, and Switches limit its features. A resume restores both.
	Own, Switches []string
	// PerProcess are set for one process, and would be wrong for any other.
	PerProcess []string
	// SelfLoaded names the variables of an owner's environment that its launcher read from the agent's own files.
	// A resumed agent reads them again, so they are not remembered.
	SelfLoaded func(env Env) []string
	// UsesSecret reports that the agent itself reads a secret of this name. Without it, the agent may use any provider's.
	UsesSecret func(c locks.Conversation, name string) bool
}
