package locks

import (
	"cmp"
	"encoding/binary"
	"io/fs"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func plainClaim(c Content) (claim Claim, ok bool) {
	name, text := c.Name(), strings.TrimSpace(c.Text())
	first, rest, _ := strings.Cut(text, "\n")
	words := strings.Fields(first)
	switch {
	case c.Mode&fs.ModeSymlink != 0:
		return linkClaim(name, text), true
	case gitLock(c.Path):
		return Claim{Kind: "git lock", Flaw: "git records no owner in this file"}, true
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
	// JSON behind a comment or a Markdown code fence is a broken JSON lock, and no garbled pid.
	if _, object, _ := strings.Cut(text, "{"); strings.Contains(object, `"pid"`) {
		return jsonClaim(c)
	}
	// Lines of something else under a .lock name are data, such as one more package manager's.
	if strings.Count(rest, "\n") >= 2 && !pidName(name) && TextClaim(first).Flaw != "" {
		return claim, false
	}
	return TextClaim(text), true
}

// postmasterClaim reads pid, data folder and start time. A standalone backend writes its pid negated.
func postmasterClaim(text string) Claim {
	lines := strings.Split(text, "\n")
	claim := TextClaim(strings.TrimPrefix(lines[0], "-"))
	claim.Kind = "PostgreSQL pid file"
	if len(lines) > 2 {
		claim.Written = Time(gjson.Parse(lines[2]))
	}
	return claim
}

func uucpClaim(raw []byte, words []string) Claim {
	if len(raw) == 4 && raw[3] == 0 {
		return TextClaim(strconv.FormatUint(uint64(binary.LittleEndian.Uint32(raw)), 10))
	}
	return TextClaim(strings.Join(words[:min(1, len(words))], ""))
}

// linkClaim reads the symlinks that Chromium, Firefox, Emacs and Mercurial lock with.
func linkClaim(name, target string) Claim {
	var claim Claim
	host, pid, hasColon := strings.Cut(target, ":")
	address, notAddress := netip.ParseAddr(host)
	switch hyphen, at := strings.LastIndexByte(target, '-'), strings.IndexByte(target, '@'); {
	case name == "SingletonLock" && hyphen > 0:
		claim = TextClaim(target[hyphen+1:])
		claim.Origin.Host = target[:hyphen]
	case at > 0 && strings.LastIndexByte(host, '.') > at:
		dot := strings.LastIndexByte(host, '.')
		claim = TextClaim(host[dot+1:])
		claim.Origin.Host, claim.Role = host[at+1:dot], Editor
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
		return Claim{Flaw: "a symlink that names no host and pid", Removal: Removal{NamedOnly: "it is a symlink of an unknown form"}}
	}
	claim.Kind = "symlink lock"
	return claim
}

func jsonClaim(c Content) (Claim, bool) {
	claim, doc := JSONClaim(c, "pid")
	if doc.Exists() && !doc.Get("pid").Exists() {
		if !doc.Get("ppid").Exists() {
			return claim, pidName(c.Name()) || len(doc.Map()) == 0
		}
		// Only editors' extensions write their parent's pid.
		claim, _ = JSONClaim(c, "ppid")
		claim.Role = Editor
	}
	if doc.Get("ideName").Exists() {
		claim.Role = Editor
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

func keyValueClaim(text string) (claim Claim, ok bool) {
	host := ""
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "pid":
			if claim = TextClaim(value); ok {
				claim = Claim{Flaw: "the file has more than one pid"}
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

func ownAddress(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == address
	})
}
