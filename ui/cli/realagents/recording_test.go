package realagents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentwall/proc/proctest"
)

const recordingsFolder = "testdata"

// recording is the conformance story as one real agent played it, and passed.
type recording struct {
	Agent, Label, Version string
	// Limits say why the agent cannot show a step in full, and Skipped lists the steps that it cannot show at all.
	Limits  map[step]string `json:",omitempty"`
	Skipped []step          `json:",omitempty"`
	Boot    time.Time
	Moments []moment
}

// moment is the machine after a step.
type moment struct {
	Step step
	Time time.Time
	// The agent's row in the folder Dir had to read as Want, be of this session, and list the Tools among its processes.
	Dir, Want string
	Session   string `json:",omitempty"`
	Tools     []int  `json:",omitempty"`
	// LiveOnly says that the reading came from a terminal or a socket, which a recording does not hold.
	LiveOnly bool `json:",omitempty"`

	// Started and Written have what is new or changed since the moment before, and Ended and Removed what has gone.
	Started []processFacts `json:",omitempty"`
	Ended   []int          `json:",omitempty"`
	Written []fileShape    `json:",omitempty"`
	Removed []string       `json:",omitempty"`
	// Locks are all the files that each process holds a kernel lock on.
	Locks map[int][]string `json:",omitempty"`
}

type processFacts struct {
	PID, Parent int
	Start       uint64
	Leads       bool   `json:",omitempty"`
	TTY         uint64 `json:",omitempty"`
	Exe, Cwd    string
	Argv        []string
	Env         map[string]string `json:",omitempty"`
}

// fileShape is a file under the home. It has the first Keeps lines that it had before, and then Lines.
// The lines of a database are the statements that make it.
type fileShape struct {
	Name     string
	Time     time.Time
	Database bool     `json:",omitempty"`
	Keeps    int      `json:",omitempty"`
	Lines    []string `json:",omitempty"`
}

// recordings reads them all.
func recordings(t *testing.T) (all []recording) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(recordingsFolder, "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("there are no recordings: %v", err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		proctest.Must(t, err)
		var r recording
		proctest.Must(t, json.Unmarshal(content, &r))
		all = append(all, r)
	}
	return all
}
