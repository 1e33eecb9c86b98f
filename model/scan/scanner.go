// Package scan reads the machine: processes, claims with their verdicts, and the agents' records. It only reads, and
// it keeps only caches. What the readings mean for sessions is decided in packages rows and tree.
package scan

import (
	"maps"
	"slices"
	"strconv"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/accounts"
	"agentwall/proc/safetext"
)

// Depth is how much a scan may take on trust from the one before.
type Depth int

// The depths.
const (
	// Tick rereads the tracked processes and probes new pids.
	Tick Depth = iota
	// Full lists every process.
	Full
	// Fresh trusts nothing. Every plan starts with such a scan.
	Fresh
)

func (d Depth) String() string { return [...]string{"tick", "full", "fresh"}[d] }

// Query is what to scan.
type Query struct {
	Depth Depth
	// Paths are files that a person named, to be read as claims wherever they lie. PIDs are processes that a person named.
	Paths []string
	PIDs  []int
	// Skip picks the claim files that need not be read.
	Skip func(path string) bool
	// SkipSession picks the sessions of the ledger that need no row, unless something else is found of them.
	SkipSession func(id string) bool
	// Workspaces are the project folders that the skipped files name.
	Workspaces []string
}

// Earlier is what agentwall knew before a scan. It tells the scanner where else to look.
type Earlier struct {
	Records ledger.Records
	// Tracked are the processes of the sessions' trees, which a tick rereads.
	Tracked map[int]bool
}

// Scanner reads one scope. It is not safe for concurrent use.
type Scanner struct {
	kernel proc.Kernel
	scope  Scope
	agents world.Agents
	// state is agentwall's own state folder, which holds the locks of runs.
	state string

	scanned   bool
	files     locks.Reader
	prober    locks.Prober
	processes *processReader
	judge     *judge
	users     userNames
	terminals terminals
	// Panes is shared with whoever else needs them, so that tmux is asked once.
	Panes Panes
}

// New returns a scanner that has not looked yet.
func New(kernel proc.Kernel, scope Scope, known []agents.Agent, state string) *Scanner {
	s := &Scanner{kernel: kernel, scope: scope, agents: known, state: state, users: userNames{}}
	s.files.Bounds = scope.Bounds()
	s.processes = newProcessReader(kernel, scope, known)
	s.judge = &judge{kernel: kernel, processes: s.processes, users: s.users, kernelLocks: kernel.NewLockTable()}
	return s
}

// Scan looks at the machine. The order matters: a claim is read before its pid, so that a new owner cannot be missed.
func (s *Scanner) Scan(query Query, earlier Earlier) *world.World {
	if !s.scanned {
		s.scanned, query.Depth = true, max(query.Depth, Full)
	}
	w := &world.World{
		Time: s.kernel.Now(), Machine: s.kernel.Machine(), Home: s.scope.Home, UID: s.scope.UID, Self: s.kernel.Self(), Agents: s.agents,
		SkipSession: query.SkipSession,
	}
	s.files.Turn(query.Depth == Fresh)
	s.judge.begin(w, query.Depth)
	if err := s.processes.refresh(query.Depth, earlier.Tracked); err != nil {
		w.Problems = append(w.Problems, model.Problem{Message: err.Error()})
	}
	w.Claims = withoutPassing(s.judge.all(s.readClaims(w, query, earlier.Records)), w.Time, query.Paths)
	s.processes.confirm(query.PIDs, earlier.Records, w.Machine.Boot)
	s.judge.containers = containerEvidence{}
	w.Abandoned = s.processes.abandoned()
	s.processes.publish(w)
	s.readRuns(w)
	s.readRecentConversations(w)
	w.Dialogs = s.readDialogs(w)
	w.UserNames = s.users.in(w, query.PIDs)
	return w
}

func (s *Scanner) readRuns(w *world.World) {
	w.Runs, w.Fences = map[string]agents.RunLock{}, map[string]model.Fence{}
	for i := range w.Claims {
		if c := &w.Claims[i]; c.Agent == agents.RunAgent {
			if lock, ok := agents.ReadRunLock(c.File.Path); ok {
				w.Runs[c.File.Path] = lock
				if lock.Fenced {
					w.Fences[c.File.Path] = ReadFenceReport(c.File.Path, lock.Guardian)
				}
			}
		}
	}
}

// readRecentConversations reads what has been written in the folder of each agent that writes no claim.
func (s *Scanner) readRecentConversations(w *world.World) {
	w.Written = map[int][]locks.Written{}
	for _, p := range w.AgentProcesses {
		if keeper, ok := p.Agent.(agents.RecordKeeper); ok && p.Ours && p.Plays(agents.Runner) && p.Claimless() {
			if c := w.LaunchOf(p); !locks.Overlaps(c.Root, w.Silent) && !locks.InAny(c.Cwd, w.Silent) {
				w.Written[p.PID] = keeper.WrittenSince(c.Root, c.Cwd, p.Started, &s.files)
			}
		}
	}
}

// userNames caches the names of users by their uid.
type userNames map[int]string

func (names userNames) of(uid int) string {
	if _, known := names[uid]; !known {
		names[uid] = strconv.Itoa(uid)
		if account := accounts.WithID(uid); account != nil {
			names[uid] = safetext.Clean(account.Username)
		}
	}
	return names[uid]
}

// in has the names of all the users that a row or a plan can show.
func (names userNames) in(w *world.World, named []int) map[int]string {
	names.of(w.UID)
	pids := slices.Clone(named)
	for i := range w.Claims {
		names.of(w.Claims[i].File.UID)
		pids = append(pids, w.Claims[i].Owner.PID)
	}
	for _, pid := range pids {
		if p := w.Get(pid); p != nil {
			names.of(p.UID)
		}
	}
	for _, p := range w.AgentProcesses {
		names.of(p.UID)
	}
	return maps.Clone(names)
}
