package proc

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"strings"
)

// parseEnv keeps the wanted variables of a NUL-separated environment. As with getenv, the first of a name wins.
func parseEnv(block []byte, wanted map[string]bool) map[string]string {
	var env map[string]string
	for pair := range bytes.SplitSeq(block, []byte{0}) {
		name, value, ok := bytes.Cut(pair, []byte{'='})
		if !ok || !wanted[string(name)] {
			continue
		}
		if env == nil {
			env = map[string]string{}
		}
		if _, taken := env[string(name)]; !taken {
			env[string(name)] = string(value)
		}
	}
	return env
}

// env is parseEnv, but gives neighbours in the table one map where they would have equal ones, as most do.
func (b *buffer) env(block []byte, wanted map[string]bool) map[string]string {
	b.kept = b.kept[:0]
	for pair := range bytes.SplitSeq(block, []byte{0}) {
		if end := bytes.IndexByte(pair, '='); end >= 0 && wanted[string(pair[:end])] {
			b.kept = append(append(b.kept, pair...), 0)
		}
	}
	if !bytes.Equal(b.kept, b.lastKept) {
		b.lastEnv, b.lastKept, b.kept = parseEnv(b.kept, wanted), b.kept, b.lastKept
	}
	return b.lastEnv
}

func parseArgv(block []byte) []string {
	if block = bytes.TrimRight(block, "\x00"); len(block) == 0 {
		return nil
	}
	return strings.Split(string(block), "\x00")
}

// parseProcArgs splits macOS's kern.procargs2: a count, the executable, padding, the arguments, the environment.
func parseProcArgs(block []byte) (exe string, argv []string, env []byte) {
	if len(block) < 4 {
		return "", nil, nil
	}
	count := binary.LittleEndian.Uint32(block)
	path, rest, _ := bytes.Cut(block[4:], []byte{0})
	rest = bytes.TrimLeft(rest, "\x00")
	for ; count > 0 && len(rest) > 0; count-- {
		var arg []byte
		arg, rest, _ = bytes.Cut(rest, []byte{0})
		argv = append(argv, string(arg))
	}
	return string(path), argv, rest
}

func (w Want) argvOf(p Program) bool {
	return p.Interpreted() || w.Argv != nil && w.Argv(p.Base())
}

// resolveScript follows an interpreter's script through symlinks, as npm installs them.
func resolveScript(pid int, p Program) string {
	i := p.ScriptIndex()
	if i == 0 {
		return ""
	}
	script := p.Argv[i]
	if !filepath.IsAbs(script) {
		script = filepath.Join(Cwd(pid), script)
	}
	if resolved, err := filepath.EvalSymlinks(script); err == nil {
		return resolved
	}
	return resolveInContainer(pid, script)
}
