package claude

import (
	"path/filepath"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// IDEDefinition describes the locks that editors write for Claude Code to find them.
func IDEDefinition() agents.Definition {
	return agents.Definition{
		Name: "claude-ide", Profile: profile, Places: idePlaces,
	}
}

func idePlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, agents.IDEPlace(filepath.Join(root, "ide"), "pid"))
	}
	return places
}
