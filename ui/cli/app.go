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
	"agentwall/model/usage/prices"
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
	// configMistake is why the defaults hold in place of the config file. Only openDespiteConfig goes on with one.
	configMistake error
	local         *fleet.Local
	fleet         *fleet.Fleet
}

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

// open assembles the services for the caller's scope, once.
func (a *app) open() (*fleet.Local, error) {
	local, err := a.openDespiteConfig()
	if a.configMistake != nil {
		return nil, usage(a.configMistake.Error(), "mend that line, or move the file away to run on the defaults")
	}
	return local, err
}

// openDespiteConfig is open for the commands that must work even with a mistake in the config. They get the defaults.
func (a *app) openDespiteConfig() (*fleet.Local, error) {
	if a.local != nil {
		return a.local, nil
	}
	scope, err := a.scope()
	if err != nil {
		return nil, err
	}
	scope.Visiting = a.visiting
	a.configFile = config.File(ownHome(scope))
	if a.config, a.configMistake = config.Load(a.configFile, scope.Home, builtin.Names()...); a.configMistake != nil {
		a.config = config.Defaults()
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
	engine.CountUsage(prices.New(settings.Prices))
	return &fleet.Local{Core: act.New(engine), Interval: settings.Refresh.Duration}
}
