//go:build realagents

// Package realagents tests the built agentwall against real agents,
// offline and with a mock model. It needs Linux,
// root, npm, tmux and unshare:
//
//	go test -tags realagents ./ui/cli/realagents
//
// REALAGENTS_ALL adds the agents that are large or slow.
// REALAGENTS_CACHE names the npm prefix that holds the agents, and
// REALAGENTS_VERSIONS tries other versions, as in "claude=latest codex=0.178.0".
package realagents

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// built holds agentwall, for the length of one run.
var built string

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "mcp-server":
		mcpServer()
	case "launcher":
		launcher(os.Args[1], os.Args[2:])
	default:
		m.Run()
		_ = os.RemoveAll(built)
	}
}

// prepare installs the agents and builds agentwall, and returns the agents' npm prefix.
var prepare = sync.OnceValues(func() (prefix string, err error) {
	if prefix = os.Getenv("REALAGENTS_CACHE"); prefix == "" {
		if prefix, err = os.UserCacheDir(); err != nil {
			return "", err
		}
		prefix = filepath.Join(prefix, "agentwall-realagents")
	}
	if prefix, err = filepath.Abs(prefix); err != nil {
		return "", err
	}
	if err = install(prefix, os.Getenv("REALAGENTS_VERSIONS")); err != nil {
		return "", err
	}
	if built, err = os.MkdirTemp("", "realagents"); err != nil {
		return "", err
	}
	return prefix, succeed(exec.Command("go", "build", "-buildvcs=false", "-o", built, "agentwall"))
})

func install(prefix, overrides string) error {
	versions := map[string]string{}
	for _, pair := range strings.Fields(overrides) {
		name, version, _ := strings.Cut(pair, "=")
		if version == "" || !slices.ContainsFunc(kinds, func(k kind) bool { return k.name == name }) {
			return fmt.Errorf("REALAGENTS_VERSIONS has %q: write AGENT=VERSION, such as claude=latest", pair)
		}
		versions[name] = version
	}
	for _, k := range kinds {
		if err := k.install(prefix, cmp.Or(versions[k.name], k.version), os.Getenv("PATH")); err != nil {
			return err
		}
	}
	return installCcusage(prefix)
}

// installCcusage adds a second opinion on tokens. Its binary comes without the right to run it.
func installCcusage(prefix string) error {
	ccusage := kind{name: "ccusage", pkg: "ccusage"}
	if err := ccusage.install(prefix, "20.0.24", os.Getenv("PATH")); err != nil {
		return err
	}
	binaries, err := filepath.Glob(filepath.Join(prefix, "lib/node_modules/ccusage/node_modules/@ccusage/*/bin/ccusage"))
	for _, binary := range binaries {
		err = errors.Join(err, os.Chmod(binary, 0o755))
	}
	return err
}

// install unpacks the npm package. Its link script runs with the node on a path.
func (k kind) install(prefix, version, path string) error {
	dir, unfinished := filepath.Join(prefix, "lib/node_modules", k.pkg), filepath.Join(prefix, k.name+".unfinished")
	manifest, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	if _, err := os.Stat(unfinished); err != nil && gjson.GetBytes(manifest, "version").Str == version {
		return nil
	}
	if err := os.MkdirAll(unfinished, 0o755); err != nil {
		return err
	}
	if err := succeed(exec.Command("npm", "install", "--global", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", prefix, k.pkg+"@"+version)); err != nil {
		return err
	}
	if k.link != "" {
		// The script only puts in place a binary that npm has unpacked, so it gets no network.
		cmd := isolated("node", k.link)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + unfinished, "PATH=" + path}
		if err := succeed(cmd); err != nil {
			return err
		}
	}
	return os.RemoveAll(unfinished)
}

func succeed(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
