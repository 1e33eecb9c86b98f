package locks

import (
	"cmp"
	"encoding/binary"
	"io/fs"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agentwall/model"
)

// PlainAgent is the agent name of a pid or lock file that belongs to no known program.
const PlainAgent = "pidfile"

// dependencyFiles pin package versions. They are no claims, whatever they hold.
var dependencyFiles = []string{
	"cargo.lock", "yarn.lock", "poetry.lock", "gemfile.lock", "composer.lock", "flake.lock", "uv.lock", "pipfile.lock",
	"bun.lock", "deno.lock", "mix.lock", "pubspec.lock", "podfile.lock", "pdm.lock", "pixi.lock", "chart.lock", "rebar.lock",
	"conan.lock", "renv.lock", "shard.lock", "paket.lock", "gopkg.lock", "glide.lock", "berksfile.lock", "buf.lock", "dvc.lock",
	"devbox.lock", "devenv.lock", "mise.lock", "stack.yaml.lock", "requirements.lock", "requirements-dev.lock", "symfony.lock",
	"module.bazel.lock", "brewfile.lock.json", "package-lock.json", "packages.lock.json", "composer.json", "package.json",
}

// PlainDir is a folder of plain pid and lock files.
func PlainDir(dir string) Place {
	return Place{Dir: dir, Kind: "pid file", Match: plainName, Parse: parsePlain, Links: true, Required: true}
}

// PlainFile is one file that a person named, so its name need not look like a lock's.
func PlainFile(path string) Place {
	return Place{Dir: filepath.Dir(path), Name: filepath.Base(path), Kind: "pid file", Parse: parsePlain, Links: true}
}

func dependencyFile(name string) bool { return slices.Contains(dependencyFiles, strings.ToLower(name)) }

