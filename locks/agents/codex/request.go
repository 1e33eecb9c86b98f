package codex

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

const (
	// idSeparator stands between a call's id and a serial number, since one call can ask twice and some providers repeat their ids.
	idSeparator = "."
	// noteMark starts a line of a request that is not part of the command. To a shell it would be a comment.
	noteMark  = "\n# "
	mostNotes = 3
)

// openCall is a call in a rollout that has no result yet.
type openCall struct {
	line gjson.Result
	// repeats says that it is a script of which a call has ended already.
	repeats bool
}

// recordedRequest is the request of a Codex with no daemon, and when it was made. Its rollout does not say which of several
// calls is asked about, so there must be just one.
func (r *rollout) recordedRequest(cwd string) (locks.Request, time.Time) {
	if len(r.open) != 1 || r.open[0].repeats {
		return locks.Request{}, time.Time{}
	}
	line := r.open[0].line
	id, text := line.Get("payload.call_id").Str, textOfCall(line.Get("payload"), cmp.Or(r.cwd, cwd), cwd)
	if id == "" || text == "" {
		return locks.Request{}, time.Time{}
	}
	return locks.Request{ID: id + idSeparator + line.Get("ordinal").String(), Text: strings.Clone(text)}, locks.Time(line.Get("timestamp"))
}

// textOfCall knows only the tools whose arguments say all that an approval would allow.
func textOfCall(payload gjson.Result, turnCwd, threadCwd string) string {
	arguments := gjson.Parse(payload.Get("arguments").Str)
	folder := arguments.Get("workdir").Str
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(turnCwd, folder)
	}
	var command, notes string
	switch payload.Get("name").Str {
	case "exec_command", "shell_command":
		command = cmp.Or(arguments.Get("cmd").Str, arguments.Get("command").Str)
		notes = permissionsNote(arguments.Get("additional_permissions"))
		if shell := arguments.Get("shell").Str; shell != "" {
			notes += noteMark + "with the shell " + strconv.Quote(shell)
		}
	case patchTool:
		command = inputOf(payload)
	case scriptTool:
		// The script may set the command's folder or shell in any way, so it is shown too.
		if script := payload.Get("input").Str; len(scriptedTool.FindAllString(script, 2)) == 1 {
			command, notes = commandInScript(script), noteMark+"from the script "+strconv.Quote(script)
		}
	}
	if command == "" {
		return ""
	}
	return command + folderNote(folder, threadCwd) + notes
}

func folderNote(folder, threadCwd string) string {
	if folder == "" || filepath.Clean(folder) == filepath.Clean(threadCwd) {
		return ""
	}
	return noteMark + "in the folder " + strconv.Quote(folder)
}

func permissionsNote(permissions gjson.Result) string {
	if !isGiven(permissions) {
		return ""
	}
	return noteMark + "with the added permissions " + permissions.Get("@ugly").Raw
}
