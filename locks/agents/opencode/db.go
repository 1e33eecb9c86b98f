package opencode

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

// databases lists a profile's databases. Nix and source builds keep theirs as opencode-CHANNEL.db, beside the standard one.
func databases(root string, files *locks.Reader) (paths []string) {
	dir, standard := filepath.Split(root)
	names, _ := files.List(filepath.Clean(dir))
	channels := map[string]string{"opencode.db": "opencode-*.db", "kilo.db": "kilo-*.db"}[standard]
	for _, name := range names {
		if channel, _ := filepath.Match(channels, name); name == standard || channel {
			paths = append(paths, dir+name)
		}
	}
	return paths
}

func checkDatabase(path string) error {
	db, err := sqlite.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	return db.QueryRow(`SELECT count(*) FROM session`).Scan(new(int))
}

// sessionQuery names a session: by its id, or as the latest of a folder since a time in milliseconds.
type sessionQuery struct {
	id, cwd string
	since   int64
	// ownerGone says that the session has no living owner.
	ownerGone bool
}

func (q sessionQuery) key() string { return fmt.Sprint(q.id, q.cwd, q.since, q.ownerGone) }

func readOpenCode(path string, q sessionQuery) locks.Summary {
	var s locks.Summary
	db, err := sqlite.Open(path)
	if err != nil {
		return s
	}
	defer func() { _ = db.Close() }()
	var id, cwd, title string
	var updated int64
	err = db.QueryRow(`SELECT id, directory, title, time_updated FROM session
		WHERE id = ? OR (directory = ? AND parent_id IS NULL AND time_updated >= ?) ORDER BY time_updated DESC LIMIT 1`,
		q.id, q.cwd, q.since).Scan(&id, &cwd, &title, &updated)
	if err != nil {
		// A session has no row before its first prompt.
		if errors.Is(err, sql.ErrNoRows) {
			s.Activity.State, s.Activity.NoConversation = locks.Idle, q.id == "" && !usedNear(db, q)
		}
		return s
	}
	s.Conversation = locks.Conversation{Cwd: agents.AsFolder(cwd), Likely: agents.AsSessionID(id)}
	s.Activity = locks.Activity{Name: locks.Excerpt(title), LastWrite: time.UnixMilli(updated), State: locks.Idle}
	messages := sqlite.Column(db, `SELECT json_set(data, '$.id', id) FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 4`, id)
	for _, message := range messages {
		if tokens := message.Get("tokens"); s.Activity.Tokens == 0 {
			s.Activity.Tokens = int(tokens.Get("input").Int() + tokens.Get("cache.read").Int() + tokens.Get("cache.write").Int())
			s.Activity.Model = cmp.Or(s.Activity.Model, locks.Excerpt(message.Get("modelID").Str))
		}
	}
	if len(messages) > 0 {
		readTurn(db, id, messages, &s)
		if last := messages[0]; q.ownerGone && wasAborted(last) && abortedByExit(logOf(path), id, locks.Time(last.Get("time.created"))) {
			s.Activity.State, s.Activity.OpenTurn = locks.Working, true
		}
		s.Activity.LastPrompt, s.Activity.LastReply = lastSaid(db, id, "user"), lastSaid(db, id, "assistant")
		for _, part := range lastToolParts(db, id) {
			agents.NoteEarlierCall(&s.Activity, agents.DescribeCall(part.Get("tool").Str, part.Get("state.input")))
		}
	}
	return s
}

// usedNear reports a session of a query's time in its folder, or in one above or below. OpenCode offers a whole project's sessions.
func usedNear(db *sql.DB, q sessionQuery) bool {
	const query = `SELECT count(*) FROM session
		WHERE time_updated >= ?2 AND (instr(directory || '/', ?1 || '/') = 1 OR instr(?1, directory || '/') = 1)`
	var count int
	return db.QueryRow(query, q.cwd, q.since).Scan(&count) != nil || count > 0
}

func findOpenCode(path, prefix string) []locks.Conversation {
	db, err := sqlite.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	var found []locks.Conversation
	for _, row := range sqlite.Column(db, `SELECT json_array(id, directory) FROM session WHERE instr(id, ?) = 1`, prefix) {
		if id := row.Get("0").Str; agents.ValidID(id) {
			found = append(found, locks.Conversation{SessionID: id, Root: path, Cwd: agents.AsFolder(row.Get("1").Str)})
		}
	}
	return found
}

func listCalls(root string, since time.Time) (calls []agents.Call) {
	for _, path := range databases(root, &locks.Reader{}) {
		calls = append(calls, callsIn(path, since)...)
	}
	return calls
}

func callsIn(path string, since time.Time) (calls []agents.Call) {
	db, err := sqlite.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	const query = `SELECT json_set(json_remove(part.data, '$.state.output', '$.state.metadata'),
			'$.session', session.id, '$.parent', session.parent_id, '$.outputType', json_type(part.data, '$.state.metadata.output'))
		FROM part JOIN session ON session.id = part.session_id
		WHERE part.time_updated >= CAST(? AS INTEGER) AND part.data ->> 'type' = 'tool'`
	requests := permissionRequests(logOf(path), since)
	wasAsked := func(start time.Time) bool {
		return slices.ContainsFunc(requests, func(at time.Time) bool { return at.Sub(start).Abs() < 2*time.Second })
	}
	for _, part := range sqlite.Column(db, query, strconv.FormatInt(since.UnixMilli(), 10)) {
		calls = append(calls, agents.Call{
			SessionID: agents.AsSessionID(cmp.Or(part.Get("parent").Str, part.Get("session").Str)), SubAgent: part.Get("parent").Str != "",
			Text:  agents.DescribeCall(part.Get("tool").Str, part.Get("state.input")),
			Start: locks.Time(part.Get("state.time.start")), End: locks.Time(part.Get("state.time.end")),
			Outcome: outcomeOf(part, wasAsked),
		})
	}
	return calls
}
