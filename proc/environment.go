package proc

import (
	"maps"
	"slices"
	"strings"
)

// EnvMap turns NAME=VALUE pairs into a map. As with getenv, the first of a name wins.
func EnvMap(pairs []string) map[string]string {
	env := make(map[string]string, len(pairs))
	for _, pair := range slices.Backward(pairs) {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

// EnvList is the opposite of EnvMap.
func EnvList(env map[string]string) []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+"="+env[name])
	}
	return pairs
}

// WholeEnvironment is every variable that a process was started with, secrets included. It is nil if that cannot be read.
func WholeEnvironment(id Identity) map[string]string {
	pairs := parseArgv(environBlock(id.PID))
	if len(pairs) == 0 || !Running(id) {
		return nil
	}
	return EnvMap(pairs)
}
