package act

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func init() { standIns["gjc"] = gjcMain }

// planted starts every secret in these tests. It is short and plain, so that no pattern masks it by luck.
const planted = "hushhush"

func gjcMarker(owner proc.Identity, effect string) string {
	incarnation := fmt.Sprintf("linux:%d", owner.Start)
	if runtime.GOOS == "darwin" {
		incarnation = fmt.Sprintf("darwin:%d:%d", owner.Start/1e6, owner.Start%1e6)
	}
	return fmt.Sprintf(`{"effectMarker":%q,"incarnation":%q,"pid":%d}`, effect, incarnation, owner.PID)
}

// gjcMain plays gjc's resume command and its session host, as they were before gjc retired its own ready file.
func gjcMain(args []string) int {
	switch strings.Join(args[:min(2, len(args))], " ") {
	case "sdk session-host-internal":
		return gjcHost()
	case "sdk session":
		return gjcResume(args)
	}
	return idle(nil)
}

func gjcResume(args []string) int {
	var input struct{ SessionID, SessionPath, Cwd string }
	if json.Unmarshal([]byte(args[slices.Index(args, "--json-input")+1]), &input) != nil || !slices.Contains(args, "session.resume") {
		return 2
	}
	if _, err := os.Stat(input.SessionPath); err != nil || !filepath.IsAbs(input.SessionPath) {
		return 2
	}
	effect := planted + proctest.UUID()[:4]
	host := exec.Command("gjc", "sdk", "session-host-internal")
	host.Dir, host.SysProcAttr = input.Cwd, &syscall.SysProcAttr{Setsid: true}
	host.Env = append(os.Environ(), "GJC_SESSION_ID="+input.SessionID, "GJC_LIFECYCLE_REQUEST_ID="+effect)
	if host.Start() != nil {
		return 1
	}
	spawned, _ := proc.Lookup(host.Process.Pid)
	stem, marker := filepath.Join(input.Cwd, ".gjc/state/sdk", input.SessionID), gjcMarker(spawned.Identity, effect)
	_ = os.WriteFile(stem+".lifecycle.json", []byte(marker), 0o600)
	ready := false
	proctest.Within(time.Minute, func() bool {
		content, _ := os.ReadFile(stem + ".lifecycle.ready.json")
		ready = string(content) == marker
		return ready || !proc.Running(spawned.Identity)
	})
	if !ready {
		fmt.Println("unavailable")
		return 1
	}
	return 0
}

func gjcHost() int {
	terms := make(chan os.Signal, 1)
	signal.Notify(terms, syscall.SIGTERM)
	self, _ := proc.Lookup(os.Getpid())
	id, effect := os.Getenv("GJC_SESSION_ID"), os.Getenv("GJC_LIFECYCLE_REQUEST_ID")
	stem, marker := filepath.Join(".gjc/state/sdk", id), gjcMarker(self.Identity, effect)
	var ready *os.File
	words, err := os.ReadFile(filepath.Join(os.Getenv("HOME"), "fail-to-start"))
	if err == nil {
		err = fmt.Errorf("%s in launch %s", words, effect)
	} else {
		ready, err = os.OpenFile(stem+".lifecycle.ready.json", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		record := fmt.Sprintf(`%s,"phase":"startup","reason":"failed","message":%q}`, strings.TrimSuffix(marker, "}"), err)
		_ = os.WriteFile(stem+".lifecycle.failure."+effect+".json", []byte(record), 0o600)
		return 1
	}
	_ = os.WriteFile(stem+".json", fmt.Appendf(nil, `{"version":1,"sessionId":%q,"token":"%s-token","pid":%d}`, id, planted, self.PID), 0o600)
	_, _ = ready.WriteString(marker)
	<-terms
	_ = os.Remove(stem + ".json")
	return 0
}
