package agents

// others are the launchers, and the agents that are known only by their files or processes.
func others() []Agent {
	return append([]Agent{newGjc(), agentCode{}, t3{}, contextGateway{}, qwen{}, kiro{}, openClaw{}, crush{}}, processAgents...)
}
