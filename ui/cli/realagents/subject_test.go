//go:build realagents

package realagents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentwall/proc/proctest"
)

// condaFolder holds what comes from conda-forge, inside the cache.
const condaFolder = "conda"

// scenario plays in a box in which the subject is installed and set up.
func (s subject) scenario(t *testing.T, play func(b *box)) {
	t.Helper()
	if os.Getenv(mountsVariable) == "" {
		if s.optional && os.Getenv("REALAGENTS_ALL") == "" {
			t.Skip("this agent is installed and run only if REALAGENTS_ALL is set")
		}
		s.fetch(t, needBox(t))
	}
	scenario(t, func(b *box) {
		b.setUp(s)
		play(b)
	})
}

// fetching keeps two installs out of one folder.
var fetching sync.Mutex

// fetch installs the subject, unless the cache has it.
func (s subject) fetch(t *testing.T, cache string) {
	t.Helper()
	fetching.Lock()
	defer fetching.Unlock()
	conda := filepath.Join(cache, condaFolder)
	for spec, wanted := range map[string]bool{"nodejs=24": s.newNode, s.conda + "=" + s.version: s.conda != ""} {
		if have, _ := filepath.Glob(filepath.Join(conda, "conda-meta", strings.Replace(spec, "=", "-", 1)+"[-.]*")); !wanted || have != nil {
			continue
		}
		verb := "install"
		if _, err := os.Stat(conda); err != nil {
			verb = "create"
		}
		err := succeed(exec.Command(proctest.Need(t, "micromamba"), verb, "--yes", "--prefix", conda, "--channel", "conda-forge", spec))
		if err != nil {
			t.Fatal(err)
		}
	}
	if s.pkg != "" && s.folder != "" {
		path := os.Getenv("PATH")
		if s.newNode {
			path = filepath.Join(conda, "bin") + ":" + path
		}
		if err := s.install(filepath.Join(cache, s.folder), s.version, path); err != nil {
			t.Fatal(err)
		}
	}
}

// setUp puts a subject on the PATH, with its variables and settings.
func (b *box) setUp(s subject) {
	b.Helper()
	bin := filepath.Join(agentsDir, s.folder, "bin")
	path := bin + ":" + os.Getenv("PATH")
	if s.newNode {
		b.must(os.WriteFile(filepath.Join(binDir, s.name), fmt.Appendf(nil, "#!/bin/sh\nexec node %s/%s \"$@\"\n", bin, s.name), 0o755))
		path = binDir + ":" + path
	}
	if s.newNode || s.conda != "" {
		path = filepath.Join(agentsDir, condaFolder, "bin") + ":" + path
	}
	b.must(os.Setenv("PATH", path))
	b.env = append(b.env, "PATH="+path)
	if s.variables != nil {
		b.env = append(b.env, s.variables(b.url)...)
	}
	if s.settings != nil {
		b.write(s.settings(b.url))
	}
}

// open starts a subject in a folder.
func (b *box) open(s subject, dir string) *agent {
	b.Helper()
	if s.launch != nil {
		return s.launch(b, dir)
	}
	return b.start(s.kind, dir, s.args...)
}
