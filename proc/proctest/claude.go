package proctest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"agentwall/proc"
)

// Claude describes a stand-in for Claude Code. It keeps the real program's
// files, variables and exit codes. SIGUSR1 plays /clear and SIGUSR2 /exit.
// Every start is a line in ~/launches: its folder, its profile variable and its arguments.
type Claude struct {
	// ID defaults to a new one, Name to "stand-in", and Status to idle.
	ID, Name, Status string
	// Tool is a script that it runs as a tool call, and Server one that it runs as an MCP server.
	Tool, Server string
	Args, Env    []string
	Dir          string
}

// Session is a running stand-in.
type Session struct {
	*Child
	ID, RowID, Marker string
}

// ClaudeCommand prepares a stand-in, for a test that changes how it is started.
func (h *Home) ClaudeCommand(c Claude) *exec.Cmd {
	cmd := h.Command(append([]string{Bin("claude"), "--session-id", cmp.Or(c.ID, UUID())}, c.Args...)...)
	cmd.Dir = cmp.Or(c.Dir, cmd.Dir)
	cmd.Env = h.Env(append(c.Env, "STANDIN_NAME="+c.Name, "STANDIN_STATUS="+c.Status, "STANDIN_TOOL="+c.Tool, "STANDIN_SERVER="+c.Server)...)
	return cmd
}

// Claude starts a stand-in, and waits for its marker.
func (h *Home) Claude(c Claude) Session {
	h.t.Helper()
	return h.LaunchClaude(h.ClaudeCommand(c))
}

// LaunchClaude starts a prepared stand-in, and waits for its marker.
func (h *Home) LaunchClaude(cmd *exec.Cmd) Session {
	h.t.Helper()
	root := h.Path(".claude")
	for _, pair := range cmd.Env {
		if dir, ok := strings.CutPrefix(pair, "CLAUDE_CONFIG_DIR="); ok {
			root = dir
		}
	}
	s := Session{Child: h.Launch(cmd), ID: cmd.Args[2], RowID: "claude:" + cmd.Args[2]}
	s.Marker = filepath.Join(root, "sessions", s.Number()+".json")
	Eventually(h.t, "the stand-in has written its marker", func() bool {
		content, _ := os.ReadFile(s.Marker)
		return strings.HasSuffix(string(content), "}")
	})
	return s
}

// Marker is the text of a session marker for an owner of this machine. Extra fields start with a comma.
func Marker(owner proc.Identity, sessionID, cwd, extra string) string {
	m := proc.ThisMachine()
	domain, start := m.OS, time.UnixMicro(int64(owner.Start)).UTC().Format(time.ANSIC)
	if m.OS == "linux" {
		domain, start = fmt.Sprintf("linux:%s:pid:[%d]", m.MachineID, m.Namespace), strconv.FormatUint(owner.Start, 10)
	}
	return fmt.Sprintf(`{"pid":%d,"sessionId":%q,"cwd":%q,"procStart":%q,"pidDomain":%q%s}`, owner.PID, sessionID, cwd, start, domain, extra)
}

