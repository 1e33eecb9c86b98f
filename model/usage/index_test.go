package usage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentwall/locks/agents"
	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestOnlyNewBytesAreRead(t *testing.T) {
	h := newHome(t)
	first, second := callLine("s", "a", 1), callLine("s", "b", 10)
	h.write("s", callLine("s", "z", 1000), first, callLine("s", "y", 10_000), second[:100])
	if report := h.wantInputs(model.BySession, "s=11001"); len(report.Problems) > 0 {
		t.Errorf("a line that is still being written is a problem: %v", report.Problems)
	}
	// A change in the middle of what has been read would show if that were read again.
	content, _ := os.ReadFile(h.path("s"))
	h.write("s", strings.Replace(string(content), `"id":"a"`, `"id":"x"`, 1), strings.TrimSuffix(second[100:], "\n"))
	h.wantInputs(model.BySession, "s=11011")
	h.append("s", "\n", callLine("s", "c", 100))
	if report := h.wantInputs(model.BySession, "s=11111"); len(report.Problems) > 0 {
		t.Error(report.Problems)
	}
	if h.wantInputs(model.BySession, "s=11111"); h.read != 0 {
		t.Errorf("%d bytes were read though nothing changed", h.read)
	}
}

func TestCallsOutlastATranscriptThatIsCutReplacedOrDeleted(t *testing.T) {
	h := newHome(t)
	first := callLine("s", "a", 1)
	h.write("s", first, "damaged\n", callLine("s", "b", 10))
	h.wantInputs(model.BySession, "s=11")
	h.write("s", first)
	if report := h.wantInputs(model.BySession, "s=11"); len(report.Problems) > 0 {
		t.Errorf("a line that has gone is still a problem: %v", report.Problems)
	}
	h.write("s", callLine("s", "c", 100), first, callLine("s", "d", 1000))
	h.wantInputs(model.BySession, "s=1111")
	proctest.Must(t, os.Remove(h.path("s")))
	h.wantInputs(model.BySession, "s=1111")
	proctest.Must(t, h.open().compact())
	h.wantInputs(model.BySession, "s=1111")
}

func TestWhatCannotBeCountedIsListedAndTheRestCounts(t *testing.T) {
	h := newHome(t)
	torn := callLine("s", "t", 5)[:300] + callLine("s", "u", 5)
	huge := `{"type":"user","text":"` + strings.Repeat("x", agents.MaxUsageLine) + "\"}\n"
	long := proctest.ClaudeCall{ID: "l", Session: "s", Input: 100, Text: strings.Repeat("x", 2<<20)}.Line()
	h.write("s", "\ufeff"+strings.Replace(callLine("s", "a", 1), "\n", "\r\n", 1), torn, huge, "\n", long, callLine("s", "b", 10))
	h.write("negative", callLine("s", "n", -5))
	h.write("zeros", strings.Repeat("\x00\n", 10))
	outside := filepath.Join(t.TempDir(), "outside.jsonl")
	proctest.Must(t, os.WriteFile(outside, []byte(callLine("s", "o", 5)), 0o600))
	proctest.Must(t, os.Symlink(outside, h.path("link")))
	proctest.Must(t, syscall.Mkfifo(h.path("pipe"), 0o600))
	for range 2 {
		problems := fmt.Sprint(h.wantInputs(model.BySession, "s=111").Problems)
		for _, want := range []string{
			"s.jsonl: line 2 is damaged", "s.jsonl: line 3 is longer than 16 MiB", "negative.jsonl: a call with an impossible count",
			"zeros.jsonl: and 7 more", "link.jsonl: its usage cannot be read: a symlink", "pipe.jsonl: its usage cannot be read",
		} {
			if !strings.Contains(problems, want) {
				t.Errorf("the problems lack %q: %s", want, problems)
			}
		}
	}
}

