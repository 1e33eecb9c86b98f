package act

// Inside the core, text is as files, processes and agents gave it. This file makes it safe to show as it leaves.

import (
	"errors"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

// AsRefusal turns any error into a refusal that has a code and a hint, and is safe to show.
func AsRefusal(err error) *model.Refusal {
	clean := model.Refusal{Code: model.CodeError, Reason: err.Error(), Hint: "`agentwall doctor` shows what can and cannot be read"}
	if known, ok := errors.AsType[*model.Refusal](err); ok {
		clean = *known
	} else if obstacle, ok := errors.AsType[*agents.Obstacle](err); ok {
		// An obstacle can quote an agent's files. It is masked but not cut, since its end may say what to do.
		clean = model.Refusal{Code: model.CodeUnsupported, Reason: mask(obstacle.Reason), Hint: mask(obstacle.Hint)}
	}
	cleanTexts(&clean.Reason, &clean.Hint, &clean.Cause)
	return &clean
}

func mask(text string) string { return redact.Text(safetext.Clean(text)) }

// cleanPlan leaves the request alone, since Apply needs its real paths.
func cleanPlan(plan model.Plan) model.Plan {
	plan.Title, plan.Steps = safetext.Clean(plan.Title), cleanSteps(plan.Steps)
	return plan
}

func cleanResult(result model.Result) model.Result {
	cleanTexts(&result.Summary, &result.Hint, &result.Next)
	result.Steps = cleanSteps(result.Steps)
	return result
}

// cleanSteps returns a copy that is never nil. Session and Key are made from public ids, and Apply compares them.
func cleanSteps(steps []model.Step) []model.Step {
	clean := make([]model.Step, len(steps))
	for i, step := range steps {
		cleanTexts(&step.What, &step.Why, &step.Path, &step.Args, &step.Cwd, &step.Stop, &step.Error)
		step.Text = safetext.CleanLines(step.Text)
		clean[i] = step
	}
	return clean
}

func cleanTexts(texts ...*string) {
	for _, text := range texts {
		*text = safetext.Clean(*text)
	}
}