// Transcript is where a profile keeps a conversation.
func Transcript(root, cwd, sessionID string) string {
	return filepath.Join(root, "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(cwd, "-"), sessionID+".jsonl")
}

// DeadClaude writes the marker and transcript that a killed session leaves, and returns the marker's path.
func (h *Home) DeadClaude(sessionID, name string, owner proc.Identity) string {
	h.t.Helper()
	cwd := h.Path("proj")
	h.Write(Transcript(".claude", cwd, sessionID), fmt.Sprintf(`{"type":"system","subtype":"turn_duration","cwd":%q}`+"\n", cwd))
	return h.Write(fmt.Sprintf(".claude/sessions/%d.json", owner.PID), Marker(owner, sessionID, cwd, fmt.Sprintf(`,"name":%q,"status":"busy"`, name)))
}

// standIn is the state of a running stand-in.
type standIn struct {
	self          proc.Identity
	root, cwd, id string
	extra         string
}

func claudeMain(args []string) int {
	home := os.Getenv("HOME")
	self, _ := proc.Lookup(os.Getpid())
	s := standIn{self: self.Identity, root: cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))}
	s.cwd, _ = os.Getwd()
	appendTo(filepath.Join(home, "launches"), fmt.Sprintf("%s|%s|%s\n", s.cwd, os.Getenv("CLAUDE_CONFIG_DIR"), strings.Join(args, " ")))
	if words, err := os.ReadFile(filepath.Join(home, "fail-to-start")); err == nil || len(args) < 2 {
		fmt.Fprintln(os.Stderr, string(words))
		// A busy tmux can drop what is printed in the instant of an exit.
		time.Sleep(300 * time.Millisecond)
		return 1
	}
	if args[0] == "stop" {
		// A worker takes this file as its supervisor's word.
		appendTo(filepath.Join(home, "stop-"+args[1]), "stop\n")
		return 0
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGUSR1, syscall.SIGUSR2)
	s.id = args[1]
	s.extra = fmt.Sprintf(`,"name":%q,"status":%q%s`, cmp.Or(os.Getenv("STANDIN_NAME"), "stand-in"), cmp.Or(os.Getenv("STANDIN_STATUS"), "idle"), os.Getenv("STANDIN_FIELDS"))
	if slices.Contains(args, "-p") {
		s.extra += `,"entrypoint":"sdk-cli"`
	}
	s.work(os.Getenv("STANDIN_TOOL"), os.Getenv("STANDIN_SERVER"))
	s.claim()
	return s.live(signals, filepath.Join(home, "stop-"+s.id[:min(8, len(s.id))]))
}

func (s *standIn) live(signals chan os.Signal, stopFile string) int {
	defer func() { _, _ = os.Remove(s.file("json")), os.Remove(s.file("0a1b.key")) }()
	for {
		select {
		case <-time.After(50 * time.Millisecond):
			if _, err := os.Stat(stopFile); err == nil {
				return 0
			}
		case received := <-signals:
			if received != syscall.SIGUSR1 {
				return map[os.Signal]int{syscall.SIGTERM: 143, syscall.SIGHUP: 129}[received]
			}
			s.id = UUID()
			s.claim()
		}
	}
}

func (s *standIn) file(suffix string) string {
	return filepath.Join(s.root, "sessions", strconv.Itoa(s.self.PID)+"."+suffix)
}

func (s *standIn) claim() {
	_ = os.MkdirAll(filepath.Join(s.root, "sessions"), 0o700)
	_ = os.WriteFile(s.file("0a1b.key"), []byte(`{"peerToken":"stand-in-peer-token"}`), 0o600)
	_ = os.WriteFile(s.file("json"), []byte(Marker(s.self, s.id, s.cwd, s.extra)), 0o600)
}

func (s *standIn) work(tool, server string) {
	line := fmt.Sprintf(`{"type":"system","subtype":"turn_duration","cwd":%q}`, s.cwd)
	if tool != "" {
		line = fmt.Sprintf(`{"type":"call-started","cwd":%q,"timestamp":%q,"toolUseId":"call-%d","name":"Bash","input":{"command":%q}}`,
			s.cwd, time.Now().UTC().Format(time.RFC3339Nano), s.self.PID, tool)
	}
	appendTo(Transcript(s.root, s.cwd, s.id), line+"\n")
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "STANDIN_") })
	env = append(env, "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+s.id, fmt.Sprintf("CLAUDE_CODE_MESSAGING_SOCKET=/tmp/cc-socks/%d.sock", s.self.PID))
	for i, script := range []string{server, tool} {
		cmd := exec.Command("sh", "-c", script)
		if cmd.Env = env; i == 1 {
			cmd.Env, cmd.SysProcAttr = append(cmd.Env, "CLAUDE_PID="+strconv.Itoa(s.self.PID)), &syscall.SysProcAttr{Setsid: true}
		}
		if script != "" && cmd.Start() == nil {
			go func() { _ = cmd.Wait() }()
		}
	}
}

func appendTo(path, text string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(text)
		_ = file.Close()
	}
}
