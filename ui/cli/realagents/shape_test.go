package realagents

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	// Past these, a value is cut from a recording.
	longestWord, mostItems, deepest = 200, 6, 7
)

var (
	secretName = regexp.MustCompile(`(?i)token$|secret|password|api_?key|auth`)
	// catalogues are an agent's descriptions of its own tools and the like, which are large and which agentwall does not read.
	catalogues = regexp.MustCompile(`^(tools|toolDefinitions|input_schema|parameters|skills|attachment|state_snapshot)$`)
	// ownWords are the texts with blanks that the story itself brings in, and the few that a state is read from.
	ownWords = regexp.MustCompile(`^(\S*/deploy \d+|A title|permission prompt|\[Request interrupted[a-z ]*\]|\d{4}-[\d:. -]+|` +
		`\w{3} \w{3} +\d+ [\d:]+ \d{4})$`)
	taskWord = regexp.MustCompile(`(task|answer)9\d{3}`)
)

// shapeOfText keeps ids, paths, times and the story's own words. It replaces prose, which is the agent's makers' own.
func shapeOfText(text string) string {
	trimmed := strings.TrimSpace(text)
	switch doc := gjson.Parse(trimmed); {
	case (doc.IsObject() || doc.IsArray()) && gjson.Valid(trimmed):
		return shapeOfJSON(doc, 0)
	case len(text) <= longestWord && (!strings.ContainsAny(trimmed, " \n") || ownWords.MatchString(text)):
		return text
	case strings.HasPrefix(trimmed, "<"):
		return "<text>" + taskWord.FindString(text) + "</text>"
	case taskWord.MatchString(text):
		return taskWord.FindString(text)
	}
	return "text"
}

// shapeOfJSON keeps the order of keys, since readers look at how a line starts.
func shapeOfJSON(value gjson.Result, depth int) string {
	if value.Type == gjson.String {
		return quoted(shapeOfText(value.Str))
	}
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var parts []string
	value.ForEach(func(key, item gjson.Result) bool {
		switch {
		case depth >= deepest || catalogues.MatchString(key.Str):
		case value.IsArray():
			parts = append(parts, shapeOfJSON(item, depth+1))
		case item.Type == gjson.String && secretName.MatchString(key.Str):
			parts = append(parts, key.Raw+`:"secret"`)
		default:
			parts = append(parts, key.Raw+":"+shapeOfJSON(item, depth+1))
		}
		// A conversation that is kept as one list is read from its end.
		return value.IsObject() || len(parts) < mostItems || depth == 1 && item.Get("role").Exists()
	})
	if value.IsArray() {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func quoted(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(out.String())
}

func TestAShapeHasNoProseAndNoSecret(t *testing.T) {
	got := shapeOfText(`{"type":"user","ipcToken":"abc","tokens":5,"tools":[{"name":"x"}],"text":"You are an agent. Do task9001 now.",` +
		`"arguments":"{\"cmd\":\"/bin/deploy 9001\",\"why\":\"some words\"}","rules":"<rules>Be brief.</rules>"}`)
	want := `{"type":"user","ipcToken":"secret","tokens":5,"text":"task9001",` +
		`"arguments":"{\"cmd\":\"/bin/deploy 9001\",\"why\":\"text\"}","rules":"<text></text>"}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
