package act_test

import (
	"testing"

	"agentwall/model"
)

func TestAPortOfAnAgentOrADaemonIsRefused(t *testing.T) {
	port := model.Request{Action: model.StopProcess, Port: new("3000")}
	scenarios(t, map[string]func(*machine){
		"the agent itself": func(m *machine) {
			m.claude(first).Listen(3000)
			m.refuses(port, model.CodeProtected)
		},
		"the agent's relaunch of itself": func(m *machine) {
			m.claude(first).Spawn(spec{Exe: "/usr/bin/claude"}).Listen(3000)
			m.refuses(port, model.CodeProtected)
		},
		"a shared daemon": func(m *machine) {
			m.daemon(first, second).Listen(3000)
			m.refuses(port, model.CodeSharedDaemon)
		},
		"a daemon's helper": func(m *machine) {
			m.daemon(first, second).Spawn(sleep).Listen(3000)
			m.refuses(port, model.CodeSharedDaemon)
		},
		"a session under the server is spared": func(m *machine) {
			server := m.claude(first).Spawn(sleep)
			server.Listen(3000)
			m.shell = server
			m.claude(second)
			m.do(port)
			m.expectSignalled(server)
		},
	})
}
