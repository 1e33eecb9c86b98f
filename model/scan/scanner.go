// Package scan joins claims and processes into snapshots, and watches for
// change. It signals nothing and writes nothing of an agent's. What it learns
// of sessions it keeps in agentwall's own state folder.
package scan

import (
	"cmp"
	"os/user"
	"slices"
	"strconv"
	"sync"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/proc"
	"agentwall/proc/safetext"
)

// Depth is how much a scan may take on trust from the one before.
type Depth int

// The depths.
const (
	// Tick rereads tracked processes and probes new pids.
	Tick Depth = iota
	// Full lists every process.
	Full
	// Fresh trusts nothing. Every plan starts with one.
	Fresh
)

// Query is what to scan.
type Query struct {
	Depth Depth
	// Paths are files that a person named, to be read as claims wherever they lie.
	Paths []string
	// Touched are the files that a watcher has seen change.
	Touched []string
	// Bare leaves out what only a display needs: ports, panes, branches, host load.
	Bare bool
}

// View is the result of a scan.
type View struct {
	model.Snapshot
	// Rows are those of the Snapshot, with all that the engine knows of them.
	Rows []Row
	// Hidden are the sessions that are not on the wall: those outside the scope, and those that are over.
	Hidden []Row
	// Places are the folders that were read, with the number of claims in each.
	Places []Visited
	// Running counts the recognised processes of each agent, whoever's they are.
	Running map[string]int
	// Users are those who run them.
	Users []int
	// Roots are each agent's profiles in the scope.
	Roots   map[string][]string
	Machine proc.Machine
}

// Visited is a place that a scan read.
type Visited struct {
	locks.Place
	Agent  string
	Claims int
	// Shared is why claims there are inconclusive unless they say where they are from.
	Shared string
}

// All is every session, on the wall or not.
func (v *View) All() []Row { return slices.Concat(v.Rows, v.Hidden) }

// Scanner makes views of one scope. It is safe for concurrent use.
type Scanner struct {
	scope  Scope
	agents []agents.Agent
	store  *history.Store
	wake   model.Nudge

	mu      sync.Mutex
	scanned bool
	table   *proc.Table
	files   locks.Reader
	kernel  proc.Locks
	sharing sharing
	users   map[int]string
	// What one scan hands to the next.
	facts   map[proc.Identity]*facts
	lineage map[proc.Identity]origin
	owning  map[string]proc.Identity
	tracked map[int]bool
	last    *pass
	inUse   inUse
	dormant dormant
	life    lifeline
	display display
}

// New returns a scanner that has not looked yet.
func New(scope Scope, known []agents.Agent, store *history.Store) *Scanner {
	return &Scanner{
		scope: scope, agents: known, store: store, wake: model.NewNudge(),
		table: proc.NewTable(proc.Native, wanted(known)), users: map[int]string{}, life: newLifeline(),
	}
}

func wanted(known []agents.Agent) proc.Want {
	var marks []string
	env, programs := map[string]bool{"HOME": true, proc.PrivateTo: true}, map[string]bool{"ssh": true}
	for _, name := range slices.Concat(agents.Hosted, terminalVariables) {
		env[name] = true
	}
	for _, agent := range known {
		traits := agent.Traits()
		for _, name := range slices.Concat(traits.Settings, traits.Marks) {
			env[name] = true
		}
		marks = append(marks, traits.Marks...)
		for _, name := range traits.Programs {
			programs[name] = true
		}
	}
	// Claude Code's own installer names the executable after its version.
	return proc.Want{Env: env, Marks: marks, Argv: func(base string) bool { return programs[base] || base != "" && base[0] >= '0' && base[0] <= '9' }}
}

// Scope is what the scanner shows.
func (s *Scanner) Scope() Scope { return s.scope }

// Agents are the agents that the scanner knows.
func (s *Scanner) Agents() []agents.Agent { return s.agents }

// Agent finds an agent by name. Plain files have one that can do nothing.
func (s *Scanner) Agent(name string) agents.Agent {
	for _, agent := range s.agents {
		if agent.Name() == name {
			return agent
		}
	}
	return agents.Plain{}
}

// pass is the working state of one scan.
type pass struct {
	*Scanner
	query  Query
	now    time.Time
	view   *View
	ledger model.Ledger
	// ticked are the pids that this scan has reread, if it is a tick.
	ticked  map[int]bool
	sighted []*proc.Entry
	marked  []*proc.Entry
	claims  []judged
	runs    []running
	rows    map[string]*Row
	// owned lists the rows of each living owner.
	owned map[proc.Identity][]*Row
	// neighbours counts the live rows of each agent in each folder.
	neighbours map[[2]string]int
}

// Scan looks at the machine. It changes nothing, not even the state folder.
func (s *Scanner) Scan(query Query) *View {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.scanned {
		s.scanned, query.Depth = true, max(query.Depth, Full)
	}
	machine := proc.ThisMachine()
	p := &pass{Scanner: s, query: query, now: time.Now(), rows: map[string]*Row{}, owned: map[proc.Identity][]*Row{}}
	p.view = &View{Machine: machine, Running: map[string]int{}, Roots: map[string][]string{}, Snapshot: model.Snapshot{
		Version: model.SnapshotVersion, Host: safetext.Clean(machine.Host), Time: model.At(p.now),
		Problems: []model.Problem{}, Sessions: []model.Session{},
	}}
	s.files.Turn(query.Depth == Fresh)
	s.kernel.Expire(query.Depth >= Full)
	if query.Depth >= Full {
		s.sharing = newSharing()
	}
	s.dormant.begin(query)
	p.readLedger()
	p.readProcesses()
	p.judge(p.readClaims())
	p.group()
	p.recall()
	p.growTrees()
	p.withholdShared()
	p.describe()
	p.publish()
	return p.view
}

func (p *pass) problem(path string, err error) {
	if err != nil {
		p.view.Problems = append(p.view.Problems, model.Problem{Path: safetext.Clean(path), Message: safetext.Clean(err.Error())})
	}
}

func (p *pass) readLedger() {
	all, err := p.store.Ledger()
	p.problem("", err)
	p.ledger = make(model.Ledger, len(all))
	for id, record := range all {
		if !record.Foreign(p.view.Machine) {
			p.ledger[id] = record
		}
	}
}

// publish sorts the rows onto the wall or off it.
func (p *pass) publish() {
	p.view.Rows = make([]Row, 0, len(p.rows)+len(p.dormant.rows))
	for _, row := range p.rows {
		over := row.State == model.Ended && len(row.Claims) == 0 && len(row.Processes) == 0
		if row.Outside || over {
			p.view.Hidden = append(p.view.Hidden, *row)
		} else {
			p.view.Rows = append(p.view.Rows, *row)
		}
	}
	slices.SortFunc(p.view.Rows, func(a, b Row) int {
		return cmp.Or(a.Urgency(p.now)-b.Urgency(p.now), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	if !p.query.Bare {
		p.decorate()
	}
	p.withDormant()
	for _, row := range p.view.Rows {
		p.view.Sessions = append(p.view.Sessions, row.Session)
	}
	if !p.query.Bare {
		model.MarkSharedCheckouts(p.view.Sessions)
	}
}

func (s *Scanner) userName(uid int) string {
	name, known := s.users[uid]
	if !known {
		name = strconv.Itoa(uid)
		if account, err := user.LookupId(name); err == nil {
			name = safetext.Clean(account.Username)
		}
		s.users[uid] = name
	}
	return name
}
