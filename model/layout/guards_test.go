package layout

import "slices"

// guard names functions that keep agentwall from harming a process or a file, and the tests that must notice when one is broken.
type guard struct {
	dir       string
	functions survivors
	// tests run in this order until one fails. They may be in any package.
	tests []string
}

// survivors has, for each function, the exact number of its mutants that the tests do not notice.
// A comment says what those are.
type survivors map[string]int

func in(dir string, functions survivors, tests ...string) guard { return guard{dir, functions, tests} }

var guards = slices.Concat(engineGuards, stopAndReapGuards, resumeAndControlGuards)
