package bystander_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/model/bystander"
	"agentwall/model/ledger"
	"agentwall/model/rows"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// callLog is an agent that has some calls on record in one profile, and counts how often they are read.
type callLog struct {
	agents.Agent
	root  string
	calls []agents.Call
	reads int
}

func (l *callLog) Calls(root string, since time.Time) []agents.Call {
	l.reads++
	return slices.DeleteFunc(slices.Clone(l.calls), func(c agents.Call) bool { return root != l.root || c.Start.Before(since) })
}

// scene is a session in the middle of a tool call. Its owner runs under a launcher that adopts orphans.
type scene struct {
	*machine
	launcher, owner process
	row             rows.Row
	log             callLog
	// afterScan gives the scan what the fake kernel cannot show.
	afterScan func(f bystander.Finder)
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{machine: newMachine(t), afterScan: func(bystander.Finder) {}}
	s.log.root = filepath.Join(s.home, "work-profile")
	s.shell.Exec(spec{TTY: 3})
	s.launcher = s.shell.Spawn(spec{Exe: "/usr/bin/launcher", Subreaper: true})
	s.beginSession()
	return s
}

func (s *scene) beginSession() {
	s.Advance(time.Minute)
	s.owner = s.launcher.Spawn(sleep)
	s.row = rows.Row{Session: model.Session{Agent: "claude", SessionID: proctest.UUID()}, Owners: []proc.Identity{s.owner.Identity}}
	s.row.Conversation.Root, s.row.Processes = s.log.root, []model.Member{{Identity: s.owner.Identity}}
	s.Advance(time.Minute)
	s.log.calls = append(s.log.calls, agents.Call{SessionID: s.row.SessionID, Start: s.Now()})
}

// daemonUnder forks twice, and leaves its kernel session and its environment behind.
func daemonUnder(parent process, program spec) process {
	between := parent.Spawn(spec{Exe: "/bin/sh", NewSession: true, ClearEnv: true})
	defer between.Exit(0)
	return between.Spawn(program)
}

func (s *scene) daemon(program spec) process { return daemonUnder(s.shell, program) }

// daemonSeenAs is a daemon that the scan saw in some other way.
func (s *scene) daemonSeenAs(change func(f bystander.Finder, p *world.Process)) process {
	daemon := s.daemon(spec{})
	s.afterScan = func(f bystander.Finder) { change(f, f.Get(daemon.PID)) }
	return daemon
}

// markedDaemon has a mark that led it to no tree.
func (s *scene) markedDaemon(id string) process {
	return s.daemonSeenAs(func(_ bystander.Finder, p *world.Process) { p.Marks = []world.Mark{{Mark: agents.Mark{SessionID: id}}} })
}

// daemonAfterDeath detaches some time after the session's last sign of life.
func (s *scene) daemonAfterDeath(ending *ledger.Ending, later time.Duration) process {
	s.row.Owners, s.row.Since, s.row.Ending = nil, model.At(s.Now()), ending
	s.Advance(later)
	return s.daemon(spec{})
}

func (s *scene) suspects(sessions ...rows.Row) []bystander.Suspect {
	s.Advance(time.Minute)
	f := s.finder()
	s.log.Agent = f.Agents.Named("claude")
	f.Agents = []agents.Agent{&s.log}
	s.afterScan(f)
	return f.Suspects(sessions)
}

// expectSuspects plays each scene, which gives the one process in question.
func expectSuspects(t *testing.T, named, readsCalls bool, scenes map[string]func(*scene) process) {
	t.Helper()
	for what, play := range scenes {
		s := newScene(t)
		candidate := play(s)
		found := s.suspects(s.row)
		if slices.ContainsFunc(found, func(x bystander.Suspect) bool { return x.PID == candidate.PID }) != named || (s.log.reads > 0) != readsCalls {
			t.Errorf("%s: pid %d is in question, %d are named, and the calls were read %d times", what, candidate.PID, len(found), s.log.reads)
		}
	}
}

