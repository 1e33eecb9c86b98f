package cli

import (
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/act"
	"agentwall/model/config"
	"agentwall/model/fleet"
	"agentwall/model/history"
	"agentwall/model/scan"
)

// app is one run of the program: its streams, its shared flags, and the services that they lead to.
type app struct {
	in, out, errOut *os.File
	version         string

	home             *string
	dirs, workspaces []string
	json             bool
	reach            fleet.Reach
	user             *string

	configFile string
	config     config.Config
	local      *fleet.Local
	fleet      *fleet.Fleet
}

// optional is a text flag that tells an empty value from none.
type optional struct {
	value **string
	kind  string
}

func (o optional) Type() string { return o.kind }

func (o optional) String() string {
	if *o.value == nil {
		return ""
	}
	return **o.value
}

func (o optional) Set(text string) error {
	*o.value = &text
	return nil
}

func (a *app) scopeFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var(optional{&a.home, "DIR"}, "home", "confine rows, actions and state to this home and the processes whose HOME it is")
	flags.StringArrayVar(&a.dirs, "dir", nil, "also watch a `DIR` of plain pid and lock files (repeatable)")
	flags.StringArrayVar(&a.workspaces, "workspace", nil, "also look in a project `DIR` (repeatable)")
	for _, name := range []string{"home", "dir", "workspace"} {
		_ = root.MarkPersistentFlagDirname(name) // fails only for an unknown flag
	}
}

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

func (a *app) scope() (scan.Scope, error) {
	if a.home != nil {
		// An empty variable must not widen the scope to the real home.
		home, err := filepath.Abs(*a.home)
		if info, missing := os.Stat(home); *a.home == "" || err != nil || missing != nil || !info.IsDir() {
			return scan.Scope{}, usage(fmt.Sprintf("--home %q is not a folder", *a.home), "give an existing folder, or leave the flag out")
		}
		return scan.NewScope(home, true), nil
	}
	home := os.Getenv("HOME")
	// sudo can leave HOME as it was.
	if !filepath.IsAbs(home) || rootIn(home) {
		account, err := user.LookupId(strconv.Itoa(os.Getuid()))
		if err != nil {
			return scan.Scope{}, usage("there is no home folder: HOME is not set", "set HOME, or give --home DIR")
		}
		scope := scan.NewScope(account.HomeDir, false)
		maps.DeleteFunc(scope.Env, func(_, value string) bool { return home != "" && strings.HasPrefix(value, home+"/") })
		return scope, nil
	}
	return scan.NewScope(home, false), nil
}

// rootIn reports that we are root in another user's home, where nothing of ours may be written or obeyed.
func rootIn(home string) bool {
	dir, err := locks.Stat(home + "/")
	return os.Getuid() == 0 && err == nil && dir.UID != 0
}

// ownHome is where the config and state of a scope lie.
func ownHome(scope scan.Scope) (home string, env map[string]string) {
	if account, err := user.LookupId("0"); rootIn(scope.Home) && err == nil {
		return filepath.Join(config.StateDir(account.HomeDir, nil), "homes", scope.Home), nil
	}
	return scope.Home, scope.Env
}

func absolute(flag string, dirs []string) ([]string, error) {
	var all []string
	for _, dir := range dirs {
		path, err := filepath.Abs(dir)
		if dir == "" || err != nil {
			return nil, usage("--"+flag+" needs a folder", "an unset variable, perhaps?")
		}
		if file, err := locks.Stat(path); err == nil && file.Mode.IsRegular() {
			return nil, usage(fmt.Sprintf("--%s %s is a file", flag, dir), "give its folder, or name the file as a target: `agentwall check "+dir+"`")
		}
		all = append(all, path)
	}
	return all, nil
}

// open assembles the services for the caller's scope, once.
func (a *app) open() (*fleet.Local, error) {
	if a.local != nil {
		return a.local, nil
	}
	scope, err := a.scope()
	if err != nil {
		return nil, err
	}
	a.configFile = config.File(ownHome(scope))
	if a.config, err = config.Load(a.configFile, scope.Home, agents.Names()...); err != nil {
		return nil, usage(err.Error(), "mend that line; docs/config.md lists every key")
	}
	dirs, err := absolute("dir", a.dirs)
	if err != nil {
		return nil, err
	}
	workspaces, err := absolute("workspace", a.workspaces)
	if err != nil {
		return nil, err
	}
	scope.Dirs, scope.Workspaces = slices.Concat(dirs, a.config.Dirs), slices.Concat(scope.Workspaces, workspaces, a.config.Workspaces)
	a.local = assemble(scope, a.config)
	return a.local, nil
}

func assemble(scope scan.Scope, settings config.Config) *fleet.Local {
	store := history.Open(config.StateDir(ownHome(scope)))
	scanner := scan.New(scope, agents.WithSources(settings.Sources), store)
	return &fleet.Local{Core: act.New(scanner, store), Scanner: scanner, Store: store, Interval: settings.Refresh.Duration}
}
