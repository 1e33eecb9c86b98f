package codex

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"github.com/tidwall/gjson"

	"agentwall/locks"
)

const (
	commandApproval = "item/commandExecution/requestApproval"
	changeApproval  = "item/fileChange/requestApproval"
)

// approval is an open request of the daemon. Only the daemon can name it: the rollout does not say which of several
// parallel calls is asked about, and has nothing of a call that a script makes until that call has ended.
type approval struct {
	// request is empty if its text could not say all that an answer would allow.
	request locks.Request
	// brief is the request on one line.
	brief string
	// rpcID is the JSON id that an answer must repeat.
	rpcID string
}

// readApproval subscribes to a thread that waits for approval, and returns its oldest request, which is the one that its
// terminal shows. The view must be fresh: with no settings given, a resume of a loaded thread changes nothing.
func (c *daemonClient) readApproval(ctx context.Context, id string, view gjson.Result) (approval, error) {
	_, err := c.call(ctx, "thread/resume", rpcParams{ThreadID: id, ExcludeTurns: true})
	isOurs := func(question gjson.Result) bool { return question.Get("params.threadId").Str == id }
	// The daemon replays open requests just after it has answered the resume.
	for err == nil && !slices.ContainsFunc(c.questions, isOurs) {
		_, err = c.receive(ctx)
	}
	if err != nil {
		return approval{}, err
	}
	question, turn := c.questions[slices.IndexFunc(c.questions, isOurs)], gjson.Result{}
	if question.Get("method").Str == changeApproval {
		// The request does not repeat the changes, and only a resume lists the items that are still in progress.
		page := &rpcParams{Limit: 1, ItemsView: "full"}
		result, err := c.call(ctx, "thread/resume", rpcParams{ThreadID: id, ExcludeTurns: true, InitialTurnsPage: page})
		if err != nil {
			return approval{}, err
		}
		turn = result.Get("initialTurnsPage.data.0")
	}
	return parseApproval(question, turn, view.Get("cwd").Str), nil
}

// parseApproval describes a request of a thread that works in cwd. The turn is needed for a file change only.
func parseApproval(question, turn gjson.Result, cwd string) approval {
	params, id := question.Get("params"), question.Get("id")
	item := params.Get("itemId").Str
	var text, brief string
	switch question.Get("method").Str {
	case commandApproval:
		text, brief = describeCommand(params, cwd)
	case changeApproval:
		// A root to grant would last for the whole session.
		if !isGiven(params.Get("grantRoot")) {
			text, brief = describeChanges(turn, item)
		}
	}
	isNumber := id.Raw == strconv.FormatUint(id.Uint(), 10)
	offers := params.Get("availableDecisions")
	if text == "" || item == "" || !isNumber || isGiven(offers) && !offers.Get(`#(=="`+allowOnce+`")`).Exists() {
		return approval{}
	}
	return approval{
		request: locks.Request{ID: item + idSeparator + id.Raw, Text: strings.Clone(text)}, brief: locks.Excerpt(brief), rpcID: id.Raw,
	}
}

func isGiven(field gjson.Result) bool { return field.Type != gjson.Null }

func describeCommand(params gjson.Result, cwd string) (text, brief string) {
	// The others ask about a part of a command, about input to one, or about a host.
	kind := params.Get("kind")
	if isGiven(kind) && kind.Str != "command" || isGiven(params.Get("approvalId")) || isGiven(params.Get("networkApprovalContext")) {
		return "", ""
	}
	command := scriptOf(params.Get("command").Str)
	if command == "" {
		return "", ""
	}
	text = command + folderNote(params.Get("cwd").Str, cwd) + permissionsNote(params.Get("additionalPermissions"))
	if place := params.Get("environmentId").Str; place != "" && place != "local" {
		text += noteMark + "in the environment " + strconv.Quote(place)
	}
	return text, command
}

var (
	shellFolders = []string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}
	shellNames   = []string{"bash", "zsh", "sh"}
)

// scriptOf takes the system's shell from around a command. The model may choose any other program, and that stays in sight.
func scriptOf(commandLine string) string {
	argv, err := shlex.Split(commandLine)
	if err != nil || len(argv) != 3 || argv[1] != "-lc" && argv[1] != "-c" {
		return commandLine
	}
	folder, name := filepath.Split(argv[0])
	if !slices.Contains(shellFolders, strings.TrimSuffix(folder, "/")) || !slices.Contains(shellNames, name) {
		return commandLine
	}
	return argv[2]
}

// describeChanges gives each file of an item with what would happen to it.
func describeChanges(turn gjson.Result, id string) (text, brief string) {
	var changes []gjson.Result
	for _, item := range turn.Get("items").Array() {
		if item.Get("id").Str == id && item.Get("status").Str == "inProgress" {
			changes = item.Get("changes").Array()
		}
	}
	var lines, names []string
	for _, change := range changes {
		path, kind := change.Get("path").Str, change.Get("kind.type").Str
		// An update comes as a diff, and the others as the file's content.
		sign, known := map[string]string{"add": "+", "delete": "-", "update": ""}[kind]
		if !known || path == "" {
			return "", ""
		}
		heading := kind + " " + strconv.Quote(path)
		if target := change.Get("kind.move_path").Str; target != "" {
			heading += " and move it to " + strconv.Quote(target)
		}
		lines, names = append(lines, heading), append(names, filepath.Base(path))
		for line := range strings.Lines(change.Get("diff").Str) {
			lines = append(lines, sign+strings.TrimSuffix(line, "\n"))
		}
	}
	return strings.Join(lines, "\n"), patchTool + " " + strings.Join(names, ", ")
}
