package ui

import (
	"regexp"
	"slices"
	"strings"

	"agentwall/model"
)

// query is the filter's text, as one test for each word. A row must pass them all.
type query []func(facts) bool

// facts are what a row can be found by, in lower case.
type facts struct {
	// tags are words from a closed set: the agent, status, state and flags.
	tags []string
	// names are the row's own and its project's, and text is all else.
	names, text string
	ports       string
}

var portWord = regexp.MustCompile(`^:\d+$`)

// parseQuery needs the rows to know which agents there are.
func parseQuery(text string, rows []model.Session) (q query) {
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		isTag := slices.Contains(model.States, model.State(word)) ||
			slices.ContainsFunc(rows, func(row model.Session) bool { return slices.Contains(tagsOf(row), word) })
		switch {
		case portWord.MatchString(word):
			q = append(q, func(f facts) bool { return strings.Contains(f.ports, word) })
		// "claude" must not find a Codex by its model or its path, nor "down" a live agent in ~/Downloads.
		case isTag:
			q = append(q, func(f facts) bool { return slices.Contains(f.tags, word) || strings.Contains(f.names, word) })
		default:
			q = append(q, func(f facts) bool { return strings.Contains(f.text, word) })
		}
	}
	return q
}

func tagsOf(row model.Session) []string {
	tags := []string{row.Agent, string(row.Status), string(row.State)}
	for _, flag := range row.Flags {
		tags = append(tags, string(flag))
	}
	return tags
}

func (q query) matches(row model.Session, project string) bool {
	if len(q) == 0 {
		return true
	}
	f := facts{tags: tagsOf(row), names: strings.ToLower(row.Name + "\n" + project), ports: ports(row.Ports)}
	f.text = strings.ToLower(strings.Join(append([]string{
		f.names, f.ports, row.ID, row.Cwd, row.Branch, row.Container, row.Host, row.User, row.Model, paneLabel(row.Pane),
		row.Status.Label(), row.Doing, row.Cause, row.LastPrompt, row.LastReply,
	}, f.tags...), "\n"))
	return !slices.ContainsFunc(q, func(passes func(facts) bool) bool { return !passes(f) })
}
