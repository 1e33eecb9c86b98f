package agents

// others are the launchers, and the agents that are known only by their files or processes.
func others() []Agent { return nil }
