//go:build bench && linux

// Package bench measures agentwall beside btop, top, htop and ps, on a load
// that it builds in a pid namespace. It asserts nothing about time: it reports.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

const (
	otherProcesses = 2000
	sessionCount   = 20
	projectCount   = 5
	transcriptSize = 1 << 20
)

func TestMain(m *testing.M) { proctest.Main(m, nil) }

// load is a machine that is busy with agents.
type load struct {
	*proctest.Home
	t         *testing.T
	agentwall string
	// transcripts has the first session's first.
	transcripts []string
	owners      []*proctest.Child
}

func newLoad(t *testing.T) *load {
	l := &load{Home: proctest.NewHome(t), t: t}
	l.agentwall = l.Path("bin/agentwall")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", l.agentwall, "../../..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// A session's owner is a shell under the agent's name, as ten times twenty copies of this test would not fit.
	if out, err := exec.Command("cp", "/bin/sh", l.Path("bin/claude")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	proctest.Must(t, os.Mkdir(l.Path("pids"), 0o700))
	// A few processes start and end each second.
	l.Start("sh", "-c", "while :; do sleep 1 & sleep .25; done")
	return l
}

// grow adds other processes and sessions, this many times the basic load.
func (l *load) grow(times int) {
	l.Start("sh", "-c", fmt.Sprintf("i=0; while [ $i -lt %d ]; do (N=$i sleep 86400 &); i=$((i+1)); done; echo >grown-%d", times*otherProcesses, times))
	proctest.Within(5*time.Minute, func() bool { _, err := os.Stat(l.Path(fmt.Sprint("proj/grown-", times))); return err == nil })
	for range times * sessionCount {
		l.session(fmt.Sprint("task-", len(l.owners)))
	}
	// Young processes and files are looked at more often than the steady state that is measured.
	time.Sleep(11 * time.Second)
}

// session starts a working agent as a person would: from a shell in a tmux pane, in a git project, with a screenful of text.
func (l *load) session(name string) {
	id, project := proctest.UUID(), l.project(len(l.owners)%projectCount)
	agent := "export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=" + id + "; sleep 86400 & sleep 86400 & sleep 86400 & " +
		"seq -f 'Read(internal/queue/worker_%g.go), and ran: go test ./internal/queue' 60; echo $$ >~/pids/" + name + "; wait"
	l.Tmux("new-session", "-d", "-x", "160", "-y", "45", "-c", project, "sh", "-c", `"$@"; exec sh`, "sh", l.Path("bin/claude"), "-c", agent)
	owner := l.AwaitPID("pids/" + name)
	l.transcripts = append(l.transcripts, l.Write(proctest.Transcript(".claude", project, id), transcript(transcriptSize)))
	l.Write(".claude/sessions/"+owner.Number()+".json", proctest.Marker(owner.Identity, id, project, `,"status":"busy","name":"`+name+`"`))
	l.owners = append(l.owners, owner)
}

// project is the folder of a git repository, which is made on first use.
func (l *load) project(number int) string {
	dir := l.Path(fmt.Sprint("repo-", number))
	if !proctest.Exists(dir) {
		proctest.Must(l.t, l.Command(proctest.Need(l.t, "git"), "init", "--quiet", dir).Run())
	}
	return dir
}

// transcript is turns of a prompt, bookkeeping, a call and a large result. The last call is open.
func transcript(size int) string {
	const call = `{"type":"assistant","message":{"model":"m","stop_reason":"tool_use","usage":{"input_tokens":90000},` +
		`"content":[{"type":"tool_use","id":"%s","name":"Bash","input":{"command":"go test ./..."}}]}}` + "\n"
	turn := `{"type":"user","message":{"content":"go on"}}` + "\n" + fmt.Sprintf(call, "a") +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"` + strings.Repeat("output ", 2000) + `"}]}}` + "\n"
	return strings.Repeat(turn, size/len(turn)) + fmt.Sprintf(call, "b") + `{"type":"attachment","text":"` + strings.Repeat("x", 60000) + `"}` + "\n"
}

// litter adds what long use leaves: stale markers, and one very long transcript.
func (l *load) litter(markers, size int) {
	for i := range markers {
		dead := proc.Identity{PID: proctest.DeadPID(i), Start: 1}
		l.Age(l.Write(fmt.Sprintf(".claude/sessions/%d.json", dead.PID), proctest.Marker(dead, proctest.UUID(), l.Path("proj"), `,"status":"idle"`)), 72*time.Hour)
	}
	file, err := os.OpenFile(l.transcripts[0], os.O_WRONLY|os.O_APPEND, 0)
	for chunk := transcript(transcriptSize); err == nil && size > 0; size -= len(chunk) {
		_, err = file.WriteString(chunk)
	}
	if err != nil || file.Close() != nil {
		l.t.Fatal(err)
	}
}

// cpuOf is the CPU time of a process's threads to the nanosecond, and of the children that it has waited for.
func cpuOf(pid int) time.Duration {
	var total time.Duration
	tasks, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, task := range tasks {
		total += time.Duration(field(task, "", 0))
	}
	stat := fmt.Sprintf("/proc/%d/stat", pid)
	return total + time.Duration(field(stat, ") ", 13)+field(stat, ") ", 14))*10*time.Millisecond
}

// wakeUps is how often a process's threads have gone to sleep, and so how often they have been woken.
func wakeUps(pid int) (total int) {
	tasks, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, task := range tasks {
		total += field(task, "\nvoluntary_ctxt_switches:", 0)
	}
	return total
}

// field is the nth number after a mark in a file.
func field(path, mark string, n int) int {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), mark)
	if words := strings.Fields(rest); len(words) > n {
		value, _ := strconv.Atoi(words[n])
		return value
	}
	return 0
}

func megabytes(pid int) float64 {
	p, _ := proc.Lookup(pid)
	return float64(p.RSS) / 1e6
}

func descriptors(pid int) int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return len(entries)
}