func plainName(name string) bool {
	// Many are too large to read as a claim, which would be reported as a problem.
	if dependencyFile(name) {
		return false
	}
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

func parsePlain(c Content) []model.Claim {
	if dependencyFile(c.Name()) {
		return nil
	}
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
	return []model.Claim{claim}
}

func plainClaim(c Content) (claim model.Claim, ok bool) {
	name, text := c.Name(), strings.TrimSpace(c.Text())
	first, rest, _ := strings.Cut(text, "\n")
	words := strings.Fields(first)
	switch {
	case c.Mode&fs.ModeSymlink != 0:
		return linkClaim(name, text), true
	case gitLock(c.Path):
		return model.Claim{Kind: "git lock", Flaw: "git records no owner in this file"}, true
	case name == "postmaster.pid" && text != "":
		return postmasterClaim(text), true
	case name == "gc.pid" && len(words) == 2:
		claim = TextClaim(words[0])
		claim.Origin.Host = words[1]
		return claim, true
	case strings.HasPrefix(name, "LCK.."):
		return uucpClaim(c.Bytes, words), true
	case strings.HasPrefix(text, "{"):
		return jsonClaim(c)
	}
	if claim, ok = keyValueClaim(text); ok {
		return claim, true
	}
	// JSON behind a comment or a fence is a broken JSON lock, and no garbled pid.
	if _, object, _ := strings.Cut(text, "{"); strings.Contains(object, `"pid"`) {
		return jsonClaim(c)
	}
	// Lines of something else under a .lock name are data, such as one more package manager's.
	if strings.Count(rest, "\n") >= 2 && !pidName(name) && TextClaim(first).Flaw != "" {
		return claim, false
	}
	return TextClaim(text), true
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

// postmasterClaim reads pid, data folder and start time. A standalone backend writes its pid negated.
func postmasterClaim(text string) model.Claim {
	lines := strings.Split(text, "\n")
	claim := TextClaim(strings.TrimPrefix(lines[0], "-"))
	claim.Kind = "PostgreSQL pid file"
	if len(lines) > 2 {
		claim.Written = Time(gjson.Parse(lines[2]))
	}
	return claim
}

func uucpClaim(raw []byte, words []string) model.Claim {
	if len(raw) == 4 && raw[3] == 0 {
		return TextClaim(strconv.FormatUint(uint64(binary.LittleEndian.Uint32(raw)), 10))
	}
	return TextClaim(strings.Join(words[:min(1, len(words))], ""))
}

// linkClaim reads the symlinks that Chromium, Firefox, Emacs and Mercurial lock with.
func linkClaim(name, target string) model.Claim {
	var claim model.Claim
	host, pid, hasColon := strings.Cut(target, ":")
	address, notAddress := netip.ParseAddr(host)
	switch hyphen, at := strings.LastIndexByte(target, '-'), strings.IndexByte(target, '@'); {
	case name == "SingletonLock" && hyphen > 0:
		claim = TextClaim(target[hyphen+1:])
		claim.Origin.Host = target[:hyphen]
	case at > 0 && strings.LastIndexByte(host, '.') > at:
		dot := strings.LastIndexByte(host, '.')
		claim = TextClaim(host[dot+1:])
		claim.Origin.Host, claim.Role = host[at+1:dot], model.Editor
	case hasColon && notAddress == nil:
		claim = TextClaim(strings.TrimPrefix(pid, "+"))
		if strings.HasPrefix(pid, "+") {
			claim.HoldFile = ".parentlock"
		}
		if !address.IsLoopback() && !ownAddress(address) {
			claim.Origin.Host = host
		}
	case hasColon && !strings.HasPrefix(host, "/"):
		claim = TextClaim(pid)
		host, namespace, _ := strings.Cut(host, "/")
		claim.Origin.Host = host
		claim.Origin.Namespace, _ = strconv.ParseUint(namespace, 16, 64)
		claim.Removal.Never = "Mercurial breaks its own dead locks, under a second lock"
	}
	if claim.PID == 0 {
		return model.Claim{Flaw: "a symlink that names no host and pid", Removal: model.Removal{NamedOnly: "it is a symlink of an unknown form"}}
	}
	claim.Kind = "symlink lock"
	return claim
}

func jsonClaim(c Content) (model.Claim, bool) {
	claim, doc := JSONClaim(c, "pid")
	if doc.Exists() && !doc.Get("pid").Exists() {
		if !doc.Get("ppid").Exists() {
			return claim, pidName(c.Name()) || len(doc.Map()) == 0
		}
		// Only editors' extensions write their parent's pid.
		claim, _ = JSONClaim(c, "ppid")
		claim.Role = model.Editor
	}
	if doc.Get("ideName").Exists() {
		claim.Role = model.Editor
	}
	claim.Kind = "JSON lock"
	claim.Removal.NamedOnly = "JSON of an unknown program may hold more than a lock"
	claim.Start = StartOf(doc.Get("procStart"))
	claim.Origin = Domain(doc.Get("pidDomain").Str)
	claim.Origin.Host = doc.Get("hostname").Str
	// Beside a port, "host" is an address to listen on.
	if host := doc.Get("host").Str; !doc.Get("port").Exists() && host != "localhost" {
		if _, err := netip.ParseAddr(host); err != nil {
			claim.Origin.Host = cmp.Or(claim.Origin.Host, host)
		}
	}
	if doc.Get("runningInWindows").Bool() {
		claim.Origin.OS = "windows"
	}
	for _, key := range []string{"acquiredAt", "acquired_at", "startedAt", "started_at", "createdAt", "created_at", "timestamp", "startTime"} {
		if claim.Written = Time(doc.Get(key)); !claim.Written.IsZero() {
			break
		}
	}
	return claim, true
}

func keyValueClaim(text string) (claim model.Claim, ok bool) {
	host := ""
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "pid":
			if claim = TextClaim(value); ok {
				claim = model.Claim{Flaw: "the file has more than one pid"}
			}
			ok = true
		case "host", "hostname":
			host = strings.Trim(value, "\"' \t\r\n")
		}
	}
	claim.Kind, claim.Origin.Host = "key=value lock", host
	claim.Removal.NamedOnly = "a key=value file may be real state"
	return claim, ok
}

// numberInName may be a port and no pid. It only ever keeps a file from expiring.
func numberInName(name string) int {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(".-_#", r) }) {
		if pid, err := model.ParsePID(word); err == nil && pid > 1 {
			return pid
		}
	}
	return 0
}

func ownAddress(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == address
	})
}
