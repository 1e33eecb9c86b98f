package agents

import (
	"bytes"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"agentwall/locks"
)

// claudeModes are the permission modes, from the one that allows least. The help calls the default one manual.
var claudeModes = []string{"plan", "dontAsk", "default", "manual", "acceptEdits", "auto", "bypassPermissions"}

// policyReach is how far from its end a record is searched for a session's permissions, which one long turn can bury.
const policyReach = 256 << 20

// keepClaudeMode returns the flags to repeat. If the session was put in a narrower permission mode than it started in,
// they start it in that one. A transcript can only ever narrow the launch.
func keepClaudeMode(flags []givenFlag, transcript string) (words, notes []string) {
	const skip, mode = "--dangerously-skip-permissions", "--permission-mode"
	given := arguments{flags: flags}
	started := slices.Index(claudeModes, given.value(mode))
	switch {
	case given.has(skip):
		started = len(claudeModes) - 1
	case !given.has(mode):
		started = firstClaudeMode(locks.Forwards(transcript, locks.MaxClaim))
		started = max(started, slices.Index(claudeModes, "default"))
	}
	last := firstClaudeMode(locks.BackwardsUpTo(transcript, policyReach))
	if last < 0 || last >= started || claudeModes[started] == "manual" && claudeModes[last] == "default" {
		return wordsOf(flags), nil
	}
	words = wordsOf(slices.DeleteFunc(slices.Clone(flags), func(f givenFlag) bool { return f.is(skip, mode) }))
	if given.has(skip) {
		// The person can still switch back, as they could before.
		words = append(words, "--allow-dangerously-skip-permissions")
	}
	note := "The session was last in the permission mode " + claudeModes[last] + ", which allows less than its launch did, so it comes back in that mode."
	return append(words, mode, claudeModes[last]), []string{note}
}

// firstClaudeMode is the place in claudeModes of the first mode that these lines name, or -1.
func firstClaudeMode(lines iter.Seq[[]byte]) int {
	for line := range lines {
		if !bytes.Contains(line, []byte(`"permissionMode"`)) {
			continue
		}
		if fields := gjson.GetManyBytes(line, "permissionMode", "isSidechain"); fields[0].Exists() && !fields[1].Bool() {
			return slices.Index(claudeModes, fields[0].Str)
		}
	}
	return -1
}
