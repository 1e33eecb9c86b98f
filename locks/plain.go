package locks

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/proc"
)

// PlainAgent is the agent name of a pid or lock file that belongs to no known program.
const PlainAgent = "pidfile"

// dependencyFiles pin package versions. They are no claims, whatever they hold and wherever they lie.
var dependencyFiles = []string{
	"cargo.lock", "yarn.lock", "poetry.lock", "gemfile.lock", "composer.lock", "flake.lock", "uv.lock", "pipfile.lock",
	"bun.lock", "deno.lock", "mix.lock", "pubspec.lock", "podfile.lock", "pdm.lock", "pixi.lock", "chart.lock", "rebar.lock",
	"conan.lock", "renv.lock", "shard.lock", "paket.lock", "gopkg.lock", "glide.lock", "berksfile.lock", "buf.lock", "dvc.lock",
	"devbox.lock", "devenv.lock", "mise.lock", "stack.yaml.lock", "requirements.lock", "requirements-dev.lock", "symfony.lock",
	"module.bazel.lock", "brewfile.lock.json", "package-lock.json", "packages.lock.json", "composer.json", "package.json",
}

// PlainDir is a folder of plain pid and lock files.
func PlainDir(dir string) Place {
	return Place{Dir: dir, Kind: "pid file", Match: plainName, Parse: parsePlain, Check: checkJSON, Links: true, Required: true}
}

// PlainFile is one file that a person named, so its name need not look like a lock's.
func PlainFile(path string) Place {
	return Place{Dir: filepath.Dir(path), Name: filepath.Base(path), Kind: "pid file", Parse: parsePlain, Links: true}
}

func dependencyFile(name string) bool {
	return slices.ContainsFunc(dependencyFiles, func(known string) bool { return len(known) == len(name) && strings.EqualFold(known, name) })
}

func plainName(name string) bool {
	return pidName(name) || lockName(name) || strings.HasSuffix(name, ".json") || strings.HasPrefix(name, ".#")
}

func pidName(name string) bool {
	name = strings.ToLower(name)
	return name == "pid" || name == "pidfile" || strings.HasSuffix(name, ".pid") || strings.HasSuffix(name, ".pidfile") || strings.HasPrefix(name, "lck..")
}

func lockName(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".json")
	return pidName(name) || name == "wlock" || name == "singletonlock" || name == ".parentlock" ||
		slices.ContainsFunc([]string{"lock", "lck", "lockfile"}, func(word string) bool {
			return name == word || strings.HasSuffix(name, "."+word) || strings.HasSuffix(name, "-"+word)
		})
}

func parsePlain(c Content) []Claim {
	claim, ok := plainClaim(c)
	// Something that is not named as a lock must show a pid to count as one.
	if !ok || claim.Flaw != "" && !lockName(c.Name()) {
		return nil
	}
	claim.NamePID = numberInName(c.Name())
	if why := keptByItsProgram(c.Path); why != "" {
		claim.Removal.Never = why
	}
	claim.Lingers = true
	return []Claim{claim}
}

// checkJSON tells a broken JSON file, which may have been meant as a lock, from one that holds other data.
func checkJSON(c Content) error {
	if !c.Mode.IsRegular() || !strings.HasSuffix(c.Name(), ".json") {
		return nil
	}
	if !gjson.Valid(c.Text()) {
		return errors.New("skipped: it is not valid JSON")
	}
	if claim, doc := JSONClaim(c, "pid"); doc.Get("pid").Exists() && claim.Flaw != "" {
		return errors.New("skipped: its pid cannot be used")
	}
	return nil
}

func gitLock(path string) bool {
	return filepath.Base(path) == "index.lock" || strings.HasSuffix(path, ".lock") && strings.Contains(path, "/.git/")
}

// keptByItsProgram names the files that are unsafe to remove even with their owner gone.
func keptByItsProgram(path string) string {
	switch name := filepath.Base(path); {
	case name == "postmaster.pid":
		return "PostgreSQL uses it to find surviving backends, and clears it itself"
	case gitLock(path):
		return "git may be writing it"
	case name == "crush.lock", name == ".coordination.lock", name == "instances.json.lock", name == ".parentlock":
		return "its program locks this path, and a new file there would let a second holder in"
	}
	return ""
}

// numberInName may be a port and no pid. It only ever keeps a file from expiring.
func numberInName(name string) int {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(".-_#", r) }) {
		if pid, err := proc.ParsePID(word); err == nil && pid > 1 {
			return pid
		}
	}
	return 0
}
