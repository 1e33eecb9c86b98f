package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// kiro is Kiro CLI, which refuses to load a session while a killed owner's lock is there.
type kiro struct{ base }

var kiroPrograms = []string{"kiro-cli", "kiro-cli-chat"}

func (kiro) Name() string                   { return "kiro" }
func (kiro) Root(home string, _ Env) string { return filepath.Join(home, ".kiro") }

func (kiro) Traits() Traits {
	return Traits{Resumes: true, Programs: kiroPrograms, Marks: []string{"KIRO_SESSION_ID"}, WritesClaims: true}
}

func kiroSessions(root string) string { return filepath.Join(root, "sessions", "cli") }

func kiroConversation(root, id string) locks.Conversation {
	cwd := gjson.GetBytes(locks.Slurp(filepath.Join(kiroSessions(root), id+".json")), "cwd").Str
	return locks.Conversation{SessionID: id, Root: root, Cwd: folder(cwd)}
}

func (kiro) Places(site Site) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: kiroSessions(root), Kind: "session lock", Match: suffixed(".lock"), Parse: func(c locks.Content) []locks.Claim {
			id := uuid(strings.TrimSuffix(c.Name(), ".lock"))
			if id == "" {
				return nil
			}
			claim, doc := locks.JSONClaim(c, "pid")
			claim.Written, claim.Conversation = locks.Time(doc.Get("started_at")), kiroConversation(root, id)
			return one(claim)
		}})
	}
	return places
}

// Recognise takes the acp process for the agent. Those above it draw the screen.
func (kiro) Recognise(p proc.Program) (Sighting, bool) {
	if p.Base() == "kiro-cli-chat" && firstArg(p.Args()) == "acp" {
		return Sighting{}, true
	}
	return Sighting{Part: Helper}, slices.Contains(kiroPrograms, p.Base())
}

// Mark drops the id, since the agent in Kiro's editor sets it too and has no lock.
func (kiro) Mark(env Env) (Mark, bool) { return bareMark(env["KIRO_SESSION_ID"] != "") }

// Describe gives the folder of a session whose record was written after its lock.
func (kiro) Describe(c locks.Conversation, look Look) locks.Summary {
	s, _ := look.Files.Summarise("kiro", filepath.Join(kiroSessions(c.Root), c.SessionID+".json"), func() locks.Summary {
		return locks.Summary{Conversation: kiroConversation(c.Root, c.SessionID)}
	})
	return s
}

func (kiro) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	names, _ := files.List(kiroSessions(root))
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok && strings.HasPrefix(id, prefix) && uuid(id) != "" {
			found = append(found, kiroConversation(root, id))
		}
	}
	return found
}

func (kiro) Resume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{Argv: []string{"kiro-cli", "chat", "--resume-id", c.SessionID}, Dir: c.Cwd}, nil
}
