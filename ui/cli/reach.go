package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/model/config"
	"agentwall/model/fleet"
)

// purpose is what a command wants the other hosts and users for.
type purpose int

const (
	// showing takes in the config's hosts too.
	showing purpose = iota
	// acting goes only where the command line says, so that a script's `reap --all` stays at home.
	acting
)

func (a *app) reachFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&a.reach.Hosts, "host", nil, "reach the host `NAME` through ssh (repeatable)")
	flags.BoolVar(&a.reach.AllUsers, "all-users", false, "show other users' sessions too, as far as they may be read")
	flags.Var(optional{&a.user, "NAME"}, "user", "as root, act on this user's sessions with that user's rights")
}

// backend is what rows come from and actions go to. Main closes it.
func (a *app) backend(why purpose) (*fleet.Fleet, error) {
	local, err := a.open()
	if err != nil {
		return nil, err
	}
	reach := a.reach
	for _, host := range reach.Hosts {
		if !config.ValidHost(host) {
			return nil, usage(fmt.Sprintf("--host %q is not a host's name", host), "give it as you would to ssh; ports and keys belong in ~/.ssh/config")
		}
	}
	if a.user != nil {
		if reach.User = *a.user; reach.User == "" {
			return nil, usage("--user needs a name", "an unset variable, perhaps?")
		}
	}
	if a.home != nil && reach.AllUsers {
		return nil, usage("--all-users does not go with --home", "leave one of them out")
	}
	if why == acting && len(reach.Hosts) > 0 && len(a.scopeArgs()) > 0 {
		return nil, usage("--home, --dir and --workspace do not reach another host", "leave them out, and set `dirs` in that host's config")
	}
	reach.Away, reach.Flags = why == acting && (len(reach.Hosts) > 0 || reach.User != ""), a.scopeArgs()
	if reach.UserIsRemote = len(reach.Hosts) > 0; why == showing && len(reach.Hosts) == 0 {
		reach.Hosts = a.config.ShownHosts()
	}
	reach.Commands = a.config.CommandsByHost()
	a.fleet, err = fleet.Connect(local, reach)
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		return nil, &failure{exitRefused, "refused: " + refusal.Reason, refusal.Hint}
	}
	return a.fleet, err
}
