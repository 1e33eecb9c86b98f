package agents

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/proc"
)

func TestAHalfWrittenDefinitionIsRefused(t *testing.T) {
	tool := Programs{Executables: []string{"tool"}}
	for want, d := range map[string]Definition{
		"Programs and Classify": {Classify: AlwaysHelper},
		"or neither":            {Programs: tool},
		"nothing would find it": {},
		"but no Places":         {Programs: tool, Classify: AlwaysHelper, WritesClaims: true},
		"no Profile or Root":    {Programs: tool, Classify: AlwaysHelper, Calls: Plain{}.Calls},
		"reads IN_ROOT":         {Programs: tool, Classify: AlwaysHelper, Root: func(_ string, env Vars) string { return env.Get("IN_ROOT") }},
		"reads IN_PLACES":       {Places: func(site Search) []locks.Place { return []locks.Place{{Dir: site.Env.Get("IN_PLACES")}} }},
		"reads IN_CLASSIFY":     {Programs: tool, Classify: func(p Process) (Recognition, bool) { return Recognition{}, p.Env.Get("IN_CLASSIFY") != "" }},
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("New panicked with %s", got)
				}
			}()
			d.Name = "tool"
			New(d)
		})
	}
}

func TestTraitsAndMatchingComeFromTheSameFields(t *testing.T) {
	var now time.Time
	d := Definition{
		Name: "tool", Profile: Profile{Variable: "TOOL_HOME", Default: ".tool"}, Marks: Marks{PID: "TOOL_PID", Presence: "BY=tool"},
		Programs: Programs{Executables: []string{"tool"}, VersionsFolder: "tool/versions"}, Classify: AlwaysHelper,
		Describe: func(_ locks.Conversation, look Look) locks.Summary { now = look.Now; return locks.Summary{} },
	}
	agent := New(d)
	traits := agent.Traits()
	if got := fmt.Sprint(traits.Settings, traits.Marks, traits.Resumes); got != "[TOOL_HOME] [TOOL_PID BY] false" {
		t.Errorf("traits: %s", got)
	}
	for exe, want := range map[string]bool{"/bin/tool": true, "/tool/versions/1.2": true, "/bin/other": false} {
		p := proc.Program{Exe: exe}
		if _, ok := agent.Recognise(p); ok != want || traits.NeedsArgs(p.Base()) != want {
			t.Errorf("%s: recognised %v, arguments read %v", exe, ok, traits.NeedsArgs(p.Base()))
		}
	}
	if _, ok := agent.Mark(Env{"BY": "another"}); ok {
		t.Error("another program's value was taken for the mark")
	}
	agent.Describe(locks.Conversation{}, Look{})
	if now.IsZero() {
		t.Error("Describe was given no time")
	}
	d.Resume = ByArguments{}.Resume
	if !New(d).Traits().Resumes {
		t.Error("an agent with Resume does not say that it resumes")
	}
}
