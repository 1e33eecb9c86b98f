package agents

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/model"
)

// crush is Crush. Only its server takes the project's lock; otherwise it is known by its process.
type crush struct{ base }

var crushCommands = []string{"completion", "dirs", "help", "login", "logout", "logs", "models", "projects", "schema", "session", "stats", "update-providers"}

func (crush) Name() string { return "crush" }

func (crush) Traits() Traits {
	return Traits{Programs: []string{"crush"}, Settings: []string{"CRUSH_GLOBAL_DATA", "XDG_DATA_HOME"}, Marks: []string{"CRUSH"}}
}

func (crush) Root(home string, env Env) string {
	return cmp.Or(folder(env["CRUSH_GLOBAL_DATA"]), filepath.Join(rootFrom(env, "XDG_DATA_HOME", home, ".local", "share"), "crush"))
}

func (crush) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		doc := gjson.ParseBytes(locks.Slurp(filepath.Join(root, "projects.json")))
		if doc.IsObject() {
			doc = doc.Get("projects")
		}
		for _, entry := range doc.Array() {
			project := folder(entry.Get("path").Str)
			if dir := cmp.Or(folder(entry.Get("data_dir").Str), filepath.Join(project, ".crush")); site.reaches(folder(dir)) {
				places = append(places, crushPlace(dir, project))
			}
		}
	}
	for _, project := range site.Workspaces {
		places = append(places, crushPlace(filepath.Join(project, ".crush"), project))
	}
	return places
}

func crushPlace(dir, project string) locks.Place {
	return locks.Place{Dir: dir, Name: "crush.lock", Kind: "project lock", Sparse: true, Parse: func(c locks.Content) []model.Claim {
		claim, doc := locks.JSONClaim(c, "pid")
		claim.Role, claim.LockOnly, claim.Lingers, claim.Written = model.Daemon, true, true, locks.Time(doc.Get("started_at"))
		claim.Removal.Never = "Crush keeps it on purpose: two servers could lock two files of one name"
		claim.Conversation.Cwd, claim.Activity.Name = project, model.Summary("crush server "+filepath.Base(project))
		return one(claim)
	}}
}

func (crush) Recognise(p model.Program) (Sighting, bool) {
	switch args := p.Args(); {
	case p.Base() != "crush":
		return Sighting{}, false
	case onlyInforms(args), slices.Contains(crushCommands, firstArg(args)):
		return Sighting{Part: Helper}, true
	case firstArg(args) == "server":
		return Sighting{Part: Server}, true
	default:
		c, given := crushFlags.launch(args), crushFlags.parse(args)
		c.SessionID, c.Headless = uuid(given.value("--session")), firstArg(given.commands) == "run"
		return Sighting{Conversation: c}, true
	}
}

func (crush) Mark(env Env) (Mark, bool) { return bareMark(env["CRUSH"] == "1") }

func (crush) Resume(c model.Conversation, _ string, _ *locks.Reader) (model.Command, error) {
	return model.Command{Argv: crushFlags.resume(c, "crush", "--session", c.SessionID), Dir: c.Cwd}, nil
}
