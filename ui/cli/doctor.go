package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/fleet"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
	"agentwall/proc/units"
)

// diagnosis is what doctor reports.
type diagnosis struct {
	Version int    `json:"version"`
	System  system `json:"system"`
	// Failed names the checks that agentwall cannot do without, and that did not pass.
	Failed   []string        `json:"failed,omitempty"`
	Checks   []finding       `json:"checks"`
	Places   []placeReport   `json:"places"`
	Skipped  []model.Problem `json:"skipped"`
	Problems []model.Problem `json:"problems"`
}

type finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

type placeReport struct {
	Agent  string `json:"agent"`
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	Exists bool   `json:"exists"`
	Claims int    `json:"claims"`
	Shared string `json:"shared,omitempty"`
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Try what works on this machine, and show what is watched and what is skipped",
		Example: "  agentwall doctor\n  agentwall doctor --dir /run/myapp",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			local, err := a.openDespiteConfig()
			if err != nil {
				return err
			}
			d := a.diagnose(local)
			if err := d.prove(cmd.Context()); err != nil {
				return err
			}
			for i := range d.Checks {
				d.Checks[i].Detail = safetext.Lines(d.Checks[i].Detail)
			}
			if a.json {
				err = printJSON(a.out, d)
			} else {
				a.printDiagnosis(d)
			}
			if err == nil && len(d.Failed) > 0 {
				return &failure{exitFailed, "these checks failed: " + strings.Join(d.Failed, ", "), "put `agentwall doctor --json` in a bug report"}
			}
			return err
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) diagnose(local *fleet.Local) diagnosis {
	view := local.Look(scan.Query{Depth: scan.Full})
	_ = local.Record(view) // a state folder in trouble has its own finding
	d := diagnosis{Version: model.SnapshotVersion, Problems: view.Snapshot().Problems, Places: []placeReport{}, Skipped: skipped(view)}
	d.System = a.thisSystem()
	var watched []locks.Place
	for _, visited := range view.Places {
		path := filepath.Join(visited.Dir, visited.Name)
		_, err := os.Stat(path)
		// Of the very many folders that could hold a claim, only those that do are worth a line.
		if visited.Parse != nil && (!visited.Sparse || visited.Claims > 0) {
			d.Places = append(d.Places, placeReport{visited.Agent, visited.Kind, safetext.Clean(path), err == nil, visited.Claims, visited.Shared})
			watched = append(watched, visited.Place)
		}
	}
	d.Checks = []finding{
		{"agentwall", true, fmt.Sprintf("%s on %s (%s %s)", a.version, view.Snapshot().Host, view.Machine.OS, d.System.Kernel)},
		scopeFinding(local.Scope), a.configFinding(), stateFinding(local), folderFinding(watched),
		watcherFinding(local),
	}
	d.Checks = append(d.Checks, formatFindings(view)...)
	d.Checks = append(d.Checks, a.keyAgentFindings(local)...)
	if proc.Emulated() {
		d.Checks = append(d.Checks, finding{"kernel", false, emulatedKernel})
	}
	return d
}

const emulatedKernel = "there is no /proc/locks, as under gVisor: a claim that rests on a kernel lock alone is inconclusive, " +
	"and an exit status of 0 is taken as unknown"

func scopeFinding(scope scan.Scope) finding {
	if scope.Confined {
		return finding{"scope", true, scope.Home + ", and only processes whose HOME it is"}
	}
	return finding{"scope", true, scope.Home + ", your own processes, and the profiles that they use"}
}

func (a *app) configFinding() finding {
	if a.configMistake != nil {
		return finding{"config", false, a.configMistake.Error() + "; until that is mended, only doctor and run work, on the defaults"}
	}
	if _, err := os.Stat(a.configFile); err != nil {
		return finding{"config", true, "none at " + a.configFile + ", so the defaults hold"}
	}
	return finding{"config", true, a.configFile}
}

