package crush

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

// The database has its times in whole seconds. A session with a parent is a subagent's, or only makes a title.
const (
	sessionsQuery = `SELECT json_object('id', id, 'title', title, 'updated', updated_at, 'tokens', prompt_tokens + completion_tokens)
		FROM sessions WHERE instr(id, ?) = 1 AND parent_session_id IS NULL`
	writtenQuery = `SELECT json_array(sessions.id, sessions.created_at, max(messages.created_at))
		FROM sessions JOIN messages ON messages.session_id = sessions.id
		WHERE parent_session_id IS NULL AND sessions.updated_at >= ? GROUP BY sessions.id`
	// messagesQuery leaves out what tools answered, since the message that called them says how the turn went on.
	messagesQuery = `SELECT json_object('role', role, 'model', model, 'at', coalesce(finished_at, created_at), 'parts', parts)
		FROM messages WHERE session_id = ? AND role <> 'tool' ORDER BY created_at DESC, rowid DESC LIMIT 50`
)

func (p knownProject) database() string { return filepath.Join(p.data, "crush.db") }

// find asks each project's database, since Crush has no list of all its sessions.
func find(root, prefix string, _ *locks.Reader) (found []locks.Conversation) {
	projects := readProjects(root)
	// Of the folders that share a database, the outermost stands for all.
	slices.SortStableFunc(projects, func(a, b knownProject) int { return len(a.path) - len(b.path) })
	asked := map[string]bool{}
	for _, project := range projects {
		if asked[project.data] {
			continue
		}
		asked[project.data] = true
		for _, session := range sqlite.Ask(project.database(), sessionsQuery, prefix) {
			if id := agents.AsUUID(session.Get("id").Str); id != "" {
				found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: project.path})
			}
		}
	}
	return found
}

// writtenSince lists nothing for a database that several folders share, since a session does not say which is its own.
func writtenSince(root, cwd string, since time.Time, files *locks.Reader) []locks.Written {
	projects := readProjects(root)
	i := slices.IndexFunc(projects, func(p knownProject) bool { return p.path == cwd })
	if i < 0 || slices.ContainsFunc(projects, func(p knownProject) bool { return p.data == projects[i].data && p.path != cwd }) {
		return nil
	}
	path := projects[i].database()
	s, _ := files.Summarise(fmt.Sprint("crush written", since.Unix()), sqlite.LastWritten(path), func() (s locks.Summary) {
		for _, row := range sqlite.Ask(path, writtenQuery, since.Unix()) {
			if id := agents.AsUUID(row.Get("0").Str); id != "" {
				began, last := time.Unix(row.Get("1").Int(), 0), time.Unix(row.Get("2").Int(), 0)
				s.Written = append(s.Written, locks.Written{SessionID: id, Began: began, Last: last})
			}
		}
		return s
	})
	return slices.DeleteFunc(slices.Clone(s.Written), func(w locks.Written) bool { return !w.Last.After(since) })
}

func describe(c locks.Conversation, look agents.Look) (s locks.Summary) {
	if c.SessionID == "" {
		return s
	}
	for _, project := range readProjects(c.Root) {
		if c.Cwd != "" && c.Cwd != project.path {
			continue
		}
		path := project.database()
		read, _ := look.Files.Summarise("crush"+c.SessionID, sqlite.LastWritten(path), func() locks.Summary {
			return locks.Summary{Activity: readSession(path, c.SessionID)}
		})
		if read.Activity.State != "" {
			s = read
			break
		}
	}
	// The database shows a call that awaits approval just as one that runs.
	if look.Owner != nil && s.Activity.Of(look.Owner.Started).Doing != "" && asksPermission(look.Screen()) {
		agents.AwaitApproval(&s.Activity)
	}
	return s
}

func asksPermission(screen []string) bool {
	shows := func(text string) bool {
		return slices.ContainsFunc(screen, func(line string) bool { return strings.Contains(line, text) })
	}
	return shows("Permission Required") && shows("Allow for Session")
}

func readSession(path, id string) (a locks.Activity) {
	sessions := sqlite.Ask(path, sessionsQuery, id)
	if len(sessions) == 0 {
		return a
	}
	a.State = locks.Idle
	for i, message := range sqlite.Ask(path, messagesQuery, id) {
		parts := gjson.Parse(message.Get("parts").Str)
		text, calls := locks.Excerpt(parts.Get(`#(type=="text").data.text`).Str), callsOf(parts)
		if i == 0 {
			a = endOf(message, parts.Get(`#(type=="finish").data`), calls)
		}
		for _, call := range slices.Backward(calls) {
			agents.NoteEarlierCall(&a, call)
		}
		if message.Get("role").Str == "user" {
			a.LastPrompt = cmp.Or(a.LastPrompt, text)
		} else {
			a.LastReply, a.Model = cmp.Or(a.LastReply, text), cmp.Or(a.Model, locks.Excerpt(message.Get("model").Str))
		}
	}
	session := sessions[0]
	a.Name, a.Tokens = locks.Excerpt(session.Get("title").Str), int(agents.TokenCount(session.Get("tokens")))
	// The write may be as late as the end of its second.
	a.LastWrite = time.Unix(session.Get("updated").Int()+1, 0)
	return a
}

func callsOf(parts gjson.Result) (calls []string) {
	for _, call := range parts.Get(`#(type=="tool_call")#.data`).Array() {
		calls = append(calls, agents.DescribeCall(call.Get("name").Str, gjson.Parse(call.Get("input").Str)))
	}
	return calls
}

// endOf is what a session's last message says of its turn. Crush finishes an assistant's message after its tools have answered.
func endOf(last, finish gjson.Result, calls []string) locks.Activity {
	a := locks.Activity{State: locks.Idle, Since: time.Unix(last.Get("at").Int(), 0)}
	switch reason := finish.Get("reason").Str; {
	case last.Get("role").Str != "assistant", reason == "", reason == "tool_use":
		a.State, a.OpenTurn, a.Doing = locks.Working, true, strings.Join(calls, "; ")
	case reason == "error":
		a.Trouble = agents.ExplainModelError(0, finish.Get("message").Str+" "+finish.Get("details").Str)
		a.Trouble.Since = a.Since
	case reason == "end_turn":
		a.Finished = a.Since
	}
	return a
}
