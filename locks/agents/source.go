package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// source is a tool that the config describes.
type source struct {
	base
	Source
}

// WithSources lists the built-in agents, and one more for each source.
func WithSources(sources []Source) []Agent {
	all := All()
	for _, s := range sources {
		all = append(all, source{Source: s})
	}
	return all
}

// Names are the names that a source cannot have.
func Names() []string {
	names := []string{locks.PlainAgent}
	for _, agent := range All() {
		names = append(names, agent.Name())
	}
	return names
}

func (s source) Name() string { return s.Source.Name }

func (s source) Places(Site) []locks.Place {
	pattern, name := filepath.Dir(s.Glob), filepath.Base(s.Glob)
	dirs := []string{pattern}
	many := strings.ContainsAny(pattern, "*?[")
	if many {
		dirs, _ = filepath.Glob(pattern) // the config has checked the pattern
	}
	var places []locks.Place
	for _, dir := range dirs {
		places = append(places, locks.Place{Dir: dir, Kind: "lock", Sparse: many, Parse: s.parse, Match: func(file string) bool {
			matched, _ := filepath.Match(name, file)
			return matched
		}})
	}
	return places
}

func (s source) parse(c locks.Content) []locks.Claim {
	doc, flaw := locks.JSON(c)
	field := func(where string) gjson.Result {
		text, named := map[string]string{
			FromName: strings.TrimSuffix(c.Name(), filepath.Ext(c.Name())), FromFolder: filepath.Base(filepath.Dir(c.Path)),
		}[where]
		if named || where == "" {
			return gjson.Result{Type: gjson.String, Str: text}
		}
		return doc.Get(where)
	}
	claim := locks.PIDClaim(field(s.PID))
	switch {
	case s.PID == "":
		claim = locks.TextClaim(c.Text())
	case flaw != "" && !strings.HasPrefix(s.PID, "@"):
		claim = locks.Claim{Flaw: flaw}
	}
	claim.NamePID, claim.Written = pidIn(field(FromName).Str), locks.Time(field(s.Time))
	claim.Conversation = locks.Conversation{SessionID: sessionID(field(s.SessionID).String()), Cwd: folder(field(s.Folder).Str)}
	claim.Activity.Name = locks.Excerpt(field(s.Title).Str)
	return one(claim)
}

func (s source) Traits() Traits { return Traits{WritesClaims: true, Resumes: len(s.Source.Resume) > 0} }

// Resume puts nothing into the configured argv but a valid id and an absolute path, neither of which can pass for a flag.
func (s source) Resume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	if len(s.Source.Resume) == 0 {
		return proc.Command{}, &Obstacle{Reason: "its source has no resume command", Hint: "add `resume` to that [[source]] in the config"}
	}
	if s.Folder == "" {
		c.Cwd = home
	}
	argv := slices.Clone(s.Source.Resume)
	for i := 1; i < len(argv); i++ {
		argv[i] = strings.NewReplacer("{session_id}", c.SessionID, "{folder}", c.Cwd).Replace(argv[i])
	}
	return proc.Command{Argv: argv, Dir: c.Cwd}, nil
}
