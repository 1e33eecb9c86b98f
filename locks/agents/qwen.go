package agents

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// qwen is Qwen Code.
type qwen struct{ base }

const qwenProfile = "QWEN_HOME"

func (qwen) Name() string                     { return "qwen" }
func (qwen) Root(home string, env Env) string { return rootFrom(env, qwenProfile, home, ".qwen") }

func (qwen) Traits() Traits {
	return Traits{Resumes: true, Settings: []string{qwenProfile}, Marks: []string{"QWEN_CODE_SESSION_ID"}, WritesClaims: true}
}

func (qwen) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, idePlace(filepath.Join(root, "ide"), "ppid"), locks.Place{
			Dir: filepath.Join(root, "sessions"), Kind: "session marker",
			Match: func(name string) bool { return strings.HasSuffix(name, ".json") && qwenNamePID(name) != 0 },
			Parse: func(c locks.Content) []locks.Claim { return one(parseQwenMarker(c, root)) },
		})
	}
	return places
}

// qwenNamePID reads PID.json and PID-HEX.json.
func qwenNamePID(name string) int {
	number, _, _ := strings.Cut(strings.TrimSuffix(name, ".json"), "-")
	return pidIn(number)
}

func parseQwenMarker(c locks.Content, root string) locks.Claim {
	claim, doc := locks.JSONClaim(c, "pid")
	claim.NamePID, claim.NeverLocked, claim.Written = qwenNamePID(c.Name()), true, locks.Time(doc.Get("startedAt"))
	claim.Origin.Namespace = doc.Get("pidNs").Uint()
	if boot, ticks, ok := strings.Cut(doc.Get("procStart").Str, ":"); ok && uuid(boot) != "" {
		claim.Origin.OS, claim.Origin.Boot, claim.Start = "linux", boot, locks.StartOf(gjson.Result{Type: gjson.String, Str: ticks})
	} else if doc.Get("procStart").Type != gjson.Null {
		claim.Start.Kind = locks.StartUnknown
	}
	claim.Conversation = locks.Conversation{SessionID: sessionID(doc.Get("sessionId").Str), Root: root, Cwd: folder(doc.Get("cwd").Str)}
	claim.Activity.Name = locks.Excerpt(doc.Get("name").Str)
	return claim
}

func (qwen) Recognise(p proc.Program) (Sighting, bool) {
	if !runsPackage(p, "@qwen-code/qwen-code") {
		return Sighting{}, false
	}
	args := p.Args()
	if onlyInforms(args) || slices.Contains([]string{"mcp", "extensions", "sessions", "auth", "hooks"}, firstArg(args)) {
		return Sighting{Part: Helper}, true
	}
	c := qwenFlags.launch(args)
	c.SessionID = cmp.Or(uuid(option(args, "--session-id")), uuid(option(args, "--resume", "-r")))
	c.Headless = hasFlag(args, "-p", "--prompt")
	return Sighting{Conversation: c}, true
}

func (qwen) Mark(env Env) (Mark, bool) {
	id := sessionID(env["QWEN_CODE_SESSION_ID"])
	return Mark{SessionID: id}, id != ""
}

// Find reads the runtime records. They outlast a clean exit, so they are no claims.
func (qwen) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	projects, _ := files.List(filepath.Join(root, "projects"))
	for _, project := range projects {
		dir := filepath.Join(root, "projects", project, "chats")
		names, _ := files.List(dir)
		for _, name := range names {
			if id, ok := strings.CutSuffix(name, ".runtime.json"); ok && strings.HasPrefix(id, prefix) && ValidID(id) {
				cwd := gjson.GetBytes(locks.Slurp(filepath.Join(dir, name)), "work_dir").Str
				found = append(found, locks.Conversation{SessionID: id, Root: root, Cwd: folder(cwd)})
			}
		}
	}
	return found
}

func (a qwen) Resume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{
		Argv: qwenFlags.resume(c, "qwen", "--resume", c.SessionID),
		Dir:  c.Cwd, Env: profileEnv(qwenProfile, c.Root, a.Root(home, nil)),
	}, nil
}