func TestADaemonThatDetachedDuringACallIsASuspect(t *testing.T) {
	expectSuspects(t, true, true, map[string]func(*scene) process{
		"with no tie left":          func(s *scene) process { return s.daemon(spec{}) },
		"with the session's id":     func(s *scene) process { return s.markedDaemon(s.row.SessionID) },
		"with a mark that has none": func(s *scene) process { return s.markedDaemon("") },
		"in the root folder":        func(s *scene) process { return s.daemon(spec{Cwd: "/"}) },
		"elsewhere, with our home":  func(s *scene) process { return s.daemon(spec{Cwd: "/srv", Env: map[string]string{"HOME": s.home}}) },
		"that leads its session":    func(s *scene) process { return s.daemon(spec{NewSession: true}) },
		"in the session of pid 1":   func(s *scene) process { return s.Spawn(sleep) },
		"that the launcher adopted": func(s *scene) process { return daemonUnder(s.owner, spec{}) },
		"that stayed in the owner's kernel session": func(s *scene) process {
			between := s.shell.Spawn(sleep)
			defer between.Exit(0)
			return between.Spawn(sleep)
		},
		"whose leader is a zombie": func(s *scene) process {
			leader := s.shell.Spawn(spec{Exe: "/bin/parent", KeepsZombies: true}).Spawn(spec{NewSession: true})
			defer leader.Exit(0)
			return leader.Spawn(sleep)
		},
		"under a service manager": func(s *scene) process {
			return s.shell.Spawn(spec{Exe: "/usr/lib/systemd/systemd"}).Spawn(spec{Exe: "/bin/sleep", NewSession: true})
		},
		"under a pid 1 of any name": func(s *scene) process {
			s.afterScan = func(f bystander.Finder) { f.Get(1).Boundary = "" }
			return s.daemon(spec{NewSession: true})
		},
		"that agentwall adopted": func(s *scene) process {
			adopter := s.shell.Spawn(spec{Exe: "/bin/sleep", Subreaper: true})
			s.afterScan = func(f bystander.Finder) { f.Self = adopter.PID }
			return daemonUnder(adopter, spec{})
		},
		"in the session's service": func(s *scene) process {
			s.owner.Exec(spec{Service: "agent.service"})
			return s.daemon(spec{Service: "agent.service"})
		},
		"in agentwall's service": func(s *scene) process {
			s.Observer().Exec(spec{Service: "wall.service"})
			return s.daemon(spec{Service: "wall.service"})
		},
		"in no service, unlike those two": func(s *scene) process {
			s.owner.Exec(spec{Service: "agent.service"})
			s.Observer().Exec(spec{Service: "wall.service"})
			return s.daemon(spec{})
		},
		"of a session in the usual profile": func(s *scene) process {
			s.row.Conversation.Root, s.log.root = "", filepath.Join(s.home, ".claude")
			return s.daemon(spec{})
		},
		"of an owner that has just gone": func(s *scene) process {
			s.owner.Exit(1)
			return s.daemon(spec{})
		},
		"soon after a last sign of life":  func(s *scene) process { return s.daemonAfterDeath(nil, time.Minute) },
		"soon after an end with no times": func(s *scene) process { return s.daemonAfterDeath(&ledger.Ending{}, time.Minute) },
	})
}

func TestADaemonWithAnotherExplanationIsNoSuspect(t *testing.T) {
	afterChanging := func(change func(s *scene, call *agents.Call)) func(*scene) process {
		return func(s *scene) process {
			change(s, &s.log.calls[0])
			s.Advance(time.Minute)
			return s.daemon(spec{})
		}
	}
	expectSuspects(t, false, true, map[string]func(*scene) process{
		"the call had ended":         afterChanging(func(s *scene, call *agents.Call) { call.End = s.Now() }),
		"the call came later":        afterChanging(func(s *scene, call *agents.Call) { call.Start = s.Now().Add(90 * time.Second) }),
		"the call was another's":     afterChanging(func(_ *scene, call *agents.Call) { call.SessionID = proctest.UUID() }),
		"the call was never allowed": afterChanging(func(_ *scene, call *agents.Call) { call.Outcome = agents.Refused }),
		"its owner was seen to exit": func(s *scene) process { return s.daemonAfterDeath(&ledger.Ending{Exit: &proc.Exit{}}, time.Minute) },
		"its owner went in a gap": func(s *scene) process {
			return s.daemonAfterDeath(&ledger.Ending{After: model.At(s.Now())}, time.Minute)
		},
		"it is of another service": func(s *scene) process { return s.daemon(spec{Service: "cron.service"}) },
		"it serves all of the user's processes": func(s *scene) process {
			adb := s.daemon(spec{Exe: "/usr/bin/adb"})
			adb.Listen(5037)
			return adb
		},
	})
}

