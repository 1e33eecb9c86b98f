package bystander_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"agentwall/locks/agents"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/bystander"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

type (
	process = *fakekernel.Process
	spec    = fakekernel.Spec
	reasons = map[proc.Identity]string
)

var (
	sleep  = spec{Exe: "/bin/sleep"}
	editor = spec{Exe: "/usr/bin/vim"}
)

// machine is a fake kernel that can also show pipes and Unix sockets, and notes whose sockets were read.
type machine struct {
	*fakekernel.Kernel
	t     *testing.T
	home  string
	shell process
	more  map[int][]proc.Channel
	read  []int
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	m := &machine{Kernel: fakekernel.New(), t: t, home: t.TempDir(), more: map[int][]proc.Channel{}}
	m.shell = m.Spawn(spec{Exe: "/bin/bash", NewSession: true, Cwd: m.home, Env: map[string]string{"HOME": m.home}})
	return m
}

func (m *machine) Channels(pids []int) (map[int][]proc.Channel, error) {
	channels, err := m.Kernel.Channels(pids)
	for _, pid := range pids {
		channels[pid] = append(channels[pid], m.more[pid]...)
	}
	m.read = append(m.read, pids...)
	return channels, err
}

func (m *machine) write(name, content string) {
	path := filepath.Join(m.home, name)
	proctest.Must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	proctest.Must(m.t, os.WriteFile(path, []byte(content), 0o600))
	proctest.Must(m.t, os.Chtimes(path, m.Now(), m.Now()))
}

// claude starts a session, and gives its owner and a process with its mark.
func (m *machine) claude(id string) (owner, tool process) {
	owner = m.shell.Spawn(spec{Exe: "/usr/bin/claude"})
	m.write(fmt.Sprintf(".claude/sessions/%d.json", owner.PID),
		fmt.Sprintf(`{"pid":%d,"sessionId":%q,"cwd":%q,"procStart":%q}`, owner.PID, id, m.home, owner.RecordedStart()))
	return owner, owner.Spawn(spec{Exe: "/bin/sleep", Env: map[string]string{"CLAUDE_PID": strconv.Itoa(owner.PID), "CLAUDE_CODE_SESSION_ID": id}})
}

// server is a process that a client is connected to.
func (m *machine) server(parent, client process) process {
	server := parent.Spawn(sleep)
	server.Listen(server.PID)
	client.Connect(server, server.PID)
	return server
}

// finder scans afresh.
func (m *machine) finder() bystander.Finder {
	engine := watch.New(m, scan.NewScope(m.home, true), builtin.All(), filepath.Join(m.home, "state"))
	forest := engine.Look(scan.Query{Depth: scan.Fresh}).Forest
	m.read = nil
	return engine.Bystanders(forest)
}

func ending(processes ...process) (e bystander.Ending) {
	for _, p := range processes {
		e.Members = append(e.Members, model.Member{Identity: p.Identity})
	}
	return e
}

func (m *machine) expectSpared(e bystander.Ending, want reasons) {
	m.t.Helper()
	if got, err := m.finder().DependedOn(e); err != nil || !maps.Equal(got, want) {
		m.t.Errorf("spared %v (%v), want %v", got, err, want)
	}
}

func usedBy(who string) string { return "a server that " + who + " is connected to" }

func TestOnlyALiveSessionThatStaysKeepsAServer(t *testing.T) {
	m, id := newMachine(t), proctest.UUID()
	earlier, leftover := m.claude(id)
	earlier.Exit(1)
	_, tool := m.claude(id)
	_, endingToo := m.claude(proctest.UUID())
	_, doomed := m.claude(proctest.UUID())
	ide, updater := m.shell.Spawn(sleep), m.shell.Spawn(sleep)
	m.write(".claude/ide/4101.lock", strconv.Itoa(ide.PID))
	m.write(".claude/computer-use.lock", strconv.Itoa(updater.PID))
	gone, orphan := m.claude(proctest.UUID())
	gone.Exit(0)
	proctest.Must(t, os.Remove(fmt.Sprintf("%s/.claude/sessions/%d.json", m.home, gone.PID)))
	doubtedID := proctest.UUID()
	doubted, inDoubt := m.claude(doubtedID)
	doubted.Exit(1)
	m.write(".claude/sessions/7.json", `{"pid":7,"sessionId":"`+doubtedID+`","pidDomain":"win32:x"}`)

	kept := m.server(m.shell, tool)
	e := ending(kept, endingToo)
	for _, client := range []process{leftover, endingToo, doomed, ide, updater, orphan, inDoubt, m.shell} {
		e.Members = append(e.Members, model.Member{Identity: m.server(m.shell, client).Identity})
	}
	e.Doomed = []proc.Identity{doomed.Identity}
	m.expectSpared(e, reasons{kept.Identity: usedBy(fmt.Sprintf("pid %d of a live claude session", tool.PID))})
}

func TestWhatIsSparedKeepsItsServersUnlessItIsASharedDaemon(t *testing.T) {
	m := newMachine(t)
	vim, daemon, gone := m.shell.Spawn(editor), m.shell.Spawn(spec{Argv: []string{"/usr/bin/codex", "app-server"}}), m.shell.Spawn(sleep)
	gone.Exit(0)
	plugin := vim.Spawn(sleep).Spawn(sleep)
	own, plugins := m.server(m.shell, vim), m.server(m.shell, plugin)
	e := ending(own, plugins, daemon.Spawn(sleep), gone)
	e.Spared = []proc.Identity{vim.Identity, daemon.Identity, gone.Identity}
	m.expectSpared(e, reasons{
		own.Identity: usedBy(fmt.Sprintf("pid %d vim", vim.PID)), plugins.Identity: usedBy(fmt.Sprintf("pid %d sleep", plugin.PID)),
	})
}

