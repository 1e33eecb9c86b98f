package agenttest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/locks/agents"
)

// ReadUsage reads all the records of a profile. It reads a file of lines once more, growing by a line at a time,
// which must give the same calls: whatever a reader remembers has to survive being stored.
func ReadUsage(t *testing.T, usage agents.Usage, root string) (found agents.UsageFound) {
	t.Helper()
	read := func(path string, from agents.UsagePosition, into *agents.UsageFound) agents.UsagePosition {
		next, err := usage.Read(path, from, into, func() {})
		if err != nil {
			into.Problems = append(into.Problems, err.Error())
		}
		return next
	}
	for _, path := range usage.Records(root) {
		first := len(found.Calls)
		if read(path, agents.UsagePosition{}, &found); filepath.Ext(path) != ".jsonl" {
			continue
		}
		content, _ := os.ReadFile(path)
		var stepwise agents.UsageFound
		var position agents.UsagePosition
		length := 0
		for line := range bytes.Lines(content) {
			length += len(line)
			Put(t, path, string(content[:length]))
			position = read(path, position, &stepwise)
		}
		if whole := found.Calls[first:]; !slices.Equal(Counted(whole), Counted(stepwise.Calls)) {
			t.Errorf("%s gives %q at once, and %q line by line", path, Counted(whole), Counted(stepwise.Calls))
		}
	}
	return found
}

// Counted keeps the largest call of each key, and of equal ones the last that is no copy. It writes each as
// "SESSION FOLDER MODEL INPUT/OUTPUT/CACHE READ/CACHE WRITE". The lines are sorted, and a session is cut to its last 4 bytes.
func Counted(calls []agents.ModelCall) (lines []string) {
	largest := map[string]agents.ModelCall{}
	for _, call := range calls {
		if best := largest[call.Key]; call.Total() > best.Total() || call.Total() == best.Total() && !call.MayBeCopy {
			largest[call.Key] = call
		}
	}
	for _, c := range largest {
		line := fmt.Sprintf("%s %s %s %d/%d/%d/%d", c.Session[max(0, len(c.Session)-4):], c.Folder, c.Model, c.Input, c.Output, c.CacheRead, c.CacheWrite)
		if c.CostUSD != 0 {
			line += fmt.Sprint(" $", c.CostUSD)
		}
		if c.Fast {
			line += " fast"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// WantCounted checks that a profile has just these calls, as Counted writes them, and no problems.
func WantCounted(t *testing.T, usage agents.Usage, root string, want ...string) agents.UsageFound {
	t.Helper()
	found := ReadUsage(t, usage, root)
	if got := Counted(found.Calls); !slices.Equal(got, slices.Sorted(slices.Values(want))) || len(found.Problems) > 0 {
		t.Errorf("counted\n%s\nwith the problems %q, want\n%s", strings.Join(got, "\n"), found.Problems, strings.Join(want, "\n"))
	}
	return found
}

// WantSoundUsage checks what must hold for any record, however damaged.
func WantSoundUsage(t *testing.T, found agents.UsageFound) {
	t.Helper()
	check := func(session, folder string, n agents.Tokens) {
		if min(n.Input, n.Output, n.CacheRead, n.CacheWrite, n.CacheWriteHour) < 0 || n.Total() <= 0 || n.CacheWriteHour > n.CacheWrite {
			t.Errorf("took %+v for tokens", n)
		}
		if session != agents.AsSessionID(session) || folder != agents.AsFolder(folder) {
			t.Errorf("took %q for a session, and %q for its folder", session, folder)
		}
	}
	for _, call := range found.Calls {
		if check(call.Session, call.Folder, call.Tokens); call.Key == "" || call.Time.IsZero() || call.CostUSD < 0 {
			t.Errorf("took %+v for a call", call)
		}
	}
	for _, total := range found.Totals {
		check(total.Session, total.Folder, total.Tokens)
	}
	for _, quota := range found.Quotas {
		if quota.Window <= 0 || quota.UsedPercent < 0 || quota.UsedPercent > 100 || quota.ObservedAt.IsZero() {
			t.Errorf("took %+v for a quota", quota)
		}
	}
}

// FuzzUsage fuzzes the reader of the record that has this path in a profile.
func FuzzUsage(f *testing.F, usage agents.Usage, path string, seeds ...[]string) {
	for _, lines := range seeds {
		f.Add(strings.Join(lines, "\n"))
		f.Add(strings.NewReplacer(`":1`, `":-1`, `":2`, `":1e99`).Replace(strings.Join(lines, "\n")))
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		Put(t, filepath.Join(root, path), text)
		WantSoundUsage(t, ReadUsage(t, usage, root))
	})
}
