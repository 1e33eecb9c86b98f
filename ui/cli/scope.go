package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"agentwall/locks"
	"agentwall/model/config"
	"agentwall/model/scan"
	"agentwall/proc/accounts"
)

func (a *app) scopeFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var(optional{&a.home, "DIR"}, "home", "confine rows, actions and state to this home and the processes whose HOME it is")
	flags.StringArrayVar(&a.dirs, "dir", nil, "also watch a `DIR` of plain pid and lock files (repeatable)")
	flags.StringArrayVar(&a.workspaces, "workspace", nil, "also look in a project `DIR` (repeatable)")
	for _, name := range []string{"home", "dir", "workspace"} {
		_ = root.MarkPersistentFlagDirname(name) // fails only for an unknown flag
	}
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
		account := accounts.WithID(os.Getuid())
		if account == nil {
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
	if account := accounts.WithID(0); rootIn(scope.Home) && account != nil {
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
		if isFile(path) {
			return nil, usage(fmt.Sprintf("--%s %s is a file", flag, dir), "give its folder, or name the file as a target: `agentwall check "+dir+"`")
		}
		all = append(all, path)
	}
	return all, nil
}

// isFile does not hang on a dead mount, which the scan reports.
func isFile(path string) bool {
	if !new(locks.Prober).Answers(path) {
		return false
	}
	file, err := locks.Stat(path)
	return err == nil && file.Mode.IsRegular()
}

// scopeArgs repeats the scope's flags for another agentwall on this machine.
func (a *app) scopeArgs() []string {
	var args []string
	if a.home != nil {
		args = append(args, "--home="+a.local.Scope.Home)
	}
	for flag, given := range map[string][]string{"dir": a.dirs, "workspace": a.workspaces} {
		dirs, _ := absolute(flag, given) // open has checked them
		for _, dir := range dirs {
			args = append(args, "--"+flag+"="+dir)
		}
	}
	return args
}
