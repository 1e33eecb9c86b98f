package cli_test

import (
	"encoding/base64"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"agentwall/proc"
	"agentwall/proc/proctest"
	"agentwall/ui/cli"
)

func commandsOffered(cmd *cobra.Command) []string {
	offered := []string{"command " + cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if offered = append(offered, "flag "+cmd.CommandPath()+" --"+f.Name); f.Shorthand != "" {
			offered = append(offered, "flag "+cmd.CommandPath()+" -"+f.Shorthand)
		}
	})
	for _, sub := range cmd.Commands() {
		offered = append(offered, commandsOffered(sub)...)
	}
	return offered
}

// With -update the list gains what is new. It never loses a line.
func TestWhatAReleaseOfferedIsStillOffered(t *testing.T) {
	const path = "testdata/offered.txt"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	offered := append(commandsOffered(cli.Root()), cli.Names()...)
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("a release had this, so it must stay: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(offered, promised...))))
	if *update {
		err = os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644)
	}
	if err != nil || !*update && len(all) != len(promised) {
		t.Errorf("%s lacks something new: run `go test ./ui/cli -run Release -update` (%v)", path, err)
	}
}

// testdata/format1 is a state folder as the first release wrote it, with its names changed.
func TestStateOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	const state, id = ".local/state/agentwall/", "97815849-2fe5-41cb-a497-2494912b247e"
	h := newHome(t)
	encode := func(path string) string { return base64.StdEncoding.EncodeToString([]byte(path)) }
	moved := strings.NewReplacer("/home/dev", h.Dir, encode("/home/dev/run/dead.pid"), encode(h.Path("run/dead.pid")), "0123456789abcdef0123456789abcdef", proc.ThisMachine().Name())
	stored, folder := map[string]string{}, os.DirFS("testdata/format1")
	if err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(folder, name)
			stored[name] = moved.Replace(string(text))
			h.Write(state+name, stored[name])
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}

	logged := slices.Collect(strings.Lines(h.run("log", "--json").exits(0).stdout))
	for event := range strings.Lines(stored["history.jsonl"]) {
		if !slices.ContainsFunc(logged, func(line string) bool { return proctest.Lost("", gjson.Parse(event), gjson.Parse(line)) == nil }) {
			t.Errorf("the log lacks all or part of %s", event)
		}
	}
	h.run("check", id).exits(10).prints(`state: down, killed by SIGKILL, make test`).prints(`flags: pinned`)
	h.run("check", "run:serve").exits(12).prints(`written on buildbox`)
	h.Write(proctest.Transcript(".claude", h.Path("proj"), id), "{}\n")
	h.run("resume", id, "--dry-run").exits(0).prints(`claude --resume ` + id + ` --model opus`)

	// Each of these rewrites the ledger.
	h.run("undo", "--yes").exits(0)
	h.run("pin", h.Claude(proctest.Claude{}).ID).exits(0)
	if info, err := os.Stat(h.Path("run/dead.pid")); err != nil || info.Mode() != 0o640 || h.Read("run/dead.pid") != "4194399\n" {
		t.Errorf("the reaped copy came back as %v, %v", info, err)
	}
	if paths := proctest.Lost("", gjson.Parse(stored["sessions.json"]).Map()["claude:"+id], gjson.Parse(h.Read(state + "sessions.json")).Map()["claude:"+id]); paths != nil {
		t.Errorf("the pinned session lost %v", paths)
	}
}
