// Package crush defines the agent Crush.
package crush

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

// Definition describes Crush. Only its server takes the project's lock; otherwise it is known by its process.
func Definition() agents.Definition {
	return agents.Definition{
		Name: "crush", Root: findRoot, Settings: []string{"CRUSH_GLOBAL_DATA", "XDG_DATA_HOME"}, Places: listPlaces,
		Programs: agents.Programs{Executables: []string{"crush"}}, Classify: classify,
		Marks:    agents.Marks{Presence: "CRUSH=1"},
		Describe: describe, Find: find, WrittenSince: writtenSince,
		Resume: resume, Flags: flagTable, Variables: agents.Variables{Own: []string{"CRUSH_"}},
	}
}

var helperCommands = strings.Fields("completion dirs help login logout logs models projects schema session stats update-providers")

func findRoot(home string, env agents.Vars) string {
	data := env.Folder("XDG_DATA_HOME", filepath.Join(home, ".local", "share"))
	return env.Folder("CRUSH_GLOBAL_DATA", filepath.Join(data, "crush"))
}

// knownProject is a folder that Crush has worked in, and the folder of its lock and its database.
type knownProject struct{ path, data string }

func readProjects(root string) (projects []knownProject) {
	doc := gjson.ParseBytes(locks.Slurp(filepath.Join(root, "projects.json")))
	if doc.IsObject() {
		doc = doc.Get("projects")
	}
	for _, entry := range doc.Array() {
		path := agents.AsFolder(entry.Get("path").Str)
		if data := agents.AsFolder(cmp.Or(agents.AsFolder(entry.Get("data_dir").Str), filepath.Join(path, ".crush"))); data != "" {
			projects = append(projects, knownProject{path, data})
		}
	}
	return projects
}

func listPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		for _, project := range readProjects(root) {
			if site.Reaches(project.data) {
				places = append(places, lockPlace(project.data, project.path))
			}
		}
	}
	for _, project := range site.Workspaces {
		places = append(places, lockPlace(filepath.Join(project, ".crush"), project))
	}
	return places
}

func lockPlace(dir, project string) locks.Place {
	return locks.Place{Dir: dir, Name: "crush.lock", Kind: "project lock", Sparse: true, Parse: func(c locks.Content) []locks.Claim {
		claim, doc := locks.JSONClaim(c, "pid")
		claim.Role, claim.LockOnly, claim.Lingers, claim.Written = locks.Daemon, true, true, locks.Time(doc.Get("started_at"))
		claim.Removal.Never = "Crush keeps it on purpose: two servers could lock two files of one name"
		claim.Conversation.Cwd, claim.Activity.Name = project, "crush server "+filepath.Base(project)
		return []locks.Claim{claim}
	}}
}

func classify(p agents.Process) (agents.Recognition, bool) {
	switch args := p.Args(); {
	case cmdline.OnlyInforms(args), slices.Equal(args, []string{"-v"}), slices.Contains(helperCommands, cmdline.First(args)):
		return agents.Recognition{Part: agents.Helper}, true
	case cmdline.First(args) == "server":
		return agents.Recognition{Part: agents.Server}, true
	default:
		c, given := flagTable.Launch(args), flagTable.Parse(args)
		c.SessionID, c.Headless = agents.AsUUID(given.Value("--session")), cmdline.First(given.Commands) == "run"
		return agents.Recognition{Conversation: c}, true
	}
}

// flagTable has all of the help of `crush` and of `crush run`, and the session flags of later versions.
var flagTable = cmdline.Table{Commands: []string{"run"}}.With(
	cmdline.Group{Content: cmdline.Settings, Flags: `--channels= --debug,-d --host,-H= --yolo,-y`},
	cmdline.Group{Content: cmdline.Paths, Flags: `--data-dir,-D=`},
	cmdline.Group{Fate: cmdline.NamesFolder, Flags: `--cwd,-c=`},
	cmdline.Group{Fate: cmdline.PicksSession, Flags: `--continue,-C --session,-s=`},
	cmdline.Group{Fate: cmdline.HeadlessOnly, Flags: `--quiet,-q --verbose,-v`},
	cmdline.Group{Fate: cmdline.OneOff, Flags: `--help,-h --version`},
	cmdline.Group{Fate: cmdline.HeadlessLimit, Flags: `--model,-m= --small-model=`},
)
