package locks

import "agentwall/proc"

// Environment is the part of an agent's environment that decides where its conversation goes.
type Environment struct {
	// Settings are kept with their values: endpoint, provider, profile, proxy, PATH.
	Settings map[string]string `json:"settings,omitempty"`
	// Secrets are kept as digests, salted with Salt. That is enough to know a value again, and not to learn it.
	Secrets map[string]string `json:"secrets,omitempty"`
	Salt    string            `json:"salt"`
}

// Terminal is the tmux pane that an agent was started in.
type Terminal struct {
	Socket string `json:"socket"`
	// Launchers are the agent's ancestors in that pane, from its parent up to the pane's first process.
	Launchers []proc.Identity `json:"launchers"`
}
