package model

import "strings"

const (
	// MinPrefix is the fewest characters of a session id that name it.
	MinPrefix  = 4
	uuidLength = 36
)

// ShortID is a row's id with a UUID in it cut short. It works as a target, unless two start alike.
func ShortID(id string) string {
	agent, session, _ := strings.Cut(id, ":")
	groups := strings.Split(session, "-")
	switch {
	case len(session) != uuidLength || len(groups) != 5 || len(groups[0]) != 8:
		return id
	// One of version 7, as Codex makes them, starts with the time. Its first group stays the same for a minute.
	case strings.HasPrefix(groups[2], "7"):
		return agent + ":" + groups[0] + "-" + groups[1]
	}
	return agent + ":" + groups[0]
}

// StartsID reports text that starts a row's id, with or without the agent.
func StartsID(text, id string) bool {
	agent, session, _ := strings.Cut(id, ":")
	text = strings.TrimPrefix(text, agent+":")
	return text == session || len(text) >= MinPrefix && strings.HasPrefix(session, text)
}
