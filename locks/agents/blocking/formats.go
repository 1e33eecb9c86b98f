package blocking

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// format is how a kind of claim shows that it is newer than we know.
type format struct {
	// schema is the field with the format's number, and newest the highest that we know.
	schema string
	newest float64
	// release is the field with the version of the agent that wrote the file.
	release string
	// start is the field with the owner's start time, and statuses are the known values of the field "status".
	start    string
	statuses []string
}

var formats = map[agentKind]format{
	{"claude", "session marker"}: {release: "version", start: "procStart", statuses: []string{"busy", "idle", "waiting", "shell"}},
	{"claude", "daemon lock"}:    {release: "version", start: "procStart"},
	{"claude", "version lock"}:   {release: "version"},
	{"qwen", "session marker"}:   {schema: "schemaVersion", newest: 1, release: "qwenVersion", start: "procStart"},
	{"qwen", "writer lease"}:     {schema: "schema_version", newest: 2, release: "qwen_version", start: "process_start_identity"},
	{"gjc", "broker file"}:       {schema: "version", newest: 1, release: "packageVersion", start: "incarnation"},
	{"gjc", "broker lock"}:       {schema: "version", newest: 1},
	{"gjc", "endpoint"}:          {schema: "version", newest: 1},
	{"t3", "server file"}:        {schema: "version", newest: 1},
}

// check notes the first thing in a file that we do not know. Only one that bears on who the owner is limits the verdict.
func (f format) check(claim *locks.Claim, c locks.Content) {
	doc, _ := locks.JSON(c) // a flawed file has no fields
	schema, release, status := doc.Get(f.schema), doc.Get(f.release), doc.Get("status")
	switch pid := doc.Get("pid"); {
	case schema.Type != gjson.Null && (schema.Type != gjson.Number || schema.Num > f.newest):
		claim.Newer, claim.Unfamiliar = true, fmt.Sprintf("%s is %s, and the newest known is %g", f.schema, word(schema), f.newest)
	case release.Exists() && (!pid.Exists() || pid.IsObject() || pid.IsArray()):
		claim.Newer, claim.Unfamiliar = true, "pid is missing or is no number"
	case f.start != "" && claim.Start.Kind == locks.StartUnknown:
		claim.Unfamiliar = f.start + " is in an unknown form"
	case f.statuses != nil && status.Exists() && !slices.Contains(f.statuses, status.Str):
		claim.Unfamiliar = "status is " + word(status) + ", which is not known"
	default:
		return
	}
	if release.Type != gjson.Null {
		claim.Unfamiliar += " (written by version " + word(release) + ")"
	}
	if claim.Newer {
		claim.Removal.Never = "its format is newer than this agentwall knows"
	}
}

// word quotes a value only if it looks like a version or a keyword, since any other could be a secret.
func word(value gjson.Result) string {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789.+_-"
	if text := value.String(); text != "" && len(text) <= 24 && strings.Trim(text, allowed) == "" {
		return text
	}
	return "something else"
}
