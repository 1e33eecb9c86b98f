package cli

import (
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"agentwall/model/fleet"
	"agentwall/proc"
)

const keyAgentVariable = "SSH_AUTH_SOCK"

// keyAgentFindings say whether each running watcher that calls hosts reaches an ssh key agent.
// A service does not have the environment of a shell, so a login that works here can be refused there.
func (a *app) keyAgentFindings(local *fleet.Local) (findings []finding) {
	if !local.Store.Watching() {
		return nil
	}
	table := proc.NewTable(proc.Native, proc.Want{
		Env:  map[string]bool{"HOME": true, keyAgentVariable: true},
		Argv: func(string) bool { return true },
	})
	_ = table.Scan(true) // the scan before this one has reported such a failure
	for _, entry := range table.Entries() {
		if uid, _ := proc.UID(entry.PID); entry.Comm != "agentwall" || uid != os.Getuid() {
			continue
		}
		args, env := entry.Program.Args(), entry.Program.Env
		isWatcher := slices.Contains(args, "watch") && !slices.Contains(args, "run") && env["HOME"] == local.Scope.Home
		namesHost := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--host") })
		if isWatcher && (namesHost || len(a.config.Hosts) > 0) {
			findings = append(findings, keyAgentFinding(env[keyAgentVariable]))
		}
	}
	return findings
}

func keyAgentFinding(socket string) finding {
	const name, effect = "key agent", ", so a host refuses it unless your ssh config names a key file or an IdentityAgent; " +
		"for the unit, run `systemctl --user import-environment " + keyAgentVariable + "` and restart it"
	if socket == "" {
		return finding{Name: name, Detail: "the watcher has no " + keyAgentVariable + effect}
	}
	connection, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return finding{Name: name, Detail: "the watcher cannot reach the one at " + socket + effect}
	}
	_ = connection.Close()
	return finding{Name: name, OK: true, Detail: "the watcher reaches the one at " + socket}
}
