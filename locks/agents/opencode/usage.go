package opencode

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/sqlite"
)

var usage = agents.Usage{Records: func(root string) []string { return databases(root, &locks.Reader{}) }, Read: ReadUsage}

// ReadUsage reads the model calls in a database with OpenCode's schema, which its forks have too.
var ReadUsage = agents.UsageSource(readUsage)

// usageState is how far a database has been read.
type usageState struct {
	Inode uint64
	// Updated is the latest change of a message, in epoch milliseconds.
	Updated int64
}

// lateCommit is how long after its time a change may reach the database, which several processes write.
const lateCommit = time.Minute

// usageQuery gives each message with the session that a person started, which for a subagent is an ancestor of its own.
// A fork copies messages under new ids, but with their times, so one that is older than its session is left out.
const usageQuery = `
	WITH RECURSIVE family(id, created, root, directory) AS (
		SELECT id, time_created, id, directory FROM session WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM session)
		UNION
		SELECT child.id, child.time_created, root, family.directory FROM session AS child JOIN family ON child.parent_id = family.id)
	SELECT message.id, root, directory, time_created, time_updated, data
	FROM message CROSS JOIN family ON family.id = message.session_id
	WHERE time_updated >= ? AND time_created >= created AND instr(data, '"tokens"')`

// readUsage reads the messages that have changed. One starts with no tokens, and is updated in place.
func readUsage(path string, state *usageState, found *agents.UsageFound) error {
	file, err := locks.Stat(path)
	if err != nil {
		return err
	}
	if file.Inode != state.Inode {
		*state = usageState{Inode: file.Inode}
	}
	db, err := sqlite.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	rows, err := db.Query(usageQuery, state.Updated-lateCommit.Milliseconds())
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	damaged := 0
	for rows.Next() {
		var id, session, folder, data string
		var created, updated int64
		if rows.Scan(&id, &session, &folder, &created, &updated, &data) != nil || !gjson.Valid(data) {
			damaged++
			continue
		}
		// A time in the future must not hide the changes until then.
		state.Updated = min(max(state.Updated, updated), time.Now().UnixMilli())
		if message := gjson.Parse(data); message.Get("role").Str == "assistant" {
			found.AddCall(agents.ModelCall{
				Key: id, Session: agents.AsSessionID(session), Folder: agents.AsFolder(folder), Model: locks.Excerpt(message.Get("modelID").Str),
				Time: time.UnixMilli(created), Tokens: tokensOf(message.Get("tokens")), CostUSD: agents.Dollars(message.Get("cost")),
			})
		}
	}
	if damaged > 0 {
		found.Problems = append(found.Problems, fmt.Sprintf("damaged messages are not counted: %d", damaged))
	}
	return rows.Err()
}

// tokensOf allows for the versions before 1.3.16, whose output includes reasoning.
func tokensOf(counts gjson.Result) agents.Tokens {
	count := func(name string) int64 { return agents.TokenCount(counts.Get(name)) }
	tokens := agents.Tokens{Input: count("input"), Output: count("output"), CacheRead: count("cache.read"), CacheWrite: count("cache.write")}
	return tokens.WithReasoning(count("reasoning"), count("total"))
}
