package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

// startError is how far the kernel's start time of a process may be from the clock that a thread's id was made by.
const startError = time.Second

// thread is a loaded thread while its terminal is looked for.
type thread struct {
	agents.Loaded
	location *agents.Location
	created  time.Time
	// fromTerminal says that a terminal started it, and not an app.
	fromTerminal bool
}

// terminal is a client, with the threads of which it may show one.
type terminal struct {
	agents.Terminal
	// folder is where its new threads work, and remote says that it was told which server to use.
	folder     string
	remote     bool
	candidates []*thread
	settled    bool
}

func newTerminal(client agents.Terminal) *terminal {
	given := flagTable.Parse(client.Args)
	folder := given.Value("--cd")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(client.Conversation.Cwd, folder)
	}
	return &terminal{Terminal: client, folder: filepath.Clean(folder), remote: given.Has("--remote")}
}

// locate matches threads with terminals. Nothing that Codex records ties the two, so each terminal's title and screen
// narrow down the threads that it may show. A terminal shows one thread, so one that is settled rules that thread out for the rest.
func (a codex) locate(sessions []agents.Loaded, clients []agents.Terminal, files *locks.Reader) []agents.Location {
	locations := make([]agents.Location, len(sessions))
	var threads []*thread
	for i, s := range sessions {
		c := s.Conversation
		if start := readStart(a.rollouts.find(c.Root, c.SessionID, files)); c.SessionID != "" && !start.subAgent {
			th := &thread{s, &locations[i], timeOfID(c.SessionID), start.fromTerminal}
			th.inherit(start.forkedFrom, sessions)
			threads = append(threads, th)
		}
	}
	terminals := make([]*terminal, len(clients))
	for i, client := range clients {
		terminals[i] = newTerminal(client)
		terminals[i].narrow(terminals[i].reachable(threads))
	}
	for progress := true; progress; {
		progress = settle(terminals)
	}
	for _, th := range threads {
		if th.location.Terminal.PID == 0 {
			th.weigh(terminals)
		}
	}
	return locations
}

// inherit gives a fork that has had no prompt the words of its parent, since those are what its terminal shows.
func (th *thread) inherit(parent string, sessions []agents.Loaded) {
	if parent == "" || !th.isBlank() {
		return
	}
	if i := slices.IndexFunc(sessions, func(s agents.Loaded) bool { return s.Conversation.SessionID == parent }); i >= 0 {
		from, to := sessions[i].Activity, &th.Activity
		to.Name, to.LastPrompt, to.LastReply = cmp.Or(to.Name, from.Name), from.LastPrompt, from.LastReply
	}
}

// reachable lists the threads that a terminal can open: those that it runs itself, or else those of its server.
func (t *terminal) reachable(threads []*thread) []*thread {
	if own := keep(threads, func(th *thread) bool { return th.Owner == t.Process.Identity }); len(own) > 0 {
		return own
	}
	return keep(threads, t.connectsTo)
}

func (t *terminal) connectsTo(th *thread) bool {
	return th.Recognition.Part == agents.Server && (t.remote || !th.Recognition.Private && th.Conversation.Root == t.Conversation.Root)
}

// narrow finds the terminal's candidates.
func (t *terminal) narrow(reachable []*thread) {
	if len(reachable) == 0 {
		return
	}
	title := t.Title()
	named := func(th *thread) bool { return titleHas(title, th.Activity.Name) }
	hasID := func(th *thread) bool { return titleHas(title, th.Conversation.SessionID) }
	resumed := func(th *thread) bool { return th.Conversation.SessionID == t.Conversation.SessionID }
	nearby := func(th *thread) bool {
		return th.Owner == t.Process.Identity || th.Conversation.Cwd == t.folder || resumed(th)
	}
	younger := func(th *thread) bool { return th.created.After(t.Process.Started.Add(-startError)) }

	t.candidates = keep(reachable, func(th *thread) bool { return nearby(th) || named(th) || hasID(th) })
	t.prefer(hasID)
	t.prefer(named)
	if len(t.candidates) == 0 {
		return
	}
	if only := t.candidates[0]; len(t.candidates) == 1 && (hasID(only) || named(only) && nearby(only)) {
		return
	}
	switch screen := t.Screen(); {
	case len(screen) == 0:
		t.prefer(func(th *thread) bool { return resumed(th) || t.Conversation.SessionID != "" && younger(th) })
	case isBlank(screen) && !strings.Contains(title, titleSeparator):
		t.candidates = keep(t.candidates, func(th *thread) bool { return th.isBlank() && (resumed(th) || younger(th)) })
	default:
		// Names repeat, so a thread from another folder needs the screen's word too.
		t.candidates = keep(t.candidates, func(th *thread) bool {
			return nearby(th) || shows(screen, th.Activity.LastPrompt) || shows(screen, th.Activity.LastReply) || shows(screen, th.Activity.Doing)
		})
		t.preferWhatIsOn(screen, title)
		t.prefer(nearby)
		// Where two threads look the same, a terminal keeps the one that it opened.
		t.prefer(func(th *thread) bool { return resumed(th) || younger(th) })
	}
}

