package cli_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentwall/model/config"
	"agentwall/ui"
	"agentwall/ui/cli"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

const exitCodes = `
## Exit codes

| Code | Meaning |
|---|---|
| 0 | Done, or nothing to do; for check, live |
| 1 | Failed |
| 2 | A mistake in the command line or the config |
| 3 | Refused by a guard, or not confirmed |
| 10, 11, 12, 13 | For check: stale, reused PID, inconclusive, no such thing |
`

// sharedFlags are described once, with the dashboard.
var sharedFlags = regexp.MustCompile(`^(json|host|all-users|user)$`)

func commandPage(cmd *cobra.Command) string {
	var flags, shared []string
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if f.Value.Type() == "duration" && f.DefValue != "" {
			usage += " (default " + f.DefValue + ")"
		}
		if cmd.HasParent() && sharedFlags.MatchString(f.Name) {
			shared = append(shared, "`--"+f.Name+"`")
		} else if !f.Hidden {
			flags = append(flags, fmt.Sprintf("- `%s`: %s\n", name, usage))
		}
	})
	if len(shared) > 0 {
		flags = append(flags, "- also "+strings.Join(shared, ", ")+"\n")
	}
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	page := fmt.Sprintf("\n## %s\n\n%s\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"), about)
	if len(flags) > 0 {
		page += "\n" + strings.Join(flags, "")
	}
	if cmd.Example != "" {
		page += "\n```sh\n" + regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, "") + "\n```\n"
	}
	return page
}

func commandPages() string {
	root := cli.Root()
	pages := commandPage(root)
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			pages += commandPage(cmd)
		}
	}
	return pages + exitCodes
}

func keyTable() string {
	keys := ui.Keys()
	half := (len(keys) + 1) / 2
	keys = append(keys, ui.KeyHelp{})
	cell := func(key ui.KeyHelp) string {
		return regexp.MustCompile(`\S+`).ReplaceAllString(key.Keys, "`$0`") + " | " + strings.ReplaceAll(key.Help, "*", `\*`)
	}
	table := "| Key | Does | Key | Does |\n|---|---|---|---|\n"
	for i := range half {
		table += "| " + cell(keys[i]) + " | " + cell(keys[i+half]) + " |\n"
	}
	return table
}

func TestTheReferencesMatchTheCode(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	keys := regexp.MustCompile(`(?m)^\| Key \| Does .*\n(\|.*\n)+`)
	if !keys.Match(readme) {
		t.Fatal("the README has no table of keys")
	}
	man := "AGENTWALL 1\n===\n\n## NAME\n\nagentwall - watch and control the coding agents on a machine\n" + commandPages() + "\n## Keys\n\n"
	for _, key := range ui.Keys() {
		man += "- `" + key.Keys + "`: " + key.Help + "\n"
	}
	for path, want := range map[string]string{
		"README.md":        keys.ReplaceAllLiteralString(string(readme), keyTable()),
		"docs/commands.md": "# Commands\n\nThis page is made from the code. `--home`, `--dir` and `--workspace` go with every command. See also [JSON](json.md).\n" + commandPages(),
		"docs/agentwall.1": string(md2man.Render([]byte(strings.ReplaceAll(man, "\n## ", "\n# ")))),
	} {
		if path = "../../" + path; *update {
			err = os.WriteFile(path, []byte(want), 0o644)
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s has drifted from the code: run `go test ./ui/cli -run References -update` (%v)", path, err)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range cli.Root().Commands() {
		if !cmd.Hidden && !strings.Contains(cmd.Example, "agentwall "+cmd.Name()) {
			t.Errorf("%s has none", cmd.Name())
		}
	}
}

// anchorsOf lists the anchors that GitHub makes of a page's headings.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(text), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheDocsLinksAndConfigsHold(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	configs := 0
	for _, page := range append(pages, "../../README.md") {
		text, _ := os.ReadFile(page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(string(text), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", page, target)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s links to #%s in %s, which has no such heading", page, anchor, target)
			}
		}
		for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			configs++
			if _, err := config.Parse(example[1], "/home/dev"); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if configs == 0 {
		t.Error("no example of a config was found")
	}
}
