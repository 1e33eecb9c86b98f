//go:build realagents

package realagents

import (
	"cmp"
	"maps"
	"slices"
)

// kind is one of the real agents.
type kind struct {
	// name is its command, and its word on the wall.
	name string
	// pkg and version are its npm package, and link the script that finishes the install.
	pkg, version, link string
	// ready is on its screen once it takes a prompt, and asks while it wants an approval.
	ready, asks string
	// approveKey approves, if Enter does not.
	approveKey string
	// program matches the file names of all its processes, if its name does not.
	program string
}

// kinds are installed and set up in every box. Any other agent is there only for a test that asks for it.
var kinds = []kind{claude, codex, copilot, gemini, opencode}

// apiKey is 20 characters long, which is as much as Claude Code keeps of an approved key.
const apiKey = "not-a-real-key-00000"

// subject is an agent in the conformance story. Each has a file, story_NAME_test.go, whose init calls enrol.
type subject struct {
	kind
	// variant tells it from another subject of the same kind.
	variant string
	// optional keeps it out of a run unless REALAGENTS_ALL is set, which is for what is large or slow.
	optional bool

	// folder is its npm prefix inside the cache, if that is not the cache itself.
	folder string
	// conda is the conda-forge package that it comes from, if it has no pkg. Its version is the kind's.
	conda string
	// newNode says that it needs a newer Node.js than a distribution has.
	newNode bool

	// variables point it at the mock model, and turn off its updates and reports.
	variables func(url string) []string
	// settings are the files under the home that let it start with no questions.
	settings func(url string) map[string]string

	// args follow its name on the command line.
	args []string
	// launch opens it in a folder, if that takes more than its name and args.
	launch func(b *box, dir string) *agent
	// quit is typed to end it. The default is /quit. quitKeys are pressed instead, if there are any.
	quit     string
	quitKeys []string
	// session finds the id that a person would pass to resume, if its row does not have that.
	session func(a *agent) string
	// daemon matches the command line of a shared daemon that the agent starts, and that a stop must spare.
	daemon string
	// limits are the steps that it cannot show in full.
	limits map[step]limit
	// liveOnly are the steps that are read from its terminal or its socket, so that a replay cannot check them.
	liveOnly []step
}

// limit says why an agent cannot show a step. With reads, the step is still played and its row must read so.
type limit struct {
	why, reads string
	// missesDetached, on the KILL step, says that nothing ties the tool's detached child to the agent.
	missesDetached bool
}

func (s subject) label() string {
	if s.variant == "" {
		return s.name
	}
	return s.name + "-" + s.variant
}

var subjects []subject

func enrol(s subject) {
	subjects = append(subjects, s)
	slices.SortFunc(subjects, func(a, b subject) int { return cmp.Compare(a.label(), b.label()) })
}

// subjectOf returns the plain subject of a kind.
func subjectOf(k kind) subject {
	return subjects[slices.IndexFunc(subjects, func(s subject) bool { return s.label() == k.name })]
}

// variables are those of the agents that every box has.
func variables(url string) (all []string) {
	for _, k := range kinds {
		all = append(all, subjectOf(k).variables(url)...)
	}
	return all
}

// settings are those of the agents that every box has.
func settings(url string) map[string]string {
	all := map[string]string{}
	for _, k := range kinds {
		maps.Copy(all, subjectOf(k).settings(url))
	}
	return all
}
