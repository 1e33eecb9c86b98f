package agents

import (
	"path/filepath"

	"agentwall/locks"
)

// claudeIDE is the locks that editors write for Claude Code to find them.
type claudeIDE struct{ base }

func (claudeIDE) Name() string { return "claude-ide" }

func (claudeIDE) Root(home string, env Env) string { return claude{}.Root(home, env) }

func (claudeIDE) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, idePlace(filepath.Join(root, "ide"), "pid"))
	}
	return places
}
