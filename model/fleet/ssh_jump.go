package fleet

import (
	"context"
	"net"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// jumpHost is ssh's arguments for the last host of a ProxyJump. ssh passes no options on to the ssh that it starts for it,
// which could so become a master. We therefore spell that command out.
type jumpHost []string

// jumpHostOf reads a host's ProxyJump from the user's config. It returns nil if there is none.
func jumpHostOf(ctx context.Context, host string) jumpHost {
	config, _ := askSSH(ctx, "-G", "--", host) // the login reports a config that cannot be read
	for line := range strings.Lines(config) {
		if hops, ok := strings.CutPrefix(strings.TrimSpace(line), "proxyjump "); ok && hops != "none" {
			return parseJump(hops)
		}
	}
	return nil
}

// parseJump reads a list of [user@]host[:port], parted by commas.
func parseJump(hops string) (args jumpHost) {
	if comma := strings.LastIndexByte(hops, ','); comma >= 0 {
		args, hops = append(args, "-J", hops[:comma]), hops[comma+1:]
	}
	if at := strings.LastIndexByte(hops, '@'); at >= 0 {
		args, hops = append(args, "-l", hops[:at]), hops[at+1:]
	}
	if host, port, err := net.SplitHostPort(hops); err == nil {
		args, hops = append(args, "-p", port), host
	}
	return append(args, "--", strings.Trim(hops, "[]"))
}

// proxy is the option that leads through the jump host, whose own ssh gets these options besides the usual ones.
func (j jumpHost) proxy(options []string) []string {
	if j == nil {
		return nil
	}
	argv := slices.Concat([]string{"ssh"}, options, unattendedOptions, alwaysOptions, []string{"-W", "[%h]:%p"}, j)
	return []string{"-o", "ProxyCommand=" + shellescape.QuoteCommand(argv)}
}
