package claude

import (
	"bytes"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/cmdline"
)

// modes are the permission modes, from the one that allows least. The help calls the default one manual.
var modes = []string{"plan", "dontAsk", "default", "manual", "acceptEdits", "auto", "bypassPermissions"}

// keepMode returns the flags to repeat. If the session was put in a narrower permission mode than it started in,
// they start it in that one. A transcript can only ever narrow the launch.
func keepMode(flags []cmdline.Flag, transcript string) (words, notes []string) {
	const skip, mode = "--dangerously-skip-permissions", "--permission-mode"
	given := cmdline.Arguments{Flags: flags}
	started := slices.Index(modes, given.Value(mode))
	switch {
	case given.Has(skip):
		started = len(modes) - 1
	case !given.Has(mode):
		started = firstMode(locks.Forwards(transcript, locks.MaxClaim))
		started = max(started, slices.Index(modes, "default"))
	}
	last := firstMode(locks.BackwardsUpTo(transcript, agents.PolicyReach))
	if last < 0 || last >= started || modes[started] == "manual" && modes[last] == "default" {
		return cmdline.Words(flags), nil
	}
	words = cmdline.Words(slices.DeleteFunc(slices.Clone(flags), func(f cmdline.Flag) bool { return f.Is(skip, mode) }))
	if given.Has(skip) {
		// The person can still switch back, as they could before.
		words = append(words, "--allow-dangerously-skip-permissions")
	}
	note := "The session was last in the permission mode " + modes[last] +
		", which allows less than its launch did, so it comes back in that mode."
	return append(words, mode, modes[last]), []string{note}
}

// firstMode is the place in claudeModes of the first mode that these lines name, or -1.
func firstMode(lines iter.Seq[[]byte]) int {
	for line := range lines {
		if !bytes.Contains(line, []byte(`"permissionMode"`)) {
			continue
		}
		if fields := gjson.GetManyBytes(line, "permissionMode", "isSidechain"); fields[0].Exists() && !fields[1].Bool() {
			return slices.Index(modes, fields[0].Str)
		}
	}
	return -1
}
