package builtin

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
	"agentwall/proc"
)

// kiroDefinition describes Kiro CLI, which refuses to load a session while a killed owner's lock is there.
func kiroDefinition() agents.Definition {
	return agents.Definition{
		Name: "kiro", Profile: agents.Profile{Default: ".kiro"},
		Places: kiroPlaces, WritesClaims: true,
		Programs: agents.Programs{Executables: []string{"kiro-cli", "kiro-cli-chat"}}, Classify: kiroClassify,
		// The id is not used, since the agent in Kiro's editor sets it too and has no lock.
		Marks:    agents.Marks{Presence: "KIRO_SESSION_ID"},
		Describe: kiroDescribe, Find: kiroFind, Resume: kiroResume, Variables: agents.Variables{Own: []string{"KIRO_"}},
	}
}

func kiroSessions(root string) string { return filepath.Join(root, "sessions", "cli") }

func kiroConversation(root, id string) locks.Conversation {
	cwd := gjson.GetBytes(locks.Slurp(filepath.Join(kiroSessions(root), id+".json")), "cwd").Str
	return locks.Conversation{SessionID: id, Root: root, Cwd: agents.AsFolder(cwd)}
}

func kiroPlaces(site agents.Search) []locks.Place {
	var places []locks.Place
	for _, root := range site.Roots {
		places = append(places, locks.Place{Dir: kiroSessions(root), Kind: "session lock", Match: agents.Suffixed(".lock"), Parse: func(c locks.Content) []locks.Claim {
			id := agents.AsUUID(strings.TrimSuffix(c.Name(), ".lock"))
			if id == "" {
				return nil
			}
			claim, doc := locks.JSONClaim(c, "pid")
			claim.Written, claim.Conversation = locks.Time(doc.Get("started_at")), kiroConversation(root, id)
			return []locks.Claim{claim}
		}})
	}
	return places
}

// kiroClassify takes the acp process for the agent. Those above it draw the screen.
func kiroClassify(p agents.Process) (agents.Recognition, bool) {
	if p.Base() == "kiro-cli-chat" && cmdline.First(p.Args()) == "acp" {
		return agents.Recognition{}, true
	}
	return agents.Recognition{Part: agents.Helper}, true
}

// kiroDescribe gives the folder of a session whose record was written after its lock.
func kiroDescribe(c locks.Conversation, look agents.Look) locks.Summary {
	s, _ := look.Files.Summarise("kiro", filepath.Join(kiroSessions(c.Root), c.SessionID+".json"), func() locks.Summary {
		return locks.Summary{Conversation: kiroConversation(c.Root, c.SessionID)}
	})
	return s
}

func kiroFind(root, prefix string, files *locks.Reader) []locks.Conversation {
	var found []locks.Conversation
	names, _ := files.List(kiroSessions(root))
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok && strings.HasPrefix(id, prefix) && agents.AsUUID(id) != "" {
			found = append(found, kiroConversation(root, id))
		}
	}
	return found
}

func kiroResume(c locks.Conversation, _ string, _ *locks.Reader) (proc.Command, error) {
	return proc.Command{Argv: []string{"kiro-cli", "chat", "--resume-id", c.SessionID}, Dir: c.Cwd}, nil
}
