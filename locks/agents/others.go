package agents

import (
	"path/filepath"

	"agentwall/model"
)

// others are the launchers, and the agents that are known only by their files or processes.
func others() []Agent {
	return append([]Agent{newGjc(), agentCode{}, t3{}, contextGateway{}, qwen{}, kiro{}, openClaw{}, crush{}}, processAgents...)
}

// reaches reports whether a folder that an agent's file names may be searched: under --home, only one inside it.
func (s Site) reaches(dir string) bool {
	if dir == "" || s.Temp != "" {
		return dir != ""
	}
	home, _ := filepath.EvalSymlinks(s.Home)
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	rel, err := filepath.Rel(home, resolved)
	return err == nil && filepath.IsLocal(rel)
}

// bareMark names no session. It suits a variable that a program we cannot recognise may set too: it
// makes no leftover, and keeps an outer agent's mark from claiming the process.
func bareMark(present bool) (Mark, bool) { return Mark{}, present }

// onlyInforms reports arguments that print something and exit.
func onlyInforms(args []string) bool { return hasFlag(args, "--help", "-h", "--version") }

// serviceClaim makes a claim that of a daemon which takes no kernel lock.
func serviceClaim(claim model.Claim, name string) model.Claim {
	claim.Role, claim.NeverLocked, claim.Activity.Name = model.Daemon, true, model.Summary(name)
	return claim
}
