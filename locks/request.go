package locks

// Request is a call that an agent wants a person to allow. Its text is raw, and may hold secrets.
type Request struct {
	// ID is the agent's own name for this one request. A later request for the same command has another.
	ID string
	// Text is all that would be allowed, such as the whole command. It is never an excerpt.
	Text string
	// Call is the call as the agent recorded it, for an agent whose screen shows it in another form than Text. It is never shown.
	Call string
}
