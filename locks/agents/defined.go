package agents

import (
	"fmt"
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

// New makes an agent of a definition. It panics if the definition is incomplete, or reads a variable that it does not declare.
func New(d Definition) Agent {
	if err := d.check(); err != nil {
		panic(fmt.Sprintf("the definition of the agent %q is wrong: %v", d.Name, err))
	}
	a := newDefined(d)
	a.rehearse()
	if d.WrittenSince != nil {
		return recordKeeper{a}
	}
	return a
}

// defined implements Agent and RecordChecker. Where its definition has no function, it answers as Plain does.
type defined struct {
	def    Definition
	traits Traits
}

func newDefined(d Definition) *defined {
	settings := d.Settings
	if d.Profile.Variable != "" {
		settings = append([]string{d.Profile.Variable}, settings...)
	}
	return &defined{def: d, traits: Traits{
		Programs: d.Programs.Executables, NamedByVersion: d.Programs.VersionsFolder != "",
		Settings: settings, Marks: d.Marks.names(), WritesClaims: d.WritesClaims,
		ExitTellsTerm: d.ExitTellsTerm, Resumes: d.Resume != nil, PathFolder: d.Marks.PathFolder,
	}}
}

// rehearse calls each function that reads variables, so that an undeclared variable fails now and not during a scan.
func (a *defined) rehearse() {
	a.Root("/", nil)
	a.Places(Site{Home: "/", Files: &locks.Reader{}})
	for _, name := range a.def.Programs.Executables {
		a.Recognise(proc.Program{Exe: "/" + name, Argv: []string{name}})
	}
	for _, name := range a.def.Programs.Packages {
		a.Recognise(proc.Program{Exe: "/node", Argv: []string{"node", "cli.js"}, Script: "/" + name + "/cli.js"})
	}
}

func (a *defined) Name() string { return a.def.Name }

func (a *defined) Traits() Traits { return a.traits }

func (a *defined) Root(home string, env Env) string {
	switch profile := a.def.Profile; {
	case a.def.Root != nil:
		return a.def.Root(home, Vars{a, env})
	case profile.Variable != "":
		return Vars{a, env}.Folder(profile.Variable, profile.Under(home))
	case profile.Default != "":
		return profile.Under(home)
	}
	return ""
}

func (a *defined) Places(site Site) []locks.Place {
	if a.def.Places == nil {
		return nil
	}
	return a.def.Places(Search{site, Vars{a, site.Env}})
}

func (a *defined) Recognise(p proc.Program) (Recognition, bool) {
	if !a.def.Programs.match(p) {
		return Recognition{}, false
	}
	return a.def.Classify(Process{p, Vars{a, p.Env}})
}

func (a *defined) Mark(env Env) (Mark, bool) { return a.def.Marks.read(env) }

func (a *defined) Describe(c locks.Conversation, look Look) locks.Summary {
	if look.Screen == nil {
		look.Screen = func() []string { return nil }
	}
	if a.def.Describe == nil {
		return locks.Summary{}
	}
	if look.Now.IsZero() {
		look.Now = time.Now()
	}
	return a.def.Describe(c, look)
}

func (a *defined) Find(root, prefix string, files *locks.Reader) []locks.Conversation {
	if a.def.Find == nil {
		return nil
	}
	return a.def.Find(root, prefix, files)
}

func (a *defined) Calls(root string, since time.Time) []Call {
	if a.def.Calls == nil {
		return nil
	}
	return a.def.Calls(root, since)
}

func (a *defined) CheckRecords(root, prefix string, files *locks.Reader) error {
	if a.def.CheckRecords == nil {
		return nil
	}
	return a.def.CheckRecords(root, prefix, files)
}

func (a *defined) Stopper(c locks.Conversation, daemon int, home string) (*Stopper, error) {
	if a.def.Stopper == nil {
		return nil, nil
	}
	return a.def.Stopper(c, daemon, home)
}

func (a *defined) Resume(c locks.Conversation, home string, files *locks.Reader) (proc.Command, error) {
	switch {
	case a.def.Resume != nil:
		return a.def.Resume(c, home, files)
	case a.def.WhyNoResume != nil:
		return proc.Command{}, a.def.WhyNoResume(c)
	}
	return Plain{}.Resume(c, home, files)
}

func (a *defined) Failure(c locks.Conversation, files *locks.Reader) string {
	if a.def.Failure == nil {
		return ""
	}
	return a.def.Failure(c, files)
}

func (a *defined) Control() Control { return a.def.Control }

// recordKeeper is an agent whose definition has WrittenSince.
type recordKeeper struct{ *defined }

func (k recordKeeper) WrittenSince(root, cwd string, since time.Time, files *locks.Reader) []locks.Written {
	return k.def.WrittenSince(root, cwd, since, files)
}
