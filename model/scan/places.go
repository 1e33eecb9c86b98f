package scan

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// found is a claim that has been read and not yet judged.
type found struct {
	locks.Claim
	outside bool
	// profile is the folder whose sharing with a container puts this claim in doubt.
	profile string
}

// folders is a set of folders, each either in the scope or only evidence.
type folders map[string]bool

func (f folders) add(dir string, inScope bool) {
	if dir != "" {
		f[dir] = f[dir] || inScope
	}
}

func (f folders) list(inScope bool) []string {
	dirs := slices.Sorted(maps.Keys(f))
	return slices.DeleteFunc(dirs, func(dir string) bool { return f[dir] != inScope })
}

// gathering is the claims of one scan, with each file counted once however many ways lead to it.
type gathering struct {
	*pass
	roots      map[string]folders
	workspaces folders
	visited    map[[3]string]bool
	files      map[fileKey]bool
	claims     []found
}

type fileKey struct {
	dev, inode uint64
	name       string
}

func keyOf(f proc.File) fileKey { return fileKey{f.Dev, f.Inode, filepath.Base(f.Path)} }

func (p *pass) readClaims() []found {
	g := &gathering{pass: p, roots: map[string]folders{}, workspaces: folders{}, visited: map[[3]string]bool{}, files: map[fileKey]bool{}}
	p.files.Bounds = p.scope.Bounds()
	g.findFolders()
	g.visitAgents(true)
	// Claims name more project folders, which hold more claims.
	known := len(g.workspaces)
	for _, c := range g.claims {
		g.addWorkspace(c.Conversation.Cwd)
	}
	if len(g.workspaces) > known {
		g.visitAgents(true)
	}
	for _, dir := range p.scope.Dirs {
		g.view.Looked = append(g.view.Looked, safetext.Clean(dir))
		g.visitNamed(locks.PlainDir(dir))
	}
	g.visit(agents.RunAgent, agents.RunPlace(p.store.Dir()), nil, false)
	g.visitAgents(false)
	for _, path := range p.query.Paths {
		g.visitNamed(locks.PlainFile(path))
	}
	p.view.Problems = append(p.view.Problems, p.files.Skipped()...)
	return g.claims
}

// findFolders collects profiles and projects from the caller, running agents, their leftovers and the ledger.
func (g *gathering) findFolders() {
	for _, agent := range g.agents {
		roots := folders{}
		roots.add(agent.Root(g.scope.Home, nil), true)
		roots.add(agent.Root(g.scope.Home, g.scope.Env), true)
		g.roots[agent.Name()] = roots
	}
	for _, dir := range g.scope.Workspaces {
		g.workspaces.add(dir, true)
	}
	for _, e := range g.sighted {
		if st := g.standingOf(e); !st.nested {
			g.addRoot(g.factsOf(e).agent, e)
			g.workspaces.add(proc.Cwd(e.PID), st.inScope)
		}
	}
	for _, e := range g.marked {
		// A child has its parent's environment, and only the top of a tree can bring a new one.
		if parent := g.table.Parent(e); parent == nil || len(g.factsOf(parent).marks) == 0 && g.factsOf(parent).agent == nil {
			for _, mark := range g.factsOf(e).marks {
				g.addRoot(mark.agent, e)
			}
		}
	}
	for _, record := range g.ledger {
		if roots := g.roots[record.Agent]; roots != nil {
			roots.add(record.Root, true)
		}
		g.addWorkspace(record.Cwd)
	}
}

// addRoot adds a process's profile, for its agent and for any that shares that agent's profile.
func (g *gathering) addRoot(agent agents.Agent, e *proc.Entry) {
	home, st := e.Program.Env["HOME"], g.standingOf(e)
	if !filepath.IsAbs(home) || st.nested {
		return
	}
	if inScope, known := g.roots[agent.Name()][agent.Root(home, e.Program.Env)]; known && (inScope || !st.inScope) {
		return
	}
	for _, other := range g.agents {
		if other.Root(home, nil) == agent.Root(home, nil) {
			g.roots[other.Name()].add(other.Root(home, e.Program.Env), st.inScope)
		}
	}
}

// addWorkspace takes a folder that a file names, unless that would lead out of a confined home.
func (g *gathering) addWorkspace(dir string) {
	if !g.scope.Confined || g.scope.holds(dir) {
		g.workspaces.add(dir, true)
	}
}

func (g *gathering) visitAgents(inScope bool) {
	site := agents.Site{Home: g.scope.Home, UID: g.scope.UID, Env: g.scope.Env, Files: &g.Scanner.files, Workspaces: g.workspaces.list(inScope)}
	if !g.scope.Confined {
		site.Temp = os.TempDir()
	}
	for _, agent := range g.agents {
		site.Roots = g.roots[agent.Name()].list(inScope)
		if !inScope && len(site.Roots)+len(site.Workspaces) == 0 {
			continue
		}
		if inScope {
			g.view.Roots[agent.Name()] = site.Roots
		}
		for _, root := range site.Roots {
			if shown := safetext.Clean(root); inScope && !slices.Contains(g.view.Looked, shown) {
				g.view.Looked = append(g.view.Looked, shown)
			}
		}
		for _, place := range agent.Places(site) {
			g.visit(agent.Name(), place, site.Roots, !inScope)
		}
	}
}

// visitNamed reads a folder or file that a person named. Inside an agent's
// profile or project folder it gets that agent's rules, so that an editor's bare pid is still never signalled.
func (g *gathering) visitNamed(named locks.Place) {
	for root := named.Dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		// Profiles, and agents' folders in a project, all start with a dot.
		if filepath.Base(root)[0] != '.' {
			continue
		}
		for _, agent := range g.agents {
			site := agents.Site{Home: g.scope.Home, UID: g.scope.UID, Files: &g.Scanner.files, Workspaces: []string{filepath.Dir(root)}}
			if filepath.Base(agent.Root(g.scope.Home, nil)) == filepath.Base(root) {
				site.Roots = []string{root}
			}
			for _, place := range agent.Places(site) {
				if place.Dir == named.Dir {
					g.visit(agent.Name(), place, site.Roots, false)
				}
			}
		}
	}
	g.visit(locks.PlainAgent, named, nil, false)
}

func (g *gathering) visit(agent string, place locks.Place, roots []string, outside bool) {
	key := [3]string{place.Dir, place.Name, agent + place.Kind}
	if g.visited[key] {
		return
	}
	g.visited[key] = true
	if len(g.dormant.rows) > 0 {
		place.Skip = g.skips
	}
	claims, problems := g.Scanner.files.Claims(place)
	place.Skip = nil
	claims = slices.DeleteFunc(claims, func(c locks.Claim) bool { return g.files[keyOf(c.File)] })
	profile := place.Dir
	for _, root := range roots {
		if len(claims) > 0 && proc.Within(place.Dir, root) {
			profile = root
		}
	}
	g.claims = slices.Grow(g.claims, len(claims))
	for _, c := range claims {
		g.files[keyOf(c.File)] = true
		c.Agent = cmp.Or(c.Agent, agent)
		c.Conversation.Agent = c.Agent
		g.claims = append(g.claims, found{Claim: c, outside: outside, profile: profile})
	}
	if !outside {
		visited := Visited{Place: place, Agent: agent, Claims: len(claims)}
		if len(claims) > 0 {
			visited.Shared = g.sharing.of(place.Dir)
		}
		g.view.Problems, g.view.Places = append(g.view.Problems, problems...), append(g.view.Places, visited)
	}
}
