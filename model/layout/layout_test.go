// Package layout holds the tests of the code's own shape: who imports whom, and who may signal or remove.
package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers are the packages from the top down. A package may import lower layers and its own family.
var layers = [][]string{
	{"."}, {"ui"}, {"model/fleet", "model/alert"}, {"model/run", "model/postmortem", "model/changes"}, {"model/act"}, {"model/watch"},
	{"model/bystander", "model/figures", "model/usage"}, {"model/scan", "model/rows"}, {"model/tree"}, {"model/world", "model/ledger", "model/project"},
	{"model/history", "model/config"}, {"model"}, {"locks"}, {"proc"},
}

func layerOf(dir string) (layer int, family string) {
	for i, families := range layers {
		for _, name := range families {
			if dir == name || name != "model" && strings.HasPrefix(dir, name+"/") {
				return i, name
			}
		}
	}
	return -1, ""
}

// sources parses every file that goes into the program, for any OS.
func sources(t *testing.T) map[string]*ast.File {
	t.Helper()
	t.Chdir("../..")
	files := map[string]*ast.File{}
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "proc/proctest/") {
			return err
		}
		files[name], err = parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatal(err)
	}
	return files
}

func TestImportsRunOneWay(t *testing.T) {
	for name, file := range sources(t) {
		layer, family := layerOf(path.Dir(name))
		if layer < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			inside, ours := strings.CutPrefix(imported, "agentwall/")
			below, theirs := layerOf(inside)
			if ours && (below <= layer && theirs != family || inside == "proc/proctest" || inside == "proc/fakekernel" || inside == "locks/agents/agenttest") {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
	}
}

// TestDerivingDoesNoIO lists the functions that the pure packages may call. The clock and the kernel are not among them.
func TestDerivingDoesNoIO(t *testing.T) {
	purePackages := []string{"cmp", "iter", "maps", "slices", "strconv", "strings", "model", "safetext", "tree", "world"}
	pureFunctions := []string{"fmt.Sprintf", "filepath.Base", "reflect.DeepEqual", "agents.ChosenRunName"}
	// These methods of an agent read its files.
	readingMethods := []string{"Places", "Describe", "Calls", "Stopper", "Resume", "Failure", "WrittenSince"}
	calls := 0
	for name, file := range sources(t) {
		if !slices.Contains([]string{"model/world", "model/rows", "model/tree"}, path.Dir(name)) {
			continue
		}
		imported := map[string]bool{}
		for _, spec := range file.Imports {
			imported[path.Base(strings.Trim(spec.Path.Value, `"`))] = true
		}
		for node := range ast.Preorder(file) {
			call, _ := node.(*ast.CallExpr)
			if call == nil {
				continue
			}
			called := types.ExprString(call.Fun)
			parts := strings.Split(called, ".")
			isPure := slices.Contains(purePackages, parts[0]) || slices.Contains(pureFunctions, called)
			if calls++; imported[parts[0]] && len(parts) > 1 && !isPure || slices.Contains(readingMethods, parts[len(parts)-1]) {
				t.Errorf("%s calls %s, which is not known to be free of I/O", name, called)
			}
		}
	}
	if calls == 0 {
		t.Error("no call was found, so this test sees nothing")
	}
}

func TestOnlyTheLedgerNamesItsFile(t *testing.T) {
	var naming []string
	for name, file := range sources(t) {
		for node := range ast.Preorder(file) {
			if text, ok := node.(*ast.BasicLit); ok && text.Value == `"sessions.json"` && !strings.HasPrefix(name, "locks/") {
				naming = append(naming, name)
			}
		}
	}
	if !slices.Equal(naming, []string{"model/ledger/stored.go"}) {
		t.Errorf("the ledger's file is named in %v", naming)
	}
}

func TestOnlyTheCoreSignalsAndRemoves(t *testing.T) {
	const ownState = "model/history/ model/run/name.go ui/demo/"
	allowed := map[string]string{
		"syscall.Kill": "proc/signal.go", "unix.Kill": "", "unix.Tgkill": "", "unix.PidfdSendSignal": "proc/handle_linux.go",
		"xnu.Signal": "proc/handle_darwin.go", "Process.Kill": "", "Process.Signal": "", "os.FindProcess": "",
		"proc.Signal": "proc/tether/ proc/fence/child_linux.go", "Kernel.Signal": "model/act/killer.go", "kernel.Signal": "", "Native.Signal": "",
		"locks.Remove": "model/act/", "locks.Restore": "model/act/", "locks.PutBack": "model/act/",
		"os.Remove": "proc/starter/ proc/terminal/screen_hardcopy.go locks/remove.go locks/restore.go " + ownState, "os.RemoveAll": "proc/probe/probe.go ui/demo/ model/changes/changes.go", "os.Rename": "locks/remove.go " + ownState,
		"unix.Unlink": "locks/remove.go", "syscall.Unlink": "", "unix.Unlinkat": "locks/remove.go",
	}
	seen := 0
	for name, file := range sources(t) {
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			owner, _ := selector.X.(*ast.Ident)
			if inner, ok := selector.X.(*ast.SelectorExpr); ok {
				owner = inner.Sel
			}
			if owner == nil {
				continue
			}
			if places, guarded := allowed[owner.Name+"."+selector.Sel.Name]; guarded {
				if seen++; !slices.ContainsFunc(strings.Fields(places), func(place string) bool { return strings.HasPrefix(name, place) }) {
					t.Errorf("%s uses %s.%s", name, owner.Name, selector.Sel.Name)
				}
			}
		}
	}
	if seen == 0 {
		t.Error("no guarded call was found, so this test sees nothing")
	}
}

func TestEveryPackageSaysWhatItIsFor(t *testing.T) {
	documented := map[string]bool{}
	for name, file := range sources(t) {
		documented[path.Dir(name)] = documented[path.Dir(name)] || file.Doc != nil
	}
	for dir, ok := range documented {
		if !ok {
			t.Errorf("%s has no package comment", dir)
		}
	}
}

func TestTheTopLevelHoldsNoOtherPackage(t *testing.T) {
	entries, _ := os.ReadDir("../..")
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && !slices.Contains([]string{"ui", "model", "proc", "locks", "docs", "dist"}, name) {
			t.Errorf("%s belongs under ui, model, proc or locks", name)
		}
	}
}
