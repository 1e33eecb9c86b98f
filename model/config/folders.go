package config

import (
	"path/filepath"
)

// File is where the config lies, and StateDir the state, for a home and an environment.
func File(home string, env map[string]string) string {
	return filepath.Join(xdg(env["XDG_CONFIG_HOME"], home, ".config"), "agentwall", "config.toml")
}

// StateDir is the folder for the history, the ledger and reaped copies.
func StateDir(home string, env map[string]string) string {
	return filepath.Join(xdg(env["XDG_STATE_HOME"], home, ".local/state"), "agentwall")
}

func xdg(dir, home, standard string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home, standard)
}
