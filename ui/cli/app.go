package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"agentwall/locks/agents/builtin"
	"agentwall/model/act"
	"agentwall/model/config"
	"agentwall/model/fleet"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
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

	visiting   bool
	configFile string
	config     config.Config
	local      *fleet.Local
	fleet      *fleet.Fleet
}

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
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
	scope.Visiting = a.visiting
	a.configFile = config.File(ownHome(scope))
	if a.config, err = config.Load(a.configFile, scope.Home, builtin.Names()...); err != nil {
		return nil, usage(err.Error(), "mend that line, or move the file away to run on the defaults")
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
	engine := watch.New(proc.Native, scope, builtin.WithSources(settings.Sources), config.StateDir(ownHome(scope)))
	return &fleet.Local{Core: act.New(engine), Interval: settings.Refresh.Duration}
}
