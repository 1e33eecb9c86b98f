package realagents

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/builtin"
	"agentwall/proc/proctest"
)

var update = flag.Bool("update", false, "rewrite the table in docs/agents.md")

func TestTheTableOfAgentsIsWhatWasRecorded(t *testing.T) {
	const page = "../../../docs/agents.md"
	content, err := os.ReadFile(page)
	proctest.Must(t, err)
	place := regexp.MustCompile(`(?s)<!-- generated from the recordings -->\n(.*)<!-- end -->`).FindSubmatchIndex(content)
	if place == nil {
		t.Fatalf("%s has no place for the table", page)
	}
	want := slices.Concat(content[:place[2]], []byte(table(recordings(t))), content[place[3]:])
	if *update {
		proctest.Must(t, os.WriteFile(page, want, 0o644))
	} else if !slices.Equal(content, want) {
		t.Errorf("the table in %s is out of date: run `go test ./ui/cli/realagents -update`", page)
	}
}

// table has a row for each recording, with a note for each limit, and names the agents that have no recording.
func table(all []recording) string {
	var text strings.Builder
	text.WriteString("| Agent | Version |")
	for _, at := range steps {
		fmt.Fprintf(&text, " %s |", strings.ToUpper(string(at[:1]))+string(at[1:]))
	}
	fmt.Fprintf(&text, "\n|%s\n", strings.Repeat("---|", 2+len(steps)))

	var notes []string
	neverRun := slices.DeleteFunc(builtin.Names(), func(name string) bool { return name == locks.PlainAgent || name == agents.RunAgent })
	slices.SortFunc(all, func(a, b recording) int { return cmp.Compare(a.Label, b.Label) })
	for _, r := range all {
		neverRun = slices.DeleteFunc(neverRun, func(name string) bool { return name == r.Agent })
		variant := strings.TrimSuffix(strings.TrimPrefix(r.Label, r.Agent), "-"+r.Version)
		fmt.Fprintf(&text, "| `%s`%s | %s |", r.Agent, strings.ReplaceAll(variant, "-", " "), r.Version)
		for _, at := range steps {
			cell := "yes"
			if why, limited := r.Limits[at]; limited {
				if !slices.Contains(notes, why) {
					notes = append(notes, why)
				}
				if cell = "in part"; slices.Contains(r.Skipped, at) {
					cell = "no"
				}
				cell += fmt.Sprintf(" (%d)", slices.Index(notes, why)+1)
			}
			fmt.Fprintf(&text, " %s |", cell)
		}
		text.WriteString("\n")
	}
	text.WriteString("\n")
	for i, note := range notes {
		fmt.Fprintf(&text, "%d. %s\n", i+1, note)
	}
	slices.Sort(neverRun)
	fmt.Fprintf(&text, "\n**Never run through the story:** `%s`.\n", strings.Join(neverRun, "`, `"))
	return text.String()
}
