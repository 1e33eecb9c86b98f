package model

import (
	"strconv"
	"strings"
)

const (
	// MinPrefix is the fewest characters of a session id that can name the session.
	MinPrefix  = 4
	uuidLength = 36
)

// RowID builds a row's id, "agent:key". The key is a session id, the name of a run, or the path of a lock.
func RowID(agent, key string) string { return agent + ":" + key }

// PIDRowID is the id of a row that is known only by its process.
func PIDRowID(agent string, pid int) string { return RowID(agent, "pid-"+strconv.Itoa(pid)) }

// SplitRowID undoes RowID. For text that is not a row id, the key is empty.
func SplitRowID(id string) (agent, key string) {
	agent, key, _ = strings.Cut(id, ":")
	return agent, key
}

// TrimAgent removes the agent from the start of a target, which a person may type with or without it.
func TrimAgent(target, agent string) string { return strings.TrimPrefix(target, RowID(agent, "")) }

// Ref names a row among those of several hosts and users, whose ids may be equal: "@via id", or just the id for a local row.
func Ref(via, id string) string {
	if via == "" {
		return id
	}
	return "@" + via + " " + id
}

// SplitRef undoes Ref. Any other target comes back whole as the id, with an empty via.
func SplitRef(ref string) (via, id string) {
	rest, remote := strings.CutPrefix(ref, "@")
	if via, id, found := strings.Cut(rest, " "); remote && found {
		return via, id
	}
	return "", ref
}

// ShortID is a row's id with its UUID cut short. It works as a target, unless two ids start alike.
func ShortID(id string) string {
	agent, session := SplitRowID(id)
	groups := strings.Split(session, "-")
	isUUID := len(session) == uuidLength && len(groups) == 5 && len(groups[0]) == 8
	switch {
	case !isUUID:
		return id
	// A version 7 UUID, as Codex makes them, starts with the time, so its first group stays the same for a minute.
	case strings.HasPrefix(groups[2], "7"):
		return RowID(agent, groups[0]+"-"+groups[1])
	}
	return RowID(agent, groups[0])
}

// StartsID reports whether text is the start of a row's id, with or without the agent.
func StartsID(text, id string) bool {
	agent, session := SplitRowID(id)
	text = TrimAgent(text, agent)
	return text == session || len(text) >= MinPrefix && strings.HasPrefix(session, text)
}
