package proctest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Lost lists the values of some JSON that another lacks.
func Lost(path string, stored, read gjson.Result) (paths []string) {
	switch {
	case stored.IsObject():
		for key, value := range stored.Map() {
			paths = append(paths, Lost(path+"."+key, value, read.Map()[key])...)
		}
	case stored.IsArray():
		for i, value := range stored.Array() {
			paths = append(paths, Lost(path+"."+strconv.Itoa(i), value, read.Get(strconv.Itoa(i)))...)
		}
	case stored.Raw != read.Raw:
		return []string{path}
	}
	return paths
}

// OpensWhole copies a fixture from testdata/state into a new state folder. There rewrite must read it and write it back, with
// no value lost. T is the type that is stored. The fixture must have each of its fields, so a new field needs an example.
func OpensWhole[T any](t *testing.T, name string, rewrite func(stateDir string)) {
	t.Helper()
	dir := t.TempDir()
	Must(t, os.CopyFS(dir, os.DirFS("testdata/state")))
	stored, err := os.ReadFile(filepath.Join(dir, name))
	Must(t, err)
	for _, field := range fieldNames(reflect.TypeFor[T](), map[reflect.Type]bool{}) {
		if !strings.Contains(string(stored), strconv.Quote(field)+":") {
			t.Errorf("%s has no example of the field %q", name, field)
		}
	}
	rewrite(dir)
	written, err := os.ReadFile(filepath.Join(dir, name))
	if Must(t, err); string(written) == string(stored) {
		t.Errorf("%s was not written again", name)
	}
	if lost := Lost("", gjson.ParseBytes(stored), gjson.ParseBytes(written)); lost != nil {
		t.Errorf("%s lost %v", name, lost)
	}
}

// fieldNames lists the JSON names of a type's fields, and of those inside them.
func fieldNames(of reflect.Type, seen map[reflect.Type]bool) (names []string) {
	if seen[of] || of.Implements(reflect.TypeFor[json.Marshaler]()) {
		return nil
	}
	seen[of] = true
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return fieldNames(of.Elem(), seen)
	case reflect.Struct:
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" {
				names = append(names, name)
			}
			if name != "-" && (field.IsExported() || field.Anonymous) {
				names = append(names, fieldNames(field.Type, seen)...)
			}
		}
	}
	return names
}