func stateFinding(local *fleet.Local) finding {
	dir := local.Store.Dir()
	if err := local.Store.Check(); err != nil {
		return finding{"state", false, err.Error()}
	}
	existing := dir
	for _, err := os.Stat(existing); os.IsNotExist(err); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if err := unix.Access(existing, unix.W_OK); err != nil {
		return finding{"state", false, fmt.Sprintf("%s cannot be written (%v), so reap and resume are refused", dir, err)}
	}
	if disk := new(unix.Statfs_t); unix.Statfs(existing, disk) == nil && disk.Blocks > 0 && disk.Bavail == 0 {
		return finding{"state", false, dir + " is on a full disk, so a watcher keeps its history in memory only"}
	}
	if local.Store.Interrupted() {
		return finding{"state", false, dir + " holds an unfinished reap; the next action or dashboard puts its files back"}
	}
	return finding{"state", true, dir}
}

func folderFinding(places []locks.Place) finding {
	watcher := locks.NewWatcher()
	defer watcher.Close()
	if problems := watcher.Sync(places); len(problems) > 0 {
		return finding{"folders", false, problems[0].Message}
	}
	return finding{"folders", true, "changes are noticed at once"}
}

func watcherFinding(local *fleet.Local) finding {
	if local.Store.Watching() {
		return finding{"watcher", true, "`agentwall watch` is running"}
	}
	return finding{"watcher", false, "none is running, so no alert is sent; see `agentwall watch --help`"}
}

// skipped lists the files in folders of plain locks that are not taken for claims, and the sessions outside the scope.
func skipped(view *rows.Result) []model.Problem {
	list, claimed, outside := []model.Problem{}, map[string]bool{}, 0
	for row := range view.EachRow() {
		for _, c := range row.Claims {
			claimed[c.File.Path] = true
		}
		if row.Outside && row.Status == model.Live {
			outside++
		}
	}
	for _, visited := range view.Places {
		if !visited.Required {
			continue
		}
		entries, _ := os.ReadDir(visited.Dir)
		for _, entry := range entries {
			why := "not named like a pid or lock file"
			if visited.Holds(entry.Name()) {
				why = "data, and no claim of ownership"
			}
			if path := filepath.Join(visited.Dir, entry.Name()); !claimed[path] {
				list = append(list, model.Problem{Path: redact.Text(safetext.Clean(path)), Message: why})
			}
		}
	}
	if outside > 0 {
		list = append(list, model.Problem{Message: units.Count(outside, "live session") + " of another user or home: read as evidence, never shown or touched"})
	}
	return list
}

func (a *app) printDiagnosis(d diagnosis) {
	for _, f := range d.Checks {
		mark := "note"
		if f.OK {
			mark = "ok"
		} else if slices.Contains(d.Failed, f.Name) {
			mark = "FAIL"
		}
		fmt.Fprintf(a.out, "%-4s %-9s %s\n", mark, f.Name, safetext.Clean(f.Detail))
	}
	fmt.Fprintln(a.out, "\nWatched:")
	var absent []string
	for _, p := range d.Places {
		if p.Exists {
			fmt.Fprintf(a.out, "  %s: %s\n", p.Path, joinWords(p.Agent, units.Count(p.Claims, p.Kind), p.Shared))
		} else if !slices.Contains(absent, p.Path) {
			absent = append(absent, p.Path)
		}
	}
	if len(absent) > 0 {
		fmt.Fprintf(a.out, "\nNot there yet, and picked up when they appear:\n  %s\n", strings.Join(absent, "\n  "))
	}
	for i, list := range [][]model.Problem{d.Skipped, d.Problems} {
		if len(list) > 0 {
			fmt.Fprintf(a.out, "\n%s:\n", []string{"Skipped", "Problems"}[i])
		}
		for _, item := range list {
			fmt.Fprintf(a.out, "  %s\n", item)
		}
	}
}
