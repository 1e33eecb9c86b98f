package model

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// Process is one entry of the kernel's process table.
type Process struct {
	Identity
	PPID    int
	Session int    // the kernel session, 0 if unknown
	TTY     uint64 // the controlling terminal, 0 for none
	Comm    string // the kernel's short name, which a program can set at will
	Started time.Time
	RSS     uint64
	CPUTime time.Duration

	Zombie  bool // dead, with no living thread
	Stopped bool
	Kernel  bool // a kernel thread
}

// Program is what a process runs. Argv and Env can hold secrets, so a Program
// is matched against and never shown or stored.
type Program struct {
	Exe  string
	Argv []string
	// Script is the resolved path of the file that an interpreter runs.
	Script string
	// Env holds only the variables that were asked for.
	Env map[string]string
}

// Base is the executable's name, whether or not it was since replaced on disk.
func (p Program) Base() string {
	if p.Exe == "" {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(strings.TrimSuffix(p.Exe, " (deleted)")), ".exe")
}

// Interpreted reports whether the executable is node, bun or python.
func (p Program) Interpreted() bool {
	base := p.Base()
	return base == "node" || base == "nodejs" || base == "bun" || strings.HasPrefix(strings.ToLower(base), "python")
}

// ScriptIndex is the place in Argv of what an interpreter runs, or 0.
func (p Program) ScriptIndex() int {
	if !p.Interpreted() {
		return 0
	}
	for i := 1; i < len(p.Argv); i++ {
		switch arg := p.Argv[i]; {
		case arg == "-c" || arg == "-e" || arg == "--eval" || arg == "-p" || arg == "--print":
			return 0
		case arg == "-r" || arg == "--require" || arg == "--import" || arg == "-X" || arg == "-W":
			i++
		case !strings.HasPrefix(arg, "-"):
			return i
		}
	}
	return 0
}

// Args are the program's own arguments, after any interpreter and script.
func (p Program) Args() []string {
	if len(p.Argv) == 0 {
		return nil
	}
	return p.Argv[p.ScriptIndex()+1:]
}

// Exit is how a process ended: by a fatal signal, or else with a code.
type Exit struct {
	Code   int `json:"code"`
	Signal int `json:"signal,omitempty"`
}

// ExitFromWait decodes a wait(2) status.
func ExitFromWait(status int) Exit {
	if signal := status & 0x7f; signal != 0 {
		return Exit{Signal: signal}
	}
	return Exit{Code: status >> 8 & 0xff}
}

// Killed reports a fatal signal, or the code of a program that caught TERM.
func (e Exit) Killed() bool { return e.Signal != 0 || e.Code == 143 }

// signalNames has the numbers that Linux and macOS agree on.
var signalNames = map[int]string{
	1: "HUP", 2: "INT", 3: "QUIT", 4: "ILL", 5: "TRAP", 6: "ABRT", 8: "FPE",
	9: "KILL", 11: "SEGV", 13: "PIPE", 14: "ALRM", 15: "TERM",
}

func (e Exit) String() string {
	if name, ok := signalNames[e.Signal]; ok {
		return "killed by SIG" + name
	}
	if e.Signal != 0 {
		return fmt.Sprintf("killed by signal %d", e.Signal)
	}
	return fmt.Sprintf("exit code %d", e.Code)
}

// Machine is where we look from.
type Machine struct {
	OS        string // as Go names it
	Host      string
	MachineID string
	Boot      string
	BootTime  time.Time
	// Namespace is the inode of our pid namespace, 0 where there are none.
	Namespace uint64
}
