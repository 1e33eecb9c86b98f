package proc

import (
	"fmt"
)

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