func TestAnIndexThatIsCutOrDamagedAnywhereHeals(t *testing.T) {
	h := newHome(t)
	h.write("s", callLine("s", "a", 1), callLine("s", "b", 10))
	h.write("t", callLine("t", "c", 100))
	h.report(model.BySession)
	whole, err := os.ReadFile(h.indexPath())
	proctest.Must(t, err)
	for at := 0; at < len(whole); at += 13 {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x40
		for _, content := range [][]byte{whole[:at], flipped} {
			proctest.Must(t, os.WriteFile(h.indexPath(), content, 0o600))
			h.wantInputs(model.BySession, "s=11 t=100")
			h.wantInputs(model.BySession, "s=11 t=100")
			if report := h.report(model.BySession); len(report.Problems) > 0 || h.read > 0 {
				t.Fatalf("after damage at byte %d, a third pass read %d bytes and has the problems %v", at, h.read, report.Problems)
			}
		}
	}
}

func TestWritersAtOnceCountEachCallOnce(t *testing.T) {
	h := newHome(t)
	const writers, calls = 4, 25
	var all sync.WaitGroup
	for i := range writers {
		name := fmt.Sprint("s", i)
		h.write(name)
		all.Go(func() {
			for n := range calls {
				h.append(name, callLine(name, fmt.Sprint(name, "-", n), 1))
				index := h.open()
				if index.Report(t.Context(), h.request(model.ByDay)); n%10 == 0 {
					_ = index.compact() // another writer may hold the lock for long
				}
			}
		})
	}
	all.Wait()
	if report := h.wantInputs(model.ByAgent, fmt.Sprint("claude=", writers*calls)); len(report.Problems) > 0 {
		t.Error(report.Problems)
	}
}

func TestAGrowingIndexIsCompacted(t *testing.T) {
	h := newHome(t)
	h.write("s", callLine("s", "a", 1))
	h.report(model.ByDay)
	once, err := os.ReadFile(h.indexPath())
	proctest.Must(t, err)
	proctest.Must(t, os.WriteFile(h.indexPath(), bytes.Repeat(once, 2*compactionSlack/len(once)), 0o600))
	h.wantInputs(model.BySession, "s=1")
	if after, _ := os.ReadFile(h.indexPath()); len(after) > 2*len(once) || h.read > 0 {
		t.Errorf("the index has %d bytes for %d of content, and %d were read again", len(after), len(once), h.read)
	}
}

func TestWithoutAStateFolderTheTotalsAreStillRight(t *testing.T) {
	h := newHome(t)
	h.write("s", callLine("s", "a", 1))
	proctest.Must(t, os.WriteFile(filepath.Join(h.dir, "state"), nil, 0o600))
	if problems := fmt.Sprint(h.wantInputs(model.BySession, "s=1").Problems); !strings.Contains(problems, "cannot be saved") {
		t.Errorf("the problems are %s", problems)
	}
}

func TestTheIndexHoldsNoText(t *testing.T) {
	h := newHome(t)
	h.write("s", proctest.ClaudeCall{ID: "private-id", Session: "s", Input: 1, Text: "private words"}.Line(), `{"private_tokens":`+"\n")
	h.wantInputs(model.BySession, "s=1")
	if content, err := os.ReadFile(h.indexPath()); err != nil || bytes.Contains(content, []byte("private")) {
		t.Errorf("the index is %q (%v)", content, err)
	}
}

// The fixture was written from transcripts that are gone. It must open whole for good.
func TestAStoredIndexOpensWhole(t *testing.T) {
	h := newHome(t)
	content, err := os.ReadFile("testdata/" + indexFile)
	proctest.Must(t, err)
	proctest.Must(t, h.open().journal.Append(content))
	h.wantInputs(model.ByProject, "/work/api=11 /work/web=100")
	report := h.wantInputs(model.BySession, "main=11 fork=100")
	if wantCost(t, report.Totals.CostUSD, 5.25); len(report.Quotas) != 1 || !report.Totals.AtAPIPrices || len(report.Problems) > 0 {
		t.Errorf("the report is %+v", report)
	}
	cursors, _, _ := h.open().cursors()
	if c := cursors["/home/dev/main.jsonl"]; c.Offset != 900 || c.Lines != 3 || string(c.State) != "{}" || len(c.problems) != 1 {
		t.Errorf("the cursor is %+v", c)
	}
}
