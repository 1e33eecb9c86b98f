package scan

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
)

// unjudged is a claim that has been read, and has no verdict yet.
type unjudged struct {
	world.Claim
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

// search finds the claims of one scan. Each file counts once, however many ways lead to it.
type search struct {
	// world is given the places that were read.
	world   *world.World
	scope   Scope
	files   *locks.Reader
	sharing sharing
	skip    func(path string) bool
	// prober is nil in a scan for a plan, which must wait for a folder rather than overlook an owner in it.
	prober *locks.Prober

	roots      map[string]folders
	workspaces folders
	homes      []privateHome
	visited    map[[3]string]bool
	counted    map[fileKey]bool
	claims     []unjudged
}

type fileKey struct {
	dev, inode uint64
	name       string
}

func keyOf(f proc.File) fileKey { return fileKey{f.Dev, f.Inode, filepath.Base(f.Path)} }

func (s *Scanner) readClaims(w *world.World, query Query, records ledger.Records) []unjudged {
	g := &search{
		world: w, scope: s.scope, files: &s.files, sharing: s.judge.sharing, skip: query.Skip,
		roots: map[string]folders{}, workspaces: folders{}, visited: map[[3]string]bool{}, counted: map[fileKey]bool{},
	}
	if query.Depth != Fresh {
		g.prober = &s.prober
		g.prober.Turn()
	}
	w.Roots, w.PrivateRoots = map[string][]string{}, map[int]string{}
	g.findFolders(s.processes, records)
	for _, dir := range query.Workspaces {
		g.addWorkspace(dir)
	}
	g.visitAgents(true)
	// Claims name more project folders, which hold more claims.
	known := len(g.workspaces)
	for i := range g.claims {
		g.addWorkspace(g.claims[i].Conversation.Cwd)
	}
	if len(g.workspaces) > known {
		g.visitAgents(true)
	}
	for _, dir := range s.scope.Dirs {
		w.Looked = append(w.Looked, dir)
		g.visitNamed(locks.PlainDir(dir))
	}
	g.visit(agents.RunAgent, agents.RunPlace(s.state), nil, false)
	g.visitAgents(false)
	namespaces := g.visitPrivateHomes()
	for _, path := range query.Paths {
		g.visitNamed(locks.PlainFile(path))
	}
	w.Problems = append(w.Problems, s.files.Skipped()...)
	g.reportSilent()
	s.judge.containers = newContainerEvidence(g.claims, records, namespaces, w.Machine)
	// The world's places can refer to the search, which must not keep the claims in memory with it.
	claims := g.claims
	g.claims, g.counted = nil, nil
	return claims
}

// silent reports a folder on a dead mount, which must not be read.
func (g *search) silent(dir string) bool { return g.prober != nil && !g.prober.Answers(dir) }

func (g *search) reportSilent() {
	if g.prober == nil {
		return
	}
	g.world.Silent = g.prober.Silent()
	for _, dir := range g.world.Silent {
		problem := locks.Problem{Path: dir, Message: "its file system does not answer, so sessions and locks there are not shown"}
		g.world.Problems = append(g.world.Problems, problem)
	}
}

// findFolders collects profiles and projects from the caller, running agents, their leftovers and the ledger.
func (g *search) findFolders(processes *processReader, records ledger.Records) {
	for _, agent := range g.world.Agents {
		roots := folders{}
		roots.add(agent.Root(g.scope.Home, nil), true)
		roots.add(agent.Root(g.scope.Home, g.scope.Env), true)
		g.roots[agent.Name()] = roots
	}
	for _, dir := range g.scope.Workspaces {
		g.workspaces.add(dir, true)
	}
	recognised, marked := processes.ofAgents()
	for _, p := range recognised {
		if p.Nested {
			g.addContained(p, processes.kernel.RootFolder(p.PID), processes.cwdOf(p.PID))
		} else {
			g.addRoot(p.Agent, p)
			g.workspaces.add(processes.cwdOf(p.PID), p.InScope)
		}
	}
	for _, p := range marked {
		// A child has its parent's environment, so only the top of a tree can bring a new profile.
		if e := processes.table.Get(p.PPID); e != nil && e.IsParentOf(&p.Process) {
			if parent := processes.describe(e); parent.Agent != nil || len(parent.Marks) > 0 {
				continue
			}
		}
		for _, mark := range p.Marks {
			g.addRoot(mark.Agent, p)
		}
	}
	for _, record := range records {
		// The pid in a container path may be another process's by now.
		if record.HasPrivateHome() {
			continue
		}
		if roots := g.roots[record.Agent]; roots != nil {
			roots.add(record.Root, true)
		}
		g.addWorkspace(record.Cwd)
	}
}

// addRoot adds a process's profile, for its agent and for any that shares that agent's profile.
func (g *search) addRoot(agent agents.Agent, p *world.Process) {
	if filepath.IsAbs(p.Program.Env["HOME"]) && !p.Nested {
		g.addProfile(agent, p)
	}
}

// addProfile is addRoot for a process that is known to mean the same folder by its profile's path as we do.
func (g *search) addProfile(agent agents.Agent, p *world.Process) {
	home := p.Program.Env["HOME"]
	if inScope, known := g.roots[agent.Name()][agent.Root(home, p.Program.Env)]; known && (inScope || !p.InScope) {
		return
	}
	for _, other := range g.world.Agents {
		if other.Root(home, nil) == agent.Root(home, nil) {
			g.roots[other.Name()].add(other.Root(home, p.Program.Env), p.InScope)
		}
	}
}

// addWorkspace takes a folder that a file names, unless that would lead out of a confined home.
func (g *search) addWorkspace(dir string) {
	if !g.scope.Confined || g.scope.Holds(dir) {
		g.workspaces.add(dir, true)
	}
}

func (g *search) visitAgents(inScope bool) {
	site := agents.Site{Home: g.scope.Home, UID: g.scope.UID, Env: g.scope.Env, Files: g.files, Workspaces: g.workspaces.list(inScope)}
	site.Workspaces, site.Silent = slices.DeleteFunc(site.Workspaces, g.silent), g.silent
	if !g.scope.Confined && !g.silent(os.TempDir()) {
		site.Temp = os.TempDir()
	}
	for _, agent := range g.world.Agents {
		site.Roots = g.roots[agent.Name()].list(inScope)
		if !inScope && len(site.Roots)+len(site.Workspaces) == 0 {
			continue
		}
		if inScope {
			g.world.Roots[agent.Name()] = site.Roots
		}
		for _, root := range site.Roots {
			if inScope && !slices.Contains(g.world.Looked, root) {
				g.world.Looked = append(g.world.Looked, root)
			}
		}
		site.Roots = slices.DeleteFunc(slices.Clone(site.Roots), g.silent)
		for _, place := range agent.Places(site) {
			g.visit(agent.Name(), place, site.Roots, !inScope)
		}
	}
}

// visitNamed reads a folder or file that a person named. Inside an agent's
// profile or project folder it gets that agent's rules, so that an editor's bare pid is still never signalled.
func (g *search) visitNamed(named locks.Place) {
	if g.silent(named.Dir) {
		return
	}
	for root := named.Dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		// Profiles, and agents' folders in a project, all start with a dot.
		if filepath.Base(root)[0] != '.' {
			continue
		}
		for _, agent := range g.world.Agents {
			site := agents.Site{Home: g.scope.Home, UID: g.scope.UID, Files: g.files, Workspaces: []string{filepath.Dir(root)}, Silent: g.silent}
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

func (g *search) visit(agent string, place locks.Place, roots []string, outside bool) {
	key := [3]string{place.Dir, place.Name, agent + place.Kind}
	if g.visited[key] || !place.Sparse && g.silent(place.Dir) {
		return
	}
	g.visited[key] = true
	// A file that is skipped is not counted, and so would be read under its folder's second name.
	if g.skip != nil && place.Match != nil {
		if folder, err := locks.Stat(place.Dir + "/"); err == nil {
			key[0] = fmt.Sprint(folder.Dev, ":", folder.Inode)
			if g.visited[key] {
				return
			}
			g.visited[key] = true
		}
	}
	place.Skip = g.skip
	claims, problems := g.files.Claims(place)
	place.Skip = nil
	claims = slices.DeleteFunc(claims, func(c locks.Claim) bool { return g.counted[keyOf(c.File)] })
	profile := place.Dir
	for _, root := range roots {
		if len(claims) > 0 && proc.Within(place.Dir, root) {
			profile = root
		}
	}
	g.claims = slices.Grow(g.claims, len(claims))
	for _, c := range claims {
		g.counted[keyOf(c.File)] = true
		c.Agent = cmp.Or(c.Agent, agent)
		c.Conversation.Agent = c.Agent
		g.claims = append(g.claims, unjudged{Claim: world.Claim{Claim: c, Outside: outside}, profile: profile})
	}
	if !outside {
		visited := world.Place{Place: place, Agent: agent, Claims: len(claims)}
		if len(claims) > 0 {
			visited.Shared = g.sharing.of(place.Dir)
		}
		g.world.Problems, g.world.Places = append(g.world.Problems, problems...), append(g.world.Places, visited)
	}
}
