package layout

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

// mutant is the program with one expression of one function changed.
type mutant struct {
	expr ast.Expr
	// change is a function of switchSource, which is wrapped around the expression.
	change string
}

// switchSource is added to each mutated package. AGENTWALL_MUTANT picks the one change that takes effect.
const switchSource = `
import ("os"; "strconv")

var runningMutant, _ = strconv.Atoi(os.Getenv("AGENTWALL_MUTANT"))

func forcedTrue(mutant int, value bool) bool  { return value || mutant == runningMutant }
func forcedFalse(mutant int, value bool) bool { return value && mutant != runningMutant }
func cappedAtOne(mutant, count int) int       { if mutant == runningMutant { return min(count, 1) }; return count }
func leftOut(mutant int, flag uint) uint      { if mutant == runningMutant { return 0 }; return flag }
`

// mutate makes the mutants of a function:
//   - each condition is forced true, and forced false;
//   - each operand of && and of || is taken out;
//   - a switch on a length never sees more than one;
//   - a rename may replace a file.
func mutate(function *ast.FuncDecl) (mutants []mutant) {
	seen := map[ast.Expr]bool{}
	// within is the operator that expr is an operand of, or token.ILLEGAL for a whole condition.
	var condition func(expr ast.Expr, within token.Token)
	condition = func(expr ast.Expr, within token.Token) {
		expr = ast.Unparen(expr)
		if name, ok := expr.(*ast.Ident); seen[expr] || ok && (name.Name == "true" || name.Name == "false") {
			return
		}
		seen[expr] = true
		operator, operands := logicalOperands(expr)
		// Taking out one operand is the smaller change, so a whole && is not also forced true, nor a whole || false.
		if within != token.LOR && operator != token.LAND {
			mutants = append(mutants, mutant{expr, "forcedTrue"})
		}
		if within != token.LAND && operator != token.LOR {
			mutants = append(mutants, mutant{expr, "forcedFalse"})
		}
		for _, operand := range operands {
			condition(operand, operator)
		}
	}
	ast.PreorderStack(function, nil, func(node ast.Node, stack []ast.Node) bool {
		for _, expr := range conditionsOf(node, stack) {
			condition(expr, token.ILLEGAL)
		}
		switch node := node.(type) {
		case *ast.SwitchStmt:
			if call, ok := node.Tag.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "len" {
				mutants = append(mutants, mutant{call, "cappedAtOne"})
			}
		case *ast.SelectorExpr:
			if node.Sel.Name == "RENAME_NOREPLACE" {
				mutants = append(mutants, mutant{node, "leftOut"})
			}
		}
		return true
	})
	return mutants
}

// logicalOperands splits an && or an ||. For any other expression the operator is token.ILLEGAL.
func logicalOperands(expr ast.Expr) (token.Token, []ast.Expr) {
	if binary, ok := expr.(*ast.BinaryExpr); ok && (binary.Op == token.LAND || binary.Op == token.LOR) {
		return binary.Op, []ast.Expr{binary.X, binary.Y}
	}
	return token.ILLEGAL, nil
}

// conditionsOf finds what an if or a case tests, what a predicate returns, and any other comparison, &&, || or !.
func conditionsOf(node ast.Node, stack []ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.IfStmt:
		return []ast.Expr{node.Cond}
	case *ast.CaseClause:
		if parent, ok := stack[len(stack)-2].(*ast.SwitchStmt); ok && parent.Tag == nil {
			return node.List
		}
	case *ast.ReturnStmt:
		return booleanResults(node, stack)
	case *ast.UnaryExpr:
		if node.Op == token.NOT {
			return []ast.Expr{node}
		}
	case *ast.BinaryExpr:
		loop, inLoop := stack[len(stack)-1].(*ast.ForStmt)
		if node.Op.Precedence() <= token.EQL.Precedence() && (!inLoop || loop.Cond != node) {
			return []ast.Expr{node}
		}
	}
	return nil
}

func booleanResults(statement *ast.ReturnStmt, stack []ast.Node) (results []ast.Expr) {
	signature := stack[0].(*ast.FuncDecl).Type
	for _, node := range stack {
		if literal, ok := node.(*ast.FuncLit); ok {
			signature = literal.Type
		}
	}
	if len(statement.Results) == 0 || len(statement.Results) != signature.Results.NumFields() {
		return nil
	}
	position := 0
	for _, field := range signature.Results.List {
		next := position + max(1, len(field.Names))
		if types.ExprString(field.Type) == "bool" {
			results = append(results, statement.Results[position:next]...)
		}
		position = next
	}
	return results
}

// program is the module's source for Linux, where the mutants run.
type program struct {
	positions *token.FileSet
	// files has the files of each package, without its tests.
	files map[string][]*ast.File
	// testPackages has the packages that declare a test of each name.
	testPackages map[string][]string
}

