package cli_test

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

// launchd starts the job again unless it exits with 0.
func TestTheLaunchdJobLogsAndStaysDownOnlyAfterAMistake(t *testing.T) {
	content, err := os.ReadFile("../../docs/service/agentwall.watch.plist")
	proctest.Must(t, err)
	var job struct {
		Argv []string `xml:"dict>array>string"`
	}
	proctest.Must(t, xml.Unmarshal(content, &job))
	for ending, staysDown := range map[string]bool{"exit 2": true, "exit 0": false, "exit 1": false, "kill -KILL $$": false} {
		home := t.TempDir()
		proctest.Must(t, os.MkdirAll(filepath.Join(home, "go/bin"), 0o700))
		proctest.Must(t, os.MkdirAll(filepath.Join(home, "Library/Logs"), 0o700))
		// With sh as the program, its argument "watch" is a script. No freshly written file is executed, which can fail as busy.
		proctest.Must(t, os.Symlink("/bin/sh", filepath.Join(home, "go/bin/agentwall")))
		proctest.Must(t, os.WriteFile(filepath.Join(home, "watch"), []byte("echo the reason >&2; "+ending), 0o600))
		cmd := exec.Command(job.Argv[0], job.Argv[1:]...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
		err := cmd.Run()
		log, _ := os.ReadFile(filepath.Join(home, "Library/Logs/agentwall.log"))
		if (err == nil) != staysDown || !strings.Contains(string(log), "the reason") {
			t.Errorf("after %s the job gave %v, and logged %q", ending, err, log)
		}
	}
}