func TestNoClientKeepsAnOwnerOrAnAgent(t *testing.T) {
	m := newMachine(t)
	_, client := m.claude(proctest.UUID())
	owner, agent := m.server(m.shell, client), m.server(m.shell, client)
	agent.Exec(spec{Exe: "/usr/bin/claude"})
	e := ending(owner, agent)
	e.Members[0].Owner = true
	m.expectSpared(e, nil)
}

func TestAnSSHMasterOfNoSessionKeepsItsProxy(t *testing.T) {
	m := newMachine(t)
	master, proxy := m.shell.Spawn(spec{Argv: []string{"/usr/bin/ssh", "-M", "box"}}), m.shell.Spawn(sleep)
	m.more[master.PID] = []proc.Channel{{FD: 4, ID: 801, Peer: 802, Reads: true, Writes: true}}
	m.more[proxy.PID] = []proc.Channel{{FD: 0, ID: 802, Peer: 801, Reads: true, Writes: true}}
	m.expectSpared(ending(proxy), reasons{proxy.Identity: fmt.Sprintf("pid %d ssh, an ssh master, depends on it", master.PID)})
}

func TestAPerUserDaemonIsToldByItsSockets(t *testing.T) {
	m := newMachine(t)
	inCache := proc.Channel{FD: 3, Listens: true, Path: m.home + "/.cache/tool/socket"}
	onPort, connected := proc.Channel{FD: 3, Listens: true, Port: 5037}, proc.Channel{FD: 4, Path: "/tmp/master"}
	ssh, adb, parent := spec{Exe: "/usr/bin/ssh"}, spec{Exe: "/usr/bin/adb"}, m.shell.Spawn(sleep)
	e, want := ending(parent), reasons{}
	for _, c := range []struct {
		process  process
		channels []proc.Channel
		kind     agents.Boundary
	}{
		{m.shell.Spawn(sleep), []proc.Channel{inCache}, agents.UserCache},
		{parent.Spawn(sleep), []proc.Channel{inCache}, ""},
		{m.shell.Spawn(adb), []proc.Channel{onPort, connected}, agents.UserService},
		{m.shell.Spawn(adb), []proc.Channel{connected}, ""},
		{m.shell.Spawn(ssh), []proc.Channel{{FD: 3, Listens: true, Path: "/tmp/master"}}, agents.SSHMaster},
		{m.shell.Spawn(ssh), []proc.Channel{onPort, connected}, ""},
		{m.shell.Spawn(spec{Exe: "/usr/bin/ssh-agent"}), nil, agents.KeyAgent},
	} {
		m.more[c.process.PID], e.Members = c.channels, append(e.Members, model.Member{Identity: c.process.Identity})
		if c.kind != "" {
			want[c.process.Identity] = string(c.kind)
		}
	}
	m.expectSpared(e, want)
}

// Reading a process's sockets is costly, and a dashboard asks on every scan.
func TestSocketsAreReadOnlyWhereTheyCanMatter(t *testing.T) {
	m := newMachine(t)
	m.claude(proctest.UUID())
	idle, master := m.shell.Spawn(sleep), m.shell.Spawn(spec{Argv: []string{"/usr/bin/ssh", "-M", "box"}})
	idle.Listen(3000)
	if m.expectSpared(ending(), nil); len(m.read) > 0 {
		t.Errorf("with nothing to end, the sockets of %v were read", m.read)
	}
	if m.expectSpared(ending(idle), nil); !slices.Equal(m.read, []int{idle.PID, master.PID}) {
		t.Errorf("for a server with no client, the sockets of %v were read", m.read)
	}
}

func TestALeftoverIsInUseWhileWhatStaysOfItsOwnTreeNeedsIt(t *testing.T) {
	m := newMachine(t)
	owner, tool := m.claude(proctest.UUID())
	_, neighbour := m.claude(proctest.UUID())
	vim, neighboursVim := tool.Spawn(editor), neighbour.Spawn(editor)
	used, unused := m.server(tool, vim), m.server(tool, neighboursVim)
	owner.Exit(1)
	want := reasons{tool.Identity: "", unused.Identity: "", used.Identity: usedBy(fmt.Sprintf("pid %d vim", vim.PID))}
	if got := new(bystander.Leftovers).InUse(m.finder(), scan.Fresh); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestATickTrustsWhatWasReadOfTheSameLeftoversForAWhile(t *testing.T) {
	for what, c := range map[string]struct {
		meanwhile func(m *machine, leftover process)
		depth     scan.Depth
		notices   bool
	}{
		"the next tick":      {func(m *machine, _ process) { m.Advance(time.Second) }, scan.Tick, false},
		"a much later tick":  {func(m *machine, _ process) { m.Advance(time.Minute) }, scan.Tick, true},
		"a new leftover":     {func(_ *machine, leftover process) { leftover.Spawn(sleep) }, scan.Tick, true},
		"the scan of a plan": {func(*machine, process) {}, scan.Fresh, true},
	} {
		m, cache := newMachine(t), bystander.Leftovers{}
		owner, leftover := m.claude(proctest.UUID())
		server := leftover.Spawn(sleep)
		client, _ := m.claude(proctest.UUID())
		owner.Exit(1)
		server.Listen(3000)
		cache.InUse(m.finder(), scan.Tick)
		client.Connect(server, 3000)
		c.meanwhile(m, leftover)
		if why := cache.InUse(m.finder(), c.depth)[server.Identity]; (why != "") != c.notices {
			t.Errorf("%s: the server is spared as %q", what, why)
		}
	}
}
