// Package starter starts a program in another terminal, without a secret on any command line or in any file.
//
// A short-lived agentwall, the starter, runs in that terminal and connects to a private socket. It says who it is and
// what its environment holds, waits for an order, and replaces itself with the ordered program. Its pid and start
// time survive the exec, so the caller can record the new owner before that exists. If the caller dies before it has
// given the order, the starter exits and nothing is started.
package starter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"agentwall/proc"
)

// Command is the hidden command that calls Main.
const Command = "start-agent"

// words are strings that JSON carries as bytes, since an argument or a variable need not be UTF-8.
type words [][]byte

func wordsOf(texts []string) words {
	all := make(words, len(texts))
	for i, text := range texts {
		all[i] = []byte(text)
	}
	return all
}

func (w words) strings() []string {
	texts := make([]string, len(w))
	for i, word := range w {
		texts[i] = string(word)
	}
	return texts
}

type greeting struct {
	Identity proc.Identity
	Env      words
}

type order struct {
	Argv, Env words
	Dir       []byte
}

// Main is the life of a starter. It returns only if no program was started.
func Main(socket string) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return errors.New("no resume is waiting for this command")
	}
	self, _ := proc.Lookup(os.Getpid())
	var o order
	if json.NewEncoder(conn).Encode(greeting{self.Identity, wordsOf(os.Environ())}) != nil || json.NewDecoder(conn).Decode(&o) != nil {
		return errors.New("the resume was called off")
	}
	if err := os.Chdir(string(o.Dir)); err != nil {
		return err
	}
	argv := o.Argv.strings()
	return fmt.Errorf("%s: %w", argv[0], syscall.Exec(argv[0], argv, o.Env.strings()))
}

// Listener waits for one starter.
type Listener struct{ listener *net.UnixListener }

// Listen makes a socket that only this user can reach. It lies under /tmp, because a socket's path must be short.
func Listen() (*Listener, error) {
	dir, err := os.MkdirTemp("/tmp", "agentwall-")
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "s")})
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &Listener{listener}, nil
}

// Socket is the starter's one argument.
func (l *Listener) Socket() string { return l.listener.Addr().String() }

// Close removes the socket, so that a starter that comes late starts nothing.
func (l *Listener) Close() {
	_ = l.listener.Close()
	_ = os.Remove(filepath.Dir(l.Socket()))
}

// Waiting is a starter that waits for its order.
type Waiting struct {
	// Identity will be that of the ordered program.
	proc.Identity
	// Env is what the starter got from its shell or from tmux.
	Env  map[string]string
	conn io.ReadWriteCloser
}

// Accept returns the starter, or nil if none has come in this time.
func (l *Listener) Accept(patience time.Duration) *Waiting {
	_ = l.listener.SetDeadline(time.Now().Add(patience)) // it fails only once it is closed, as Accept then does
	conn, err := l.listener.Accept()
	if err != nil {
		return nil
	}
	const greetingPatience = 10 * time.Second
	var hello greeting
	if conn.SetReadDeadline(time.Now().Add(greetingPatience)) != nil || json.NewDecoder(conn).Decode(&hello) != nil {
		_ = conn.Close()
		return nil
	}
	return &Waiting{Identity: hello.Identity, Env: proc.EnvMap(hello.Env.strings()), conn: conn}
}

// Start makes the starter become a program, whose path comes first in argv, with exactly this environment.
func (w *Waiting) Start(argv []string, dir string, env map[string]string) error {
	defer w.Cancel()
	return json.NewEncoder(w.conn).Encode(order{Argv: wordsOf(argv), Dir: []byte(dir), Env: wordsOf(proc.EnvList(env))})
}

// Cancel makes a starter that has had no order exit.
func (w *Waiting) Cancel() { _ = w.conn.Close() }
