package act

import (
	"testing"

	"agentwall/model"
	"agentwall/model/rows"
)

func TestAConversationThatAContainerLikelyHadIsNotResumedOnTheHost(t *testing.T) {
	wanted := Row{Session: model.Session{Agent: "gemini", SessionID: "abcd"}}
	for name, tc := range map[string]struct {
		other   model.Session
		refused bool
	}{
		"in a container":       {model.Session{Agent: "gemini", LikelySessionID: "abcd", Container: "box"}, true},
		"on the host":          {model.Session{Agent: "gemini", LikelySessionID: "abcd"}, false},
		"another agent":        {model.Session{Agent: "qwen", LikelySessionID: "abcd", Container: "box"}, false},
		"one that is known":    {model.Session{Agent: "gemini", SessionID: "efgh", LikelySessionID: "abcd", Container: "box"}, false},
		"another conversation": {model.Session{Agent: "gemini", LikelySessionID: "efgh", Container: "box"}, false},
	} {
		planner := newResumePlanner(&draft{view: &rows.Result{Rows: []Row{{Session: tc.other}}}})
		if err := planner.checkNotLikelyContained(wanted); (err != nil) != tc.refused {
			t.Errorf("%s: %v", name, err)
		}
	}
}