func TestNoCallsAreReadForAProcessThatIsAccountedFor(t *testing.T) {
	expectSuspects(t, false, false, map[string]func(*scene) process{
		"another user's":         func(s *scene) process { return s.daemon(spec{UID: new(54321)}) },
		"another home's":         func(s *scene) process { return s.daemon(spec{Env: map[string]string{"HOME": "/srv"}}) },
		"outside our home":       func(s *scene) process { return s.daemon(spec{Cwd: "/srv"}) },
		"another session's":      func(s *scene) process { return s.markedDaemon(proctest.UUID()) },
		"an agent's helper":      func(s *scene) process { return s.daemon(spec{Argv: []string{"/usr/bin/claude", "mcp", "serve"}}) },
		"an editor":              func(s *scene) process { return s.daemon(editor) },
		"one with a terminal":    func(s *scene) process { return s.daemon(spec{TTY: 7}) },
		"the launcher's child":   func(s *scene) process { return s.launcher.Spawn(sleep) },
		"the launcher's job":     func(s *scene) process { return s.launcher.Spawn(spec{NewSession: true}) },
		"one a stranger adopted": func(s *scene) process { return daemonUnder(s.shell.Spawn(spec{Subreaper: true}), spec{}) },
		"one from long after":    func(s *scene) process { return s.daemonAfterDeath(nil, time.Hour) },
		"one from before": func(s *scene) process {
			defer s.beginSession()
			return s.daemon(spec{})
		},
		"a part of another's job": func(s *scene) process {
			between := s.shell.Spawn(spec{NewSession: true}).Spawn(sleep)
			defer between.Exit(0)
			return between.Spawn(sleep)
		},
		"one that is in the tree already": func(s *scene) process {
			_, tool := s.claude(s.row.SessionID)
			defer tool.Exit(0)
			return tool.Spawn(sleep)
		},
		"the holder of a lock": func(s *scene) process {
			holder := s.daemon(spec{Env: map[string]string{"HOME": s.home}})
			s.write(".claude/computer-use.lock", strconv.Itoa(holder.PID))
			return holder
		},
		"what agentwall runs under": func(s *scene) process {
			daemon := s.daemon(spec{})
			self := daemon.Spawn(sleep)
			s.afterScan = func(f bystander.Finder) { f.Self = self.PID }
			return daemon
		},
		"a zombie": func(s *scene) process {
			return s.daemonSeenAs(func(_ bystander.Finder, p *world.Process) { p.Zombie = true })
		},
		"a kernel thread": func(s *scene) process {
			return s.daemonSeenAs(func(_ bystander.Finder, p *world.Process) { p.Kernel = true })
		},
		"one whose parent is hidden": func(s *scene) process {
			return s.daemonSeenAs(func(_ bystander.Finder, p *world.Process) { p.PPID = 0 })
		},
		"a lock makes no calls": func(s *scene) process {
			s.row.Lock = true
			return s.daemon(spec{})
		},
		"nor has a row with no id any on record": func(s *scene) process {
			s.row.SessionID = ""
			return s.daemon(spec{})
		},
	})
}

func TestWithNoHomeGivenASuspectMayBeInAnyFolder(t *testing.T) {
	s := newScene(t)
	s.daemon(spec{Cwd: "/srv"})
	f := s.finder()
	s.log.Agent = f.Agents.Named("claude")
	f.Agents, f.Scope.Confined = []agents.Agent{&s.log}, false
	if len(f.Suspects([]rows.Row{s.row})) != 1 {
		t.Error("it is not named")
	}
}

func TestEachSuspectIsNamedOnceForTheSessionWhoseCallWasOpen(t *testing.T) {
	s := newScene(t)
	early, earlyDaemon := s.row, s.daemon(spec{})
	s.log.calls[0].End = s.Now()
	s.beginSession()
	// A call that an earlier owner left open explains nothing.
	s.log.calls = append(s.log.calls, agents.Call{SessionID: s.row.SessionID, Start: s.log.calls[0].Start})
	late, lateDaemon := s.row, s.daemon(spec{})
	s.log.calls[1].End = s.Now()
	s.Advance(time.Minute)
	s.daemon(spec{})
	want := map[int]string{earlyDaemon.PID: early.SessionID, lateDaemon.PID: late.SessionID}
	for _, sessions := range [][]rows.Row{{early, late}, {late, early, early}} {
		found := s.suspects(sessions...)
		if len(found) != len(want) || slices.ContainsFunc(found, func(x bystander.Suspect) bool { return want[x.PID] != x.Row.SessionID }) {
			t.Errorf("got %+v, want %v", found, want)
		}
	}
}
