package act

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

const maxArguments = 200

// optionName is the start of an argument that names an option, without its value.
var optionName = regexp.MustCompile(`^(--[a-zA-Z][a-zA-Z-]*|-[a-zA-Z])(=|$)`)

// describeProcesses gives each step about a process its arguments, folder and ports,
// and warns of a spared one that the end of the others may take with it.
func (d *draft) describeProcesses(ending map[int]bool) {
	var pids []int
	for _, step := range d.Steps {
		if aboutProcess(step) {
			pids = append(pids, step.PID)
		}
	}
	channels, _ := d.Kernel.Channels(pids) // the plan has reported it
	readers := map[uint64][]int{}
	for pid, open := range channels {
		for _, c := range open {
			if c.Reads {
				readers[c.ID] = append(readers[c.ID], pid)
			}
		}
	}
	for i := range d.Steps {
		step := &d.Steps[i]
		if !aboutProcess(*step) {
			continue
		}
		details := d.Kernel.Details(step.PID)
		step.Args, step.Cwd = shownArguments(details.Argv, d.view.Inspect(step.PID).Agent), details.Cwd
		for _, c := range channels[step.PID] {
			if c.Listens && c.Port != 0 {
				step.Ports = append(step.Ports, c.Port)
			}
		}
		step.Ports = slices.Compact(slices.Sorted(slices.Values(step.Ports)))
		if step.Verb == model.Spare {
			p, _ := d.Kernel.Lookup(step.PID)
			step.Why += atRisk(p, channels[step.PID], readers, ending)
		}
	}
}

func aboutProcess(step model.Step) bool {
	return step.Key.Kind == model.ProcessKey ||
		step.PID != 0 && (step.Verb == model.Signal || step.Verb == model.Spare || step.Verb == model.Suspect)
}

// shownArguments is a command line, masked and then cut.
func shownArguments(argv []string, agent bool) string {
	if len(argv) == 0 {
		return ""
	}
	if filepath.IsAbs(argv[0]) && !strings.Contains(argv[0], " ") {
		argv = append([]string{filepath.Base(argv[0])}, argv[1:]...)
	}
	line := redact.Args(argv)
	if agent {
		line = withoutValues(argv)
	}
	text := strings.Join(strings.Fields(safetext.Clean(line)), " ")
	if runes := []rune(text); len(runes) > maxArguments {
		return string(runes[:maxArguments]) + "…"
	}
	return text
}

// withoutValues is an agent's program and the names of its options. Any other argument could be a prompt.
func withoutValues(argv []string) string {
	words := []string{redact.Args(argv[:1])}
	for _, arg := range argv[1:] {
		name := optionName.FindString(arg)
		if name != arg {
			name += "…"
		}
		words = append(words, name)
	}
	return strings.Join(slices.Compact(words), " ")
}

// atRisk is the end of a sentence for a spared process that loses its terminal or the reader of its output, or "".
func atRisk(p proc.Process, channels []proc.Channel, readers map[uint64][]int, ending map[int]bool) string {
	switch {
	case p.TTY != 0 && ending[p.Session]:
		return fmt.Sprintf("; but its terminal closes with pid %d, and that may end it", p.Session)
	case p.TTY != 0 && p.Session == p.PID && ending[p.PPID]:
		return fmt.Sprintf("; but its terminal closes with pid %d, and that may end it", p.PPID)
	}
	for _, c := range channels {
		pids, isOutput := readers[c.Peer], c.FD == 1 || c.FD == 2
		if isOutput && len(pids) > 0 && !slices.ContainsFunc(pids, func(pid int) bool { return !ending[pid] }) {
			return fmt.Sprintf("; but pid %d reads its output, and it may end at its next write", slices.Min(pids))
		}
	}
	return ""
}
