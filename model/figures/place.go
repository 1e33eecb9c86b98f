package figures

import (
	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/project"
	"agentwall/proc/safetext"
)

// SetPlace gives a session the project, checkout and branch of its folder. In a silent folder, only the path can tell.
func SetPlace(s *model.Session, cwd string, projects *project.Finder, silent []string) {
	place := project.Place{Project: project.ByPath(cwd)}
	if !locks.InAny(cwd, silent) {
		place = projects.Find(cwd)
	}
	s.Project, s.ProjectRoot = safetext.Clean(place.Project.Name()), safetext.Clean(place.Project.Root)
	if s.Checkout = safetext.Clean(place.Checkout); place.Branch != "" {
		s.Branch = safetext.Summary(place.Branch)
	}
}
