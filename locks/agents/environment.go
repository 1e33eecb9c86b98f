package agents

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agentwall/locks"
	"agentwall/proc/redact"
)

var (
	// providerPrefixes start the variables of the services that run models.
	providerPrefixes = strings.Fields(`ANTHROPIC_ OPENAI_ GOOGLE_ DASHSCOPE_ AWS_ AZURE_ CLOUD_ML_ CLOUDSDK_ VERTEX_ OLLAMA_
		OPENROUTER_ LITELLM_`)
	// routeSuffixes end the names of variables that say where requests go.
	routeSuffixes = strings.Fields("_PROXY _BASE_URL _API_BASE _API_URL _ENDPOINT")
	// otherSettings choose programs, certificates and profile folders.
	otherSettings = strings.Fields(`PATH GH_HOST GH_CONFIG_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA SSL_CERT_FILE SSL_CERT_DIR
		XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME DO_NOT_TRACK`)
	// switchPrefixes start variables that turn any program's features off, or direct its telemetry.
	switchPrefixes = []string{"DISABLE_", "OTEL_"}
)

func isProviderOrAgentVariable(name string) bool {
	return StartsWithAny(name, providerPrefixes) || StartsWithAny(name, registered.own)
}

// StartsWithAny reports that a name has one of these prefixes.
func StartsWithAny(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// variableKind is how a variable is remembered for a resume.
type variableKind int

const (
	// unrelated is not remembered, and a resumed agent inherits it from wherever it starts.
	unrelated variableKind = iota
	// discarded is neither remembered nor inherited.
	discarded
	setting
	secret
)

func isRoute(name string) bool {
	upper := strings.ToUpper(name)
	return slices.ContainsFunc(routeSuffixes, func(suffix string) bool { return strings.HasSuffix(upper, suffix) })
}

func classifyVariable(name, value string) variableKind {
	address, err := url.Parse(value)
	isAddress := err == nil && address.Host != "" &&
		(strings.HasPrefix(address.Scheme, "http") || strings.HasPrefix(address.Scheme, "socks"))
	isSwitch := StartsWithAny(name, switchPrefixes) || StartsWithAny(name, registered.switches)
	known := isRoute(name) || isProviderOrAgentVariable(name) || isSwitch || slices.Contains(otherSettings, name)
	switch {
	case StartsWithAny(name, registered.perProcess):
		return discarded
	case redact.IsCredentialName(name) && !namesAFile(name, value):
		return secret
	// An agent's config can take its endpoint from a variable of any name.
	case !known && !isAddress:
		return unrelated
	// The state folder's JSON would damage such a value, so it too must come from a shell.
	case !utf8.ValidString(value):
		return secret
	case isAddress && (address.User != nil || address.RawQuery != ""):
		return secret
	case isAddress, name == "PATH", filepath.IsAbs(value):
		return setting
	case strings.HasSuffix(name, "_HEADERS"), isRoute(name) && strings.Contains(value, "@"), holdsSecret(value):
		return secret
	}
	return setting
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(env|file):[^}]*\}`) })

// holdsSecret overlooks a config's references, such as {env:WORK_API_KEY}, which only say where a secret is.
func holdsSecret(value string) bool {
	value = reference().ReplaceAllString(value, "")
	return redact.Text(value) != value
}

// namesAFile tells the path of a key from a key, which may well start with a slash.
func namesAFile(name, value string) bool {
	return filepath.IsAbs(value) && slices.Contains([]string{"FILE", "PATH", "DIR", "CREDENTIALS"}, name[strings.LastIndexByte(name, '_')+1:])
}

func saltedDigest(salt, name, value string) string {
	sum := sha256.Sum256([]byte(salt + "\x00" + name + "\x00" + value))
	return hex.EncodeToString(sum[:16])
}

// RememberEnvironment picks from an agent's whole environment what a resume must restore.
// The caller has taken out the marks of any agent that started this one.
func RememberEnvironment(env Env) *locks.Environment {
	kept := &locks.Environment{Salt: rand.Text(), Settings: map[string]string{}, Secrets: map[string]string{}}
	for name, value := range env {
		switch kind := classifyVariable(name, value); {
		case kind == setting:
			kept.Settings[name] = value
		case kind == secret && value != "":
			kept.Secrets[name] = saltedDigest(kept.Salt, name, value)
		}
	}
	return kept
}

// DropSelfLoaded takes out of an owner's environment what its agent put there from its own files.
func DropSelfLoaded(agent string, env Env) {
	if selfLoaded := registered.variablesOf[agent].SelfLoaded; selfLoaded != nil {
		for _, name := range selfLoaded(env) {
			delete(env, name)
		}
	}
}

// Restored is the environment for a resumed agent.
type Restored struct {
	Env Env
	// Missing are the secrets that no source had. Changed are those that have another value than before.
	Missing, Changed []string
}

// RestoreEnvironment gives a new process the settings and secrets of the old one, and no others. The first
// source is the environment that the new process starts with. A secret may come from any source.
func RestoreEnvironment(was *locks.Environment, sources ...Env) Restored {
	r := Restored{Env: Env{}}
	for name, value := range sources[0] {
		if classifyVariable(name, value) == unrelated {
			r.Env[name] = value
		}
	}
	maps.Copy(r.Env, was.Settings)
	for _, name := range slices.Sorted(maps.Keys(was.Secrets)) {
		same := slices.IndexFunc(sources, func(source Env) bool { return saltedDigest(was.Salt, name, source[name]) == was.Secrets[name] })
		// A key that was rotated is taken only from a shell that would send it to the same endpoint itself.
		rotated := slices.IndexFunc(sources, func(source Env) bool {
			return source[name] != "" && redact.IsCredentialName(name) && routesAlike(was, source)
		})
		switch {
		case same >= 0:
			r.Env[name] = sources[same][name]
		case rotated >= 0:
			r.Env[name], r.Changed = sources[rotated][name], append(r.Changed, name)
		default:
			delete(r.Env, name)
			r.Missing = append(r.Missing, name)
		}
	}
	return r
}

// routesAlike reports that an environment has the remembered settings, whatever its PATH and its keys are.
func routesAlike(was *locks.Environment, env Env) bool {
	names := slices.Concat(slices.Collect(maps.Keys(env)), slices.Collect(maps.Keys(was.Settings)), slices.Collect(maps.Keys(was.Secrets)))
	return !slices.ContainsFunc(names, func(name string) bool {
		if before, known := was.Settings[name]; known {
			return name != "PATH" && env[name] != before
		}
		if name == "PATH" || redact.IsCredentialName(name) && !namesAFile(name, env[name]) {
			return false
		}
		if digest, known := was.Secrets[name]; known {
			return saltedDigest(was.Salt, name, env[name]) != digest
		}
		kind := classifyVariable(name, env[name])
		return env[name] != "" && (kind == setting || kind == secret)
	})
}