func (th *thread) isBlank() bool { return th.Activity.LastPrompt == "" && !th.Activity.OpenTurn }

// preferWhatIsOn compares a screen with the end of each candidate's record.
func (t *terminal) preferWhatIsOn(screen []string, title string) {
	if prompts := promptsOn(screen); len(prompts) > 0 {
		last := squeeze(prompts[len(prompts)-1])
		t.prefer(func(th *thread) bool { return strings.HasPrefix(squeeze(th.Activity.LastPrompt), last) })
		t.prefer(func(th *thread) bool { return squeeze(th.Activity.LastPrompt) == last })
		t.prefer(func(th *thread) bool { return !th.isBlank() })
	}
	asks := strings.Contains(title, asksTitle)
	t.prefer(func(th *thread) bool { return asks == (th.Activity.State == locks.Waiting) })
	t.prefer(func(th *thread) bool { return shows(screen, th.Activity.LastPrompt) })
	t.prefer(func(th *thread) bool {
		// A thread that has only been asked may have nothing else to look for.
		latest := cmp.Or(th.Activity.Doing, th.Activity.LastReply)
		return latest == "" || shows(screen, latest)
	})
}

// prefer keeps the candidates that have a sign. If none has it, the sign says nothing.
func (t *terminal) prefer(sign func(*thread) bool) {
	if marked := keep(t.candidates, sign); len(marked) > 0 {
		t.candidates = marked
	}
}

func keep(threads []*thread, wanted func(*thread) bool) []*thread {
	return slices.DeleteFunc(slices.Clone(threads), func(th *thread) bool { return !wanted(th) })
}

// settle gives each terminal with one candidate that thread, and reports whether there was such a terminal.
func settle(terminals []*terminal) (progress bool) {
	for _, t := range terminals {
		if t.settled || len(t.candidates) != 1 {
			continue
		}
		// Two terminals can show one thread, and then the first stands for both.
		location := t.candidates[0].location
		location.Terminal, t.settled, progress = cmp.Or(location.Terminal, t.Process.Identity), true, true
	}
	for _, t := range terminals {
		t.prefer(func(th *thread) bool { return th.location.Terminal.PID == 0 })
	}
	return progress
}

// weigh says what is known of a thread that no terminal was settled on.
func (th *thread) weigh(terminals []*terminal) {
	var possible []*terminal
	for _, t := range terminals {
		// A terminal with no candidate may show a list of threads, or one that nothing tied it to.
		if !t.settled && (slices.Contains(t.candidates, th) || len(t.candidates) == 0 && t.connectsTo(th)) {
			possible, th.location.Possible = append(possible, t), append(th.location.Possible, t.Process.Identity)
		}
	}
	lastUsed := func(th *thread) time.Time { return cmp.Or(th.Activity.Since, th.created) }
	switch len(possible) {
	case 0:
		// An app's threads have no terminal, and are in use all the same.
		th.location.Background = th.fromTerminal || th.Activity.NoConversation && !th.Recognition.Private
		th.location.Deserted = th.fromTerminal && th.Recognition.Part == agents.Server
	case 1:
		th.location.Background = slices.ContainsFunc(possible[0].candidates, func(other *thread) bool {
			return lastUsed(other).After(lastUsed(th))
		})
	}
}
