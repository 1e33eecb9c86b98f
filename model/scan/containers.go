package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// containerOf describes the container of a process in a pid namespace below ours. It is nil for one that has just gone.
func (r *processReader) containerOf(e *proc.Entry) *locks.Container {
	inner := r.kernel.InnerPIDs(e.PID)
	if len(inner) == 0 {
		return nil
	}
	return &locks.Container{
		Name: r.containerName(e), Namespace: r.kernel.Namespace(e.PID), PID: inner[len(inner)-1], ClockAhead: r.kernel.BootClock(e.PID).Ahead,
	}
}

// containerName is the engine with the short id that it takes on a command line, or else the program that made the container.
func (r *processReader) containerName(e *proc.Entry) string {
	const shortID = 12
	unit := strings.TrimSuffix(r.kernel.Service(e.PID), ".scope")
	for prefix, engine := range map[string]string{"docker-": "docker", "libpod-": "podman"} {
		if id, ok := strings.CutPrefix(unit, prefix); ok && len(id) >= shortID {
			return engine + " " + safetext.Clean(id[:shortID])
		}
	}
	top := e
	for _, top = range r.table.Ancestors(e) {
		if len(r.kernel.InnerPIDs(top.PID)) == 0 {
			break
		}
	}
	// The maker may have exited, which leaves the container to a process that had no part in it.
	if top.PID == 1 || r.describe(top).Boundary != "" {
		return fmt.Sprintf("pid namespace %d", r.kernel.Namespace(e.PID))
	}
	return fmt.Sprintf("%s (pid %d)", safetext.Summary(top.Comm), top.PID)
}

// privateHome is a home in a container's own files, with the folders that its agents use. All are container paths.
type privateHome struct {
	namespace  uint64
	home       string
	way, dir   string
	roots      map[string]folders
	workspaces folders
}

// addContained notes the folders of an agent in a container. Those that it shares with us are searched by their own paths.
func (g *search) addContained(p *world.Process, way, cwd string) {
	home := p.Program.Env["HOME"]
	if !filepath.IsAbs(home) || p.Container == nil {
		return
	}
	root := p.Agent.Root(home, p.Program.Env)
	sharesRoot, sharesCwd := g.shares(way, root), g.shares(way, cwd)
	if sharesRoot {
		g.addProfile(p.Agent, p)
	}
	if sharesCwd {
		g.workspaces.add(cwd, p.InScope)
	}
	if sharesRoot && sharesCwd {
		return
	}
	// The oldest agent process stands for all of its container, so that each file has one path.
	i := slices.IndexFunc(g.homes, func(h privateHome) bool { return h.namespace == p.Container.Namespace && h.home == home })
	if i < 0 {
		i, g.homes = len(g.homes), append(g.homes, privateHome{
			namespace: p.Container.Namespace, home: home, way: way, dir: inside(way, home), roots: map[string]folders{}, workspaces: folders{},
		})
	}
	h := g.homes[i]
	if !sharesRoot {
		g.world.PrivateRoots[p.PID] = inside(h.way, root)
	}
	if !p.InScope {
		return
	}
	if !sharesCwd {
		h.workspaces.add(inside(h.way, cwd), true)
	}
	for _, other := range g.world.Agents {
		if other.Root(home, nil) != p.Agent.Root(home, nil) {
			continue
		}
		if h.roots[other.Name()] == nil {
			h.roots[other.Name()] = folders{}
		}
		if own := other.Root(home, p.Program.Env); !sharesRoot && own != "" {
			h.roots[other.Name()].add(inside(h.way, own), true)
		}
	}
}

// inside is the container path of a folder that a process names. Cleaning it first keeps ".." from climbing out.
func inside(way, dir string) string { return way + filepath.Clean("/"+dir) }

// shares reports that a path leads to the same folder for a container as for us.
func (g *search) shares(way, dir string) bool {
	if way == "" || dir == "" {
		return true
	}
	if g.silent(dir) || g.silent(inside(way, dir)) {
		return false
	}
	ours, err := locks.Stat(dir + "/")
	theirs, theirErr := locks.Stat(inside(way, dir) + "/")
	// An agent makes its profile only after it has started.
	if errors.Is(err, fs.ErrNotExist) && errors.Is(theirErr, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return g.shares(way, filepath.Dir(dir))
	}
	return err == nil && theirErr == nil && ours.Dev == theirs.Dev && ours.Inode == theirs.Inode
}

// visitPrivateHomes comes after our own folders, so that a file which is mounted into a container keeps its path here.
func (g *search) visitPrivateHomes() (namespaces map[string]uint64) {
	if len(g.homes) > 0 {
		namespaces = map[string]uint64{}
	}
	for _, h := range g.homes {
		namespaces[h.way] = h.namespace
		site := agents.Site{Home: h.dir, UID: g.scope.UID, Files: g.files, Silent: g.silent}
		site.Workspaces = slices.DeleteFunc(h.workspaces.list(true), g.silent)
		for _, agent := range g.world.Agents {
			roots, runsThere := h.roots[agent.Name()]
			if !runsThere {
				continue
			}
			site.Roots = slices.DeleteFunc(roots.list(true), g.silent)
			for _, place := range agent.Places(site) {
				// A folder that one of the container's files names would be the host's.
				if proc.Within(place.Dir, h.way) {
					g.visit(agent.Name(), place, site.Roots, false)
				}
			}
		}
	}
	return namespaces
}
