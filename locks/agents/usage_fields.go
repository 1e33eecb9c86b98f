package agents

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// mostTokens is far above any real count, and far below what could make a sum overflow.
const mostTokens = 1e12

// TokenCount reads a number of tokens. Whatever cannot be one is 0.
func TokenCount(value gjson.Result) int64 {
	if value.Num < 0 || value.Num > mostTokens {
		return 0
	}
	return int64(value.Num)
}

// TokensOfPrompt is for a record whose count of the prompt includes what was read from the cache and written to it.
func TokensOfPrompt(prompt, output, cacheRead, cacheWrite int64) Tokens {
	return Tokens{Input: max(0, prompt-cacheRead-cacheWrite), Output: output, CacheRead: cacheRead, CacheWrite: cacheWrite}
}

// WithReasoning adds reasoning to the output, unless the output has it already. That differs between providers and versions,
// and the total that the record states tells which. The total is 0 if the record has none.
func (t Tokens) WithReasoning(reasoning, total int64) Tokens {
	if total > t.Total() || reasoning > t.Output {
		t.Output += reasoning
	}
	return t
}

// AddCall keeps a call that used tokens. One that has no key or no time cannot be counted once, and is a problem.
func (f *UsageFound) AddCall(call ModelCall) {
	const incomplete = "a call has no id or no time, so it is not counted"
	switch {
	case call.Total() == 0:
	case call.Key != "" && !call.Time.IsZero():
		f.Calls = append(f.Calls, call)
	case !slices.Contains(f.Problems, incomplete):
		f.Problems = append(f.Problems, incomplete)
	}
}

// FilesUnder lists the files at any depth below a folder whose names have one of the endings.
func FilesUnder(dir string, endings ...string) (paths []string) {
	// The slash makes the walk follow a folder that is a symbolic link.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, _ error) error {
		hasEnding := func(ending string) bool { return strings.HasSuffix(path, ending) }
		if entry != nil && !entry.IsDir() && slices.ContainsFunc(endings, hasEnding) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// InSubfolders is the path that a name has in each subfolder of a folder, whether or not it exists there.
func InSubfolders(dir, name string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name(), name))
		}
	}
	return paths
}

// Dollars reads an agent's own figure for a call's cost. Whatever cannot be one is 0.
func Dollars(value gjson.Result) float64 {
	const dearest = 1e6
	if value.Num < 0 || value.Num > dearest {
		return 0
	}
	return value.Num
}
