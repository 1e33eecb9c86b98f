package watch

import (
	"slices"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/model/rows"
)

// transitions is a result's news, less what only seems so because a folder did not answer.
// There, a claim that was not read has not been let go of. An owner's exit still counts.
func transitions(result *rows.Result) []ledger.Transition {
	return slices.DeleteFunc(result.Transitions(), func(t ledger.Transition) bool {
		exited, ok := t.(ledger.Exited)
		if !ok || exited.Ending.Cause != ledger.OwnerLivedOn {
			return false
		}
		record := result.Records[exited.ID]
		return locks.Overlaps(record.Root, result.Silent) || locks.InAny(record.Cwd, result.Silent)
	})
}

// obstacle says why a scan was not complete, or is "". The folder of a session that is long over does not count.
func (e *Engine) obstacle(result *rows.Result) string {
	if len(result.Silent) == 0 {
		return ""
	}
	needed := slices.Concat(result.Looked, e.Scope.Workspaces)
	for _, record := range result.Records {
		if record.AwaitsLog() && record.Cwd != "" {
			needed = append(needed, record.Cwd)
		}
	}
	var missed []string
	for _, dir := range result.Silent {
		if locks.Overlaps(dir, needed) {
			missed = append(missed, dir)
		}
	}
	if len(missed) == 0 {
		return ""
	}
	problem := model.Problem{Message: "there is no answer from " + model.List(missed) + "; the other folders are still watched"}
	return rows.CleanProblems([]model.Problem{problem})[0].Message
}