func parseProgram(t *testing.T) program {
	t.Helper()
	p := program{token.NewFileSet(), map[string][]*ast.File{}, map[string][]string{}}
	linux := build.Default
	linux.GOOS = "linux"
	proctest.Must(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasPrefix(name, ".") {
			return err
		}
		dir := path.Dir(name)
		if built, err := linux.MatchFile(dir, path.Base(name)); !built {
			return err
		}
		file, err := parser.ParseFile(p.positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if !strings.HasSuffix(name, "_test.go") {
			p.files[dir] = append(p.files[dir], file)
			return nil
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				p.testPackages[function.Name.Name] = append(p.testPackages[function.Name.Name], dir)
			}
		}
		return nil
	}))
	return p
}

// functions finds a function as "name" or "receiver.name". The name of a variable that lists functions stands for them all.
func (p program) functions(dir, name string) ([]*ast.FuncDecl, error) {
	var found []*ast.FuncDecl
	for _, file := range p.files[dir] {
		for _, declaration := range file.Decls {
			switch declaration := declaration.(type) {
			case *ast.FuncDecl:
				if declaration.Name.Name == name || receiverOf(declaration)+"."+declaration.Name.Name == name {
					found = append(found, declaration)
				}
			case *ast.GenDecl:
				if list := listNamed(declaration, name); list != nil {
					return p.listedFunctions(dir, list)
				}
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s has no function %s: if it was renamed or moved, change its entry in guards_test.go", dir, name)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%s has %d functions called %s: write it as receiver.%s in guards_test.go", dir, len(found), name, name)
}

func (p program) listedFunctions(dir string, list *ast.CompositeLit) (all []*ast.FuncDecl, err error) {
	for _, element := range list.Elts {
		found, err := p.functions(dir, types.ExprString(element))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func receiverOf(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return ""
	}
	return strings.TrimPrefix(types.ExprString(function.Recv.List[0].Type), "*")
}

func listNamed(declaration *ast.GenDecl, name string) *ast.CompositeLit {
	for _, spec := range declaration.Specs {
		if variable, ok := spec.(*ast.ValueSpec); ok && variable.Names[0].Name == name && len(variable.Values) == 1 {
			list, _ := variable.Values[0].(*ast.CompositeLit)
			return list
		}
	}
	return nil
}

// number tells a mutant from all others in the program. It is never 0, which runs the program unchanged.
func (m mutant) number(all []mutant) int { return slices.Index(all, m) + 1 }

func (p program) describe(m mutant) string {
	at := p.positions.Position(m.expr.Pos())
	return fmt.Sprintf("%s:%d: %s(%s)", at.Filename, at.Line, m.change, types.ExprString(m.expr))
}

// writeOverlay writes the source with every mutant behind the switch, and returns the file for go's -overlay.
func (p program) writeOverlay(t *testing.T, all []mutant) string {
	t.Helper()
	inserts := map[string]map[int]string{}
	// An expression comes before its operands, so the calls nest in the right order.
	for _, m := range all {
		from, to := p.positions.Position(m.expr.Pos()), p.positions.Position(m.expr.End())
		if inserts[from.Filename] == nil {
			inserts[from.Filename] = map[int]string{}
		}
		inserts[from.Filename][from.Offset] += fmt.Sprintf("%s(%d, ", m.change, m.number(all))
		inserts[from.Filename][to.Offset] += ")"
	}
	dir, replacements := t.TempDir(), map[string]string{}
	write := func(name string, text []byte) string {
		name = filepath.Join(dir, strings.ReplaceAll(name, "/", "-"))
		proctest.Must(t, os.WriteFile(name, text, 0o600))
		return name
	}
	for name, insertAt := range inserts {
		text, err := os.ReadFile(name)
		proctest.Must(t, err)
		for _, offset := range slices.Backward(slices.Sorted(maps.Keys(insertAt))) {
			text = slices.Insert(text, offset, []byte(insertAt[offset])...)
		}
		replacements[name] = write(name, text)
		switchFile := path.Join(path.Dir(name), "mutant_switch.go")
		replacements[switchFile] = write(switchFile, []byte("package "+p.files[path.Dir(name)][0].Name.Name+switchSource))
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{replacements})
	proctest.Must(t, err)
	return write("overlay.json", index)
}

func TestMutateChangesEveryConditionOnce(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "", `package p
		func f() (int, bool) {
			if a || b && !c {
				return n, true
			}
			switch {
			case d():
				named := x < y
			}
			switch len(found) {
			case 1:
				sort(func() int { return x + y })
			}
			for i := 0; i < n; i++ {}
			return n, ok
		}`, 0)
	proctest.Must(t, err)
	var got []string
	for _, m := range mutate(file.Decls[0].(*ast.FuncDecl)) {
		got = append(got, m.change+" "+types.ExprString(m.expr))
	}
	want := []string{
		"forcedTrue a || b && !c", "forcedFalse a", "forcedFalse b && !c", "forcedTrue b", "forcedTrue !c",
		"forcedTrue d()", "forcedFalse d()", "forcedTrue x < y", "forcedFalse x < y", "cappedAtOne len(found)",
		"forcedTrue ok", "forcedFalse ok",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
