package terminal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"agentwall/proc"
	"agentwall/proc/safetext"
	"agentwall/proc/tmux"
)

// A message of kitty's remote control is JSON between these two.
const (
	kittyStart = "\x1bP@kitty-cmd"
	kittyEnd   = "\x1b\\"
)

// maxKittyAnswer has room for the list of many windows, each with its environment.
const maxKittyAnswer = 16 << 20

// ErrNoRemoteControl says that a kitty listens on no Unix socket.
var ErrNoRemoteControl = errors.New(
	"which takes no commands: put `allow_remote_control socket-only` and `listen_on unix:~/.kitty` in kitty.conf, and restart kitty")

var errKittySocket = errors.New("the socket of its kitty has gone, or is not yours")

// kittySocket takes a path, or an abstract name with its @, from kitty's address. A tcp address could be anybody's, and gives "".
func kittySocket(address string) string {
	name, isUnix := strings.CutPrefix(address, "unix:")
	switch {
	case !isUnix:
		return ""
	case strings.HasPrefix(name, "@") && safetext.Clean(name) == name:
		return name
	}
	return absolute(name)
}

// kittyWindow is addressed by its first process, so a socket that was inherited from another kitty finds no window.
// It speaks to the socket itself, since `kitty @` may be missing from PATH, and in older releases starts Python for each call.
type kittyWindow struct{ Terminal }

type kittyRequest struct {
	Command string `json:"cmd"`
	// Version must not be newer than the kitty that is asked.
	Version [3]int `json:"version"`
	Payload struct {
		Match  string `json:"match"`
		Extent string `json:"extent"`
	} `json:"payload"`
}

func (w kittyWindow) dial() (*net.UnixConn, error) {
	abstract := strings.HasPrefix(w.Socket, "@")
	if !abstract && !tmux.Ours(w.Socket) {
		return nil, errKittySocket
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: w.Socket})
	if err != nil {
		return nil, errKittySocket
	}
	// An abstract socket has no file whose owner could be checked first.
	if abstract && !peerIsUs(conn) {
		return nil, errors.Join(errKittySocket, conn.Close())
	}
	return conn, nil
}

func (w kittyWindow) ask(command string) (string, error) {
	if !proc.Running(w.Leader) {
		return "", errClosed
	}
	conn, err := w.dial()
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	request := kittyRequest{Command: command, Version: [3]int{0, 14, 2}}
	request.Payload.Match, request.Payload.Extent = "pid:"+strconv.Itoa(w.Leader.PID), "screen"
	body, _ := json.Marshal(request)
	var answer struct {
		OK    bool   `json:"ok"`
		Data  string `json:"data"`
		Error string `json:"error"`
	}
	err = conn.SetDeadline(time.Now().Add(patience))
	if err == nil {
		_, err = io.WriteString(conn, kittyStart+string(body)+kittyEnd)
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, conn, int64(len(kittyStart)))
	}
	if err == nil {
		err = json.NewDecoder(io.LimitReader(conn, maxKittyAnswer)).Decode(&answer)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%s did not answer: %w", w.Terminal, err)
	case !answer.OK:
		return "", fmt.Errorf("%s: %s", w.Terminal, safetext.Summary(answer.Error))
	}
	return answer.Data, nil
}

// Capture gets wrapped lines from kitty already joined.
func (w kittyWindow) Capture() ([]string, error) {
	text, err := w.ask("get-text")
	return shown(text), err
}

func (w kittyWindow) Jump() (*proc.Command, error) { return nil, w.Show() }

func (w kittyWindow) Show() error {
	_, err := w.ask("focus-window")
	return err
}

func (w kittyWindow) AttachArgv() ([]string, error) {
	return nil, fmt.Errorf("it is in %s, on that machine's own display", w.Terminal)
}

// kittyPart is a window of the desktop, a tab in that, or a window in a tab.
type kittyPart struct {
	Focused bool        `json:"is_focused"`
	PID     int         `json:"pid"`
	Tabs    []kittyPart `json:"tabs"`
	Windows []kittyPart `json:"windows"`
}

func (w kittyWindow) InView() bool {
	text, _ := w.ask("ls") // a kitty that does not answer has none in view
	var parts []kittyPart
	return json.Unmarshal([]byte(text), &parts) == nil && hasFocus(parts, w.Leader.PID)
}

func hasFocus(parts []kittyPart, pid int) bool {
	for _, part := range parts {
		if part.Focused && (part.PID == pid || hasFocus(part.Tabs, pid) || hasFocus(part.Windows, pid)) {
			return true
		}
	}
	return false
}
