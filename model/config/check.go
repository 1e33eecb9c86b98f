package config

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"agentwall/model"
)

// checker keeps the first mistake among values that are valid TOML.
type checker struct {
	text, home string
	// entry is the number of the [[table]] that is being checked, from 1.
	entry int
	err   error
}

func (c *checker) require(ok bool, key, what string) {
	if !ok && c.err == nil {
		c.err = mistake(c.lineOf(key), key, what)
	}
}

// path makes a path absolute, with ~ for the home.
func (c *checker) path(key, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = c.home + path[1:]
	}
	c.require(filepath.IsAbs(path), key, "want a path that starts with / or ~/")
	return filepath.Clean(path)
}

func (c *checker) paths(key string, paths []string) {
	for i, path := range paths {
		paths[i] = c.path(key, path)
	}
}

// lineOf finds a dotted key. For one that is missing it gives its table's line.
func (c *checker) lineOf(key string) int {
	var parser unstable.Parser
	parser.Reset([]byte(c.text))
	table, entries, fallback := "", map[string]int{}, 1
	for parser.NextExpression() {
		node, name, line := parser.Expression(), "", 0
		for parts := node.Key(); parts.Next(); {
			name, line = name+string(parts.Node().Data)+".", parser.Shape(parts.Node().Raw).Start.Line
		}
		if node.Kind == unstable.KeyValue {
			name = table + name
		} else if table = name; node.Kind == unstable.ArrayTable {
			entries[table]++
		}
		switch {
		case entries[table] != 0 && entries[table] != c.entry:
		case name == key+".":
			return line
		case strings.HasPrefix(key, name):
			fallback = line
		}
	}
	return fallback
}

// ValidHost reports a name that ssh cannot take for an option, and that a shell in its config cannot run.
func ValidHost(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@:%+"
	return name != "" && name[0] != '-' && strings.Trim(name, allowed) == "" && !strings.HasPrefix(name, model.UserVia)
}
