//go:build realagents

package realagents

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// The tool has two names: Claude Code runs the first unasked, and every agent asks before the second.
const (
	allowedTool = binDir + "/build"
	guardedTool = binDir + "/deploy"
)

// toolScript leaves one child detached and waits for another. Its argument tells one call's children from another's.
const toolScript = `#!/bin/sh
setsid --fork sleep "$1.1" <&- >/dev/null 2>&1
sleep "$1.2"
`

// mcpServer offers no tools and, like many real ones, stays when its input closes.
func mcpServer() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := gjson.Parse(lines.Text())
		reply := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Get("method").Str {
		case "initialize":
			reply = fmt.Sprintf(`"result":{"protocolVersion":%s,"capabilities":{"tools":{}},"serverInfo":{"name":"lingering","version":"1"}}`, request.Get("params.protocolVersion").Raw)
		case "tools/list":
			reply = `"result":{"tools":[]}`
		}
		if id := request.Get("id"); id.Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, reply)
		}
	}
	time.Sleep(time.Hour)
}

// launcher drives Claude Code through pipes, as a server built on the Agent SDK does.
func launcher(prompt string, args []string) {
	cmd := exec.Command("claude", append([]string{"--output-format", "stream-json", "--verbose", "--input-format", "stream-json"}, args...)...)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "CLAUDE_CODE_ENTRYPOINT=sdk-ts"), &syscall.SysProcAttr{Setsid: true}
	cmd.Stdout, cmd.Stderr = io.Discard, io.Discard
	input, err := cmd.StdinPipe()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintf(input, `{"type":"user","message":{"role":"user","content":%q}}`+"\n", prompt)
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
}
