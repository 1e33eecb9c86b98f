package agents

import (
	"fmt"

	"agentwall/locks"
)

// registered is what the environment functions know of the agents. One agent can inherit another's variables, so every
// agent's prefixes apply to every environment. Only Register writes it, before main starts.
var registered = struct {
	own, switches, perProcess []string
	variablesOf               map[string]Variables
}{variablesOf: map[string]Variables{}}

// Register is for an init function. It panics as New does, or if the name is taken.
func Register(d Definition) {
	New(d)
	if _, taken := registered.variablesOf[d.Name]; taken || d.Name == locks.PlainAgent {
		panic(fmt.Sprintf("two agents are named %q", d.Name))
	}
	registered.variablesOf[d.Name] = d.Variables
	registered.own = append(registered.own, d.Variables.Own...)
	registered.switches = append(registered.switches, d.Variables.Switches...)
	registered.perProcess = append(registered.perProcess, d.Variables.PerProcess...)
}
