//go:build realagents

package realagents

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"agentwall/locks/agents/builtin"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

var record = flag.Bool("record", false, "rewrite the recording of each agent that passes the conformance story")

// recordingLine is how a recording leaves its box, which can write to no file outside.
var recordingLine = regexp.MustCompile(`(?m)^recording: (.*)\n`)

// recorder notes what changes from each moment of a story to the next.
type recorder struct {
	recording
	b         *box
	processes map[int]processFacts
	files     map[string]fileShape
}

// heading is a subject's recording without its moments.
func (s subject) heading() recording {
	r := recording{Agent: s.name, Label: s.label(), Version: s.version}
	for _, at := range slices.Sorted(maps.Keys(s.limits)) {
		if r.Limits == nil {
			r.Limits = map[step]string{}
		}
		if r.Limits[at] = s.limits[at].why; s.limits[at].reads == "" {
			r.Skipped = append(r.Skipped, at)
		}
	}
	return r
}

func TestEachRecordingIsOfItsSubjectAsItStands(t *testing.T) {
	for _, r := range recordings(t) {
		i := slices.IndexFunc(subjects, func(s subject) bool { return s.label() == r.Label })
		if r.Boot, r.Moments = (time.Time{}), nil; i < 0 || !reflect.DeepEqual(r, subjects[i].heading()) {
			t.Errorf("the version or the limits of %s have changed: record it again, with -record", r.Label)
		}
	}
}

func (r *recorder) note(m moment) {
	if !*record {
		return
	}
	r.noteFiles(&m)
	r.noteProcesses(&m)
	m.Time = time.Now().UTC()
	r.Moments = append(r.Moments, m)
}

func (r *recorder) noteFiles(m *moment) {
	now := map[string]fileShape{}
	// The settings are the test's own, and an agent that rewrites them at every step would fill the recording.
	paths := slices.DeleteFunc(r.b.filesThatMatter(), func(path string) bool {
		return settings(r.b.url)[strings.TrimPrefix(path, home+"/")] != ""
	})
	for name := range r.files {
		paths = append(paths, filepath.Join(home, name))
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		shape, ok := shapeOfFile(path)
		before, known := r.files[strings.TrimPrefix(path, home+"/")]
		if !ok {
			if known {
				m.Removed = append(m.Removed, before.Name)
			}
			continue
		}
		if now[shape.Name] = shape; reflect.DeepEqual(shape, before) {
			continue
		}
		for shape.Keeps < min(len(shape.Lines), len(before.Lines)) && shape.Lines[shape.Keeps] == before.Lines[shape.Keeps] {
			shape.Keeps++
		}
		shape.Lines = shape.Lines[shape.Keeps:]
		m.Written = append(m.Written, shape)
	}
	r.files = now
}

func (r *recorder) noteProcesses(m *moment) {
	all, err := proc.Native.Processes()
	r.b.must(err)
	want := proc.Want{Argv: func(string) bool { return true }, Env: map[string]bool{"HOME": true, "TMUX_PANE": true}}
	for _, agent := range builtin.All() {
		for _, name := range slices.Concat(agent.Traits().Marks, agent.Traits().Settings) {
			want.Env[name] = !secretName.MatchString(name)
		}
	}
	slices.SortFunc(all, func(a, b proc.Process) int { return a.PID - b.PID })
	now := map[int]processFacts{}
	m.Locks = map[int][]string{}
	for _, p := range all {
		program, _ := proc.Native.Program(p.PID, want)
		if owner, _ := proc.UID(p.PID); owner != uid || len(program.Argv) == 0 || slices.Contains([]string{"agentwall", "tmux"}, program.Base()) {
			continue
		}
		facts := processFacts{
			PID: p.PID, Parent: p.PPID, Start: p.Start, Leads: p.Session == p.PID, TTY: p.TTY,
			Exe: program.Exe, Cwd: proc.Cwd(p.PID), Env: program.Env,
		}
		for _, arg := range program.Argv {
			facts.Argv = append(facts.Argv, shapeOfText(arg))
		}
		if program.Script != "" {
			facts.Argv[program.ScriptIndex()] = program.Script
		}
		if now[p.PID] = facts; !slices.Equal(facts.Argv, r.processes[p.PID].Argv) {
			m.Started = append(m.Started, facts)
		}
		if locked := r.lockedBy(p.PID); locked != nil {
			m.Locks[p.PID] = locked
		}
	}
	for _, pid := range slices.Sorted(maps.Keys(r.processes)) {
		if _, runs := now[pid]; !runs {
			m.Ended = append(m.Ended, pid)
		}
	}
	r.processes = now
}

// lockedBy lists the recorded files on which a process holds a kernel lock.
func (r *recorder) lockedBy(pid int) (names []string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		path, _ := os.Readlink(link)
		info, _ := os.ReadFile(strings.Replace(link, "/fd/", "/fdinfo/", 1))
		if file, known := r.files[strings.TrimPrefix(path, home+"/")]; known && !file.Database && bytes.Contains(info, []byte("lock:")) {
			names = append(names, file.Name)
		}
	}
	return names
}

// hand prints the recording, with the fake kernel's names for all that would tell this machine from another.
func (r *recorder) hand() {
	if !*record {
		return
	}
	here, fake := proc.ThisMachine(), fakekernel.New().Machine()
	r.Boot = here.BootTime.UTC()
	content, err := json.Marshal(r.recording)
	r.b.must(err)
	for own, other := range map[string]string{
		here.Host: fake.Host, here.MachineID: fake.MachineID, here.Boot: fake.Boot,
		fmt.Sprint(here.Namespace): fmt.Sprint(fake.Namespace), apiKey: "secret",
	} {
		if own != "" {
			content = regexp.MustCompile(`\b`+regexp.QuoteMeta(own)+`\b`).ReplaceAll(content, []byte(other))
		}
	}
	fmt.Printf("\nrecording: %s\n", content)
}

// keepRecording saves the recording in a box's output, if there is one, and returns the rest.
func keepRecording(t *testing.T, out []byte) []byte {
	t.Helper()
	if line := recordingLine.FindSubmatch(out); line != nil {
		if os.Getenv("REALAGENTS_VERSIONS") != "" {
			t.Fatal("a recording would name the wrong version: change that in the agent's file, and unset REALAGENTS_VERSIONS")
		}
		var r recording
		proctest.Must(t, json.Unmarshal(line[1], &r))
		content, err := json.MarshalIndent(r, "", "")
		proctest.Must(t, err)
		proctest.Must(t, os.MkdirAll(recordingsFolder, 0o755))
		proctest.Must(t, os.WriteFile(filepath.Join(recordingsFolder, r.Label+".json"), append(content, '\n'), 0o644))
	}
	return recordingLine.ReplaceAll(out, nil)
}
