package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// crush is Crush. Only its server takes the project's lock; otherwise it is known by its process.
type crush struct{ base }

var crushCommands = []string{"completion", "dirs", "help", "login", "logout", "logs", "models", "projects", "schema", "session", "stats", "update-providers"}

func (crush) Name() string { return "crush" }

func (crush) Traits() Traits {
	return Traits{Resumes: true, Programs: []string{"crush"}, Settings: []string{"CRUSH_GLOBAL_DATA", "XDG_DATA_HOME"}, Marks: []string{"CRUSH"}}
}

func (crush) Root(home string, env Env) string {
	return cmp.Or(folder(env["CRUSH_GLOBAL_DATA"]), filepath.Join(rootFrom(env, "XDG_DATA_HOME", home, ".local", "share"), "crush"))
}

// crushProject is a folder that Crush has worked in, and the folder of its lock and its database.
type crushProject struct{ path, data string }

func crushProjects(root string) (projects []crushProject) {
	doc := gjson.ParseBytes(locks.Slurp(filepath.Join(root, "projects.json")))
	if doc.IsObject() {
		doc = doc.Get("projects")
	}
	for _, entry := range doc.Array() {
		path := folder(entry.Get("path").Str)
		if data := folder(cmp.Or(folder(entry.Get("data_dir").Str), filepath.Join(path, ".crush"))); data != "" {
			projects = append(projects, crushProject{path, data})
		}
	}
	return projects
}

func (crush) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		for _, project := range crushProjects(root) {
			if site.reaches(project.data) {
				places = append(places, crushPlace(project.data, project.path))
			}
		}
	}
	for _, project := range site.Workspaces {
		places = append(places, crushPlace(filepath.Join(project, ".crush"), project))
	}
	return places
}

func crushPlace(dir, project string) locks.Place {
	return locks.Place{Dir: dir, Name: "crush.lock", Kind: "project lock", Sparse: true, Parse: func(c locks.Content) []locks.Claim {
		claim, doc := locks.JSONClaim(c, "pid")
		claim.Role, claim.LockOnly, claim.Lingers, claim.Written = locks.Daemon, true, true, locks.Time(doc.Get("started_at"))
		claim.Removal.Never = "Crush keeps it on purpose: two servers could lock two files of one name"
		claim.Conversation.Cwd, claim.Activity.Name = project, locks.Excerpt("crush server "+filepath.Base(project))
		return one(claim)
	}}
}

func (crush) Recognise(p proc.Program) (Sighting, bool) {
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

// Find asks each project's database, since Crush has no list of all its sessions.
func (crush) Find(root, prefix string, _ *locks.Reader) (found []locks.Conversation) {
	for _, project := range crushProjects(root) {
		for _, session := range project.sessions(prefix) {
			if id := uuid(session.Get("id").Str); id != "" {
				found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: project.path})
			}
		}
	}
	return found
}

func (p crushProject) sessions(prefix string) []gjson.Result {
	db, err := openDatabase(filepath.Join(p.data, "crush.db"))
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }()
	return column(db, `SELECT json_object('id', id, 'title', title, 'updated', updated_at) FROM sessions WHERE instr(id, ?) = 1`, prefix)
}

// Describe dates a session with no owner, which tells whether a running Crush may have it open.
func (crush) Describe(c locks.Conversation, look Look) (s locks.Summary) {
	if c.SessionID == "" || look.Owner != nil {
		return s
	}
	for _, project := range crushProjects(c.Root) {
		if c.Cwd != "" && c.Cwd != project.path {
			continue
		}
		for _, session := range project.sessions(c.SessionID) {
			// The database has whole seconds, so the write may be as late as the end of that second.
			s.Activity = locks.Activity{Name: locks.Excerpt(session.Get("title").Str), LastWrite: time.Unix(session.Get("updated").Int()+1, 0)}
		}
	}
	return s
}

func (crush) Resume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{
		Argv: crushFlags.resume(c, "crush", "--session", c.SessionID), Dir: c.Cwd,
		Notes: []string{"A Crush as old as 0.46 has no --session: there, start it in that folder and pick the session with ctrl+s."},
	}, nil
}
