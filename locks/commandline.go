package locks

// CommandLine says how the flags that a resume repeats differ from those that the agent was started with.
type CommandLine struct {
	Omitted []Omission `json:"omitted,omitempty"`
}

// Omission is a part of a launch that a resume does not repeat. It never holds a flag's value.
type Omission struct {
	// What is the flag's name, or words such as "the prompt".
	What string `json:"what"`
	Why  string `json:"why"`
	// Blocks says that the agent could do more without it, so that only a forced resume goes on.
	Blocks bool `json:"blocks,omitempty"`
}
