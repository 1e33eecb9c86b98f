//go:build bench && linux

package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/proc/proctest"
)

// history writes a month of Claude's transcripts in twenty projects. BENCH_MEGABYTES changes their size.
// A call has up to three lines and a tool's result. Most results are small and a few are large, and so it is with sessions.
func (l *load) history() (megabytes, files, calls int) {
	given, _ := strconv.Atoi(os.Getenv("BENCH_MEGABYTES"))
	megabytes, random := cmp.Or(given, 2000), rand.New(rand.NewPCG(1, 2))
	code := strings.Repeat(`\tif err := check(\"token\", values[i]); err != nil {\n\t\treturn fmt.Errorf(\"the value is wrong: %w\", err)\n\t}\n`+
		`// The worker takes the next job from the queue, and reports what it has done.\n`, 2000)
	text := func(mean float64) string {
		length := min(int(random.ExpFloat64()*random.ExpFloat64()*mean), len(code)-200)
		return code[:length+strings.IndexByte(code[length:], ' ')]
	}
	for left := megabytes * 1e6; left > 0; {
		session, cwd := proctest.UUID(), l.Path(fmt.Sprint("project-", random.IntN(20)))
		at := time.Now().Add(-time.Duration(3+random.IntN(30*24)) * time.Hour)
		path := proctest.Transcript(".claude", cwd, session)
		for subagent := range 1 + random.IntN(3) {
			var lines strings.Builder
			for range 1 + int(random.ExpFloat64()*200)/(1+4*subagent) {
				calls, at = calls+1, at.Add(5*time.Second)
				call := proctest.ClaudeCall{
					ID: fmt.Sprint("msg_", calls), Session: session, Cwd: cwd, Time: at, Input: random.IntN(3000), Output: random.IntN(900),
				}
				for range 1 + random.IntN(3) {
					call.Text = text(500)
					lines.WriteString(call.Line())
				}
				result := text(3000)
				fmt.Fprintf(&lines, `{"parentUuid":%q,"isSidechain":false,"type":"user","message":{"role":"user","content":[{"type":"tool_result",`+
					`"content":"%s"}]},"toolUseResult":{"stdout":"%[2]s"},"timestamp":%q,"cwd":%q,"sessionId":%q}`+"\n",
					proctest.UUID(), result, at.UTC().Format(time.RFC3339), cwd, session)
			}
			name := path
			if subagent > 0 {
				name = fmt.Sprintf("%s/subagents/agent-%d.jsonl", strings.TrimSuffix(path, ".jsonl"), subagent)
			}
			l.Age(l.Write(name, lines.String()), time.Since(at))
			left, files = left-lines.Len(), files+1
		}
	}
	return megabytes, files, calls
}

// timed runs a command under GNU time, as a child of this test would be charged with the test's own memory.
func (l *load) timed(what, total string, before func(), argv ...string) time.Duration {
	const runs = 5
	var wall, cpu []time.Duration
	var out []byte
	kilobytes := 0
	for range runs {
		before()
		cmd := l.Command(append([]string{proctest.Need(l.t, "time"), "-f", "%M", "-o", l.Path("peak")}, argv...)...)
		began := time.Now()
		var err error
		if out, err = cmd.Output(); err != nil {
			l.t.Fatalf("%s: %v", what, err)
		}
		wall, cpu = append(wall, time.Since(began)), append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		kilobytes = max(kilobytes, field(l.Path("peak"), "", 0))
	}
	l.t.Logf("%-16s %v, CPU %v (medians of %d), at most %.0f MB; %d tokens",
		what, percentile(wall, 50), percentile(cpu, 50), runs, float64(kilobytes)*1024/1e6, gjson.GetBytes(out, total).Int())
	return percentile(wall, 50)
}

func TestUsageBesideCcusage(t *testing.T) {
	ccusage := proctest.Need(t, "ccusage")
	proctest.Need(t, "time")
	if !proctest.InNamespace(t) {
		return
	}
	l := newLoad(t)
	dashboard := []monitor{{"agentwall", "task-", []string{l.agentwall}}}
	for i := range sessionCount {
		l.session(fmt.Sprint("task-", i))
		// These transcripts have calls with no time, which the two programs treat differently.
		proctest.Must(t, os.Truncate(l.transcripts[i], 0))
	}
	time.Sleep(11 * time.Second)
	t.Log("the idle dashboard with no calls on record:")
	l.steady(dashboard)

	megabytes, files, calls := l.history()
	syscall.Sync()
	t.Logf("%d MB in %d transcripts, with %d calls", megabytes, files, calls)
	index, nothing := l.Path(".local/state/agentwall/usage-1.index"), func() {}
	theirs := l.timed("ccusage", "totals.totalTokens", nothing, ccusage, "claude", "daily", "--offline", "--json")
	first := l.timed("a first pass", "totals.total_tokens", func() { _ = os.Remove(index) }, l.agentwall, "usage", "--json")
	repeat := l.timed("a repeat", "totals.total_tokens", nothing, l.agentwall, "usage", "--json")
	l.timed("ls --json, today", "spending.today.total_tokens", nothing, l.agentwall, "ls", "--json")
	stored, err := os.Stat(index)
	proctest.Must(t, err)
	t.Logf("a first pass takes %.2f of ccusage's time and a repeat %.3f; the index has %.1f MB",
		float64(first)/float64(theirs), float64(repeat)/float64(theirs), float64(stored.Size())/1e6)

	t.Log("the idle dashboard with that index:")
	l.steady(dashboard)
}
