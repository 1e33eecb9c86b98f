package bystander

import (
	"maps"
	"testing"

	"agentwall/locks/agents"
	"agentwall/proc"
)

// numbered is a process that is as old as its pid says, and leads a kernel session with no terminal.
func numbered(pid, parent int, channels ...proc.Channel) *node {
	p := &node{name: "x", channels: channels}
	p.PID, p.PPID, p.Start, p.Session = pid, parent, uint64(pid), pid
	return p
}

func readEnd(fd int, pipe uint64) proc.Channel {
	return proc.Channel{FD: fd, ID: pipe, Peer: pipe, Reads: true}
}

func writeEnd(fd int, pipe uint64) proc.Channel {
	return proc.Channel{FD: fd, ID: pipe, Peer: pipe, Writes: true}
}

// listening is a socket that the process of withClient is connected to.
var listening = proc.Channel{FD: 9, ID: 900, Listens: true, Clients: []uint64{901}}

const served = "a server that its user is connected to"

func withClient(ending ...*node) neighbourhood {
	client := numbered(99, 1, proc.Channel{FD: 3, ID: 901})
	client.user = "its user"
	return neighbourhood{ending: ending, users: []*node{client}}
}

func expectSpared(t *testing.T, what string, n neighbourhood, want map[int]string) {
	t.Helper()
	if got := n.dependedOn(); !maps.Equal(got, want) {
		t.Errorf("%s: spared %v, want %v", what, got, want)
	}
}

func TestWhatStaysKeepsItsChildrenButNeverATarget(t *testing.T) {
	cache, agent := numbered(10, 1), numbered(12, 10)
	cache.kind, agent.target = agents.UserCache, true
	expectSpared(t, "a cache", neighbourhood{ending: []*node{cache, numbered(11, 10), agent, numbered(13, 12), numbered(14, 13)}},
		map[int]string{10: string(agents.UserCache), 11: "under pid 10 x, which is spared"})

	expectSpared(t, "a server with a worker, which each keep their first reason", withClient(numbered(10, 1, listening), numbered(11, 10, listening)),
		map[int]string{10: served, 11: served})

	named := numbered(10, 1, listening)
	named.target = true
	expectSpared(t, "a server that was named", withClient(named, numbered(11, 10, listening)), map[int]string{})
}

func TestAHelperIsSparedOnlyIfItIsTalkedToBothWays(t *testing.T) {
	const down, up, elsewhere = 1, 2, 3
	for what, c := range map[string]struct {
		master, helper []proc.Channel
		spared         bool
	}{
		"a proxy":                        {[]proc.Channel{writeEnd(4, down), readEnd(5, up)}, []proc.Channel{readEnd(0, down), writeEnd(1, up)}, true},
		"one that never answers":         {[]proc.Channel{writeEnd(4, down), readEnd(5, up)}, []proc.Channel{readEnd(0, down), writeEnd(1, elsewhere)}, false},
		"one that listens to the same":   {[]proc.Channel{writeEnd(4, down), readEnd(5, up)}, []proc.Channel{readEnd(0, down), readEnd(3, up)}, false},
		"one that writes to the same":    {[]proc.Channel{writeEnd(4, down), writeEnd(5, up)}, []proc.Channel{readEnd(0, down), writeEnd(1, up)}, false},
		"one that is never written to":   {[]proc.Channel{readEnd(4, down), readEnd(5, up)}, []proc.Channel{readEnd(0, down), writeEnd(1, up)}, false},
		"one with another input":         {[]proc.Channel{writeEnd(4, down), readEnd(5, up)}, []proc.Channel{readEnd(3, down), writeEnd(1, up)}, false},
		"one that cannot read its input": {[]proc.Channel{writeEnd(4, down), readEnd(5, up)}, []proc.Channel{writeEnd(0, down), writeEnd(1, up)}, false},
		"the caller that started it":     {[]proc.Channel{writeEnd(1, down), readEnd(0, up)}, []proc.Channel{readEnd(0, down), writeEnd(1, up)}, false},
	} {
		want := map[int]string{}
		if c.spared {
			want[11] = "pid 10 x depends on it"
		}
		expectSpared(t, what, neighbourhood{spared: []*node{numbered(10, 1, c.master...)}, ending: []*node{numbered(11, 1, c.helper...)}}, want)
	}
}

func TestASharedServerKeepsTheReadersOfItsLog(t *testing.T) {
	server := numbered(10, 1, listening, writeEnd(1, 1), writeEnd(2, 2), writeEnd(3, 3))
	const logReader = "it reads the output of pid 10 x"
	expectSpared(t, "a server", withClient(server, numbered(11, 1, readEnd(0, 1)), numbered(12, 1, readEnd(0, 2)), numbered(13, 1, readEnd(0, 3))),
		map[int]string{10: served, 11: logReader, 12: logReader})
}

func TestWhatStaysKeepsTheProgramThatMadeItsTerminal(t *testing.T) {
	const provides = "it provides the terminal of pid 12 x"
	for what, c := range map[string]struct {
		change func(maker, leader, editor *node)
		want   map[int]string
	}{
		"under a shell":            {func(_, _, _ *node) {}, map[int]string{10: provides, 11: "under pid 10 x, which is spared"}},
		"as the session's leader":  {func(_, leader, editor *node) { leader.PPID, editor.PPID, editor.Session = 1, 10, 12 }, map[int]string{10: provides}},
		"with no terminal":         {func(maker, _, editor *node) { maker.TTY, editor.TTY = 3, 0 }, nil},
		"with a leader that stays": {func(_, _, editor *node) { editor.Session = 5 }, nil},
		"with a maker that stays":  {func(_, leader, _ *node) { leader.PPID = 5 }, nil},
		"with the target as maker": {func(maker, _, _ *node) { maker.target = true }, nil},
		"on an inherited terminal": {func(maker, _, editor *node) { maker.TTY = editor.TTY }, nil},
	} {
		maker, leader, editor := numbered(10, 1), numbered(11, 10), numbered(12, 11)
		leader.TTY, editor.TTY, editor.Session = 7, 7, leader.PID
		c.change(maker, leader, editor)
		expectSpared(t, what, neighbourhood{ending: []*node{maker, leader}, spared: []*node{editor}}, c.want)
	}
}

func TestASharedServerKeepsALauncherThatCouldPassTermOn(t *testing.T) {
	alone := map[int]string{12: served}
	for what, c := range map[string]struct {
		change func(npm, shell, server, other *node)
		want   map[int]string
	}{
		"through a shell": {func(_, _, _, _ *node) {}, map[int]string{
			10: "it runs pid 12 x, and could pass TERM on to it", 11: "under pid 10 x, which is spared", 12: served,
		}},
		"with no handler":           {func(npm, _, _, _ *node) { npm.handlesTerm = false }, alone},
		"that runs more":            {func(npm, _, _, other *node) { other.PPID = npm.PID }, alone},
		"above the target":          {func(_, shell, _, _ *node) { shell.target = true }, alone},
		"that only has the old pid": {func(npm, _, _, _ *node) { npm.Start = 50 }, alone},
		"of a cache with no client": {
			func(_, _, server, _ *node) { server.channels, server.kind = nil, agents.UserCache }, map[int]string{12: string(agents.UserCache)},
		},
	} {
		npm, shell, server, other := numbered(10, 1), numbered(11, 10), numbered(12, 11, listening), numbered(13, 1)
		npm.handlesTerm = true
		c.change(npm, shell, server, other)
		expectSpared(t, what, withClient(npm, shell, server, other), c.want)
	}
}
