package cli

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"

	"agentwall/model"
	"agentwall/model/alert/metrics"
	"agentwall/model/config"
)

// Root is the tree of commands, for the manual.
func Root() *cobra.Command {
	root := (&app{version: "any"}).root()
	root.InitDefaultVersionFlag()
	return root
}

// Names lists every JSON field, config key and metric.
func Names() []string {
	names := fields("toml", "config ", reflect.TypeFor[config.Config](), nil)
	for _, root := range []struct {
		name string
		is   reflect.Type
	}{
		{"ls", reflect.TypeFor[model.Snapshot]()}, {"action", reflect.TypeFor[actionReport]()}, {"postmortem", reflect.TypeFor[model.Postmortem]()},
		{"doctor", reflect.TypeFor[diagnosis]()}, {"status", reflect.TypeFor[status]()},
	} {
		names = append(names, fields("json", "json "+root.name+" ", root.is, nil)...)
	}
	descriptions := make(chan *prometheus.Desc, 64)
	metrics.New(nil).Describe(descriptions)
	close(descriptions)
	for description := range descriptions {
		parts := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*?)\}`).FindStringSubmatch(description.String())
		names = append(names, "metric "+parts[1]+"{"+parts[2]+"}")
	}
	return names
}

// fields lists a type's tagged fields by their paths. A plan holds plans, so a type is not listed inside itself.
func fields(tag, prefix string, t reflect.Type, above []reflect.Type) (paths []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(above, t) {
		return nil
	}
	above = append(above, t)
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get(tag), ","); {
		case name == "" && field.Anonymous:
			paths = append(paths, fields(tag, prefix, field.Type, above)...)
		case name != "" && name != "-":
			paths = append(append(paths, prefix+name), fields(tag, prefix+name+".", field.Type, above)...)
		}
	}
	return paths
}
