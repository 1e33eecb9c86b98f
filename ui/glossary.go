package ui

import "agentwall/model"

// gloss is a word that the screen uses, with its meaning.
type gloss struct {
	word, meaning string
	// sample, if set, is a row that has the term's glyph.
	sample *model.Session
}

func (g gloss) sign() string {
	if g.sample == nil {
		return " "
	}
	sign, style := glyph(*g.sample)
	return style.Render(sign)
}

func statusTerm(status model.Status, meaning string) gloss {
	return gloss{status.Label(), meaning, &model.Session{Status: status}}
}

func stateTerm(state model.State, meaning string) gloss {
	return gloss{string(state), meaning, &model.Session{State: state}}
}

func flagTerm(flag model.Flag, meaning string) gloss {
	return gloss{string(flag), meaning, &model.Session{Flags: []model.Flag{flag}}}
}

// glossary is the end of the help.
var glossary = []struct {
	title string
	terms []gloss
}{
	{"Owners", []gloss{
		statusTerm(model.Live, "the process that claims the session is really there"),
		statusTerm(model.Stale, "it is gone"),
		statusTerm(model.Reused, "it is gone, and another process now has its number"),
		statusTerm(model.Inconclusive, "it cannot be told from here, so actions are refused"),
	}},
	{"States", []gloss{
		stateTerm(model.Down, "it died, and waits to be resumed, reaped or dismissed"),
		stateTerm(model.Waiting, "it cannot go on until you answer"),
		stateTerm(model.Working, "it is thinking, or running a tool"),
		stateTerm(model.Idle, "it is ready for a prompt"),
		stateTerm(model.Suspended, "it was paused, as by Ctrl-Z"),
		{word: string(model.Unknown), meaning: "its agent does not say what it is doing"},
		{word: string(model.Ended), meaning: "it was stopped, or left with no sign of trouble"},
		{word: lastSeen, meaning: "its host is unreachable, so the row is as it last was"},
	}},
	{"Flags", []gloss{
		flagTerm(model.TurnFailed, "its last turn ended in an error, such as a lost login"),
		flagTerm(model.Limited, "a plan or rate limit holds it until it resets"),
		flagTerm(model.Stalled, "it is retrying, or has done nothing for ten minutes"),
		flagTerm(model.Runaway, "it is idle or dead, yet its processes burn CPU or keep writing"),
		flagTerm(model.Finished, "its turn ended well; enter, space or m marks it as seen"),
		flagTerm(model.Duplicate, "two live processes have the one session open"),
		flagTerm(model.Orphan, "it runs on, but the terminal or app that launched it has died"),
		flagTerm(model.Unreachable, "its host has stopped answering"),
		{word: string(model.StraySignal), meaning: "its fence refused a signal in the last five minutes"},
		{word: string(model.Leftovers), meaning: "processes that it started were left running when it went"},
		{word: string(model.Expired), meaning: "its lock has made no sense for five minutes, and may be reaped"},
		{word: string(model.Pinned), meaning: "any exit, even a quiet one, will count as down"},
	}},
	{"Spending", spendingTerms},
	{"Words", []gloss{
		{word: "session", meaning: "one conversation with an agent"},
		{word: "claim", meaning: "a lock, marker or pid file that says which process owns a session"},
		{word: "lock", meaning: "a claim that belongs to no conversation"},
		{word: "marker", meaning: "a claim that its agent removes at a clean exit"},
		{word: "owner", meaning: "the process that a claim names"},
		{word: "tree", meaning: "the owner and all the processes that it started"},
		{word: "fence", meaning: "`run --fence`: tools can signal neither their agent nor outside its tree"},
		{word: "leftover", meaning: "a process that outlived the agent that started it"},
		{word: "request", meaning: "a command or edit that an agent asks you to allow"},
		{word: "checkout", meaning: "a git work tree. Agents that share one can overwrite each other's edits"},
		{word: "stop", meaning: "end a tree, with TERM and then KILL. The conversation is kept"},
		{word: "reap", meaning: "remove the claims of owners that are gone. u puts them back"},
		{word: "resume", meaning: "start the agent again in the same conversation"},
		{word: "dismiss", meaning: "take a dead row off the list, and leave its files"},
		{word: "recent", meaning: "conversations that are over, and can still be resumed"},
		{word: "mark", meaning: "choose rows (*) for the next action"},
		{word: "wall", meaning: "the agents' screens, side by side"},
		{word: "watcher", meaning: "`agentwall watch`, which records deaths and sends alerts"},
	}},
}
