package agents

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

// Agent makes an agent of a source, which the config has checked.
func (s Source) Agent() Agent {
	d := Definition{Name: s.Name, Places: s.places, WritesClaims: true}
	if len(s.Resume) > 0 {
		d.Resume = s.resume
	} else {
		d.WhyNoResume = func(locks.Conversation) *Obstacle {
			return &Obstacle{Reason: "its source has no resume command", Hint: "add `resume` to that [[source]] in the config"}
		}
	}
	return newDefined(d)
}

func (s Source) places(Search) []locks.Place {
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

func (s Source) parse(c locks.Content) []locks.Claim {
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
	claim.NamePID, claim.Written = AsPID(field(FromName).Str), locks.Time(field(s.Time))
	claim.Conversation = locks.Conversation{SessionID: AsSessionID(field(s.SessionID).String()), Cwd: AsFolder(field(s.Folder).Str)}
	claim.Activity.Name = locks.Excerpt(field(s.Title).Str)
	return []locks.Claim{claim}
}

// resume puts nothing into the configured argv but a valid id and an absolute path, neither of which can pass for a flag.
func (s Source) resume(c locks.Conversation, home string, _ *locks.Reader) (proc.Command, error) {
	if s.Folder == "" {
		c.Cwd = home
	}
	argv := slices.Clone(s.Resume)
	for i := 1; i < len(argv); i++ {
		argv[i] = strings.NewReplacer("{session_id}", c.SessionID, "{folder}", c.Cwd).Replace(argv[i])
	}
	return proc.Command{Argv: argv, Dir: c.Cwd}, nil
}
