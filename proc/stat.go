package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"
)

// tick is the unit of times in /proc.
const tick = Tick

// From include/linux/sched.h.
const (
	exitingFlag      = 0x4
	kernelThreadFlag = 0x00200000
)

// hiddenAddress stands for the start and the end of a program's code, where the reader fails the check that also
// guards exe and environ (do_task_stat in fs/proc/array.c).
const hiddenAddress = 1

var errBadStat = errors.New("malformed stat line")

// stat is a line of /proc/PID/stat.
type stat struct {
	Process
	// thread marks a task that leads no process: only those have no exit signal.
	thread bool
	// wait is a zombie's wait status.
	wait int
}

// parseStat reads a stat line. The name may hold anything, so fields are counted from the last ')'.
func parseStat(line []byte, boot time.Time) (stat, error) {
	open, end := bytes.IndexByte(line, '('), bytes.LastIndexByte(line, ')')
	if open < 2 || end < open || end+2 >= len(line) {
		return stat{}, fmt.Errorf("%w: %q", errBadStat, line)
	}
	var field [53]int64 // numbered as in proc(5)
	n := 3
	for word := range bytes.FieldsSeq(line[end+3:]) {
		if n++; n == len(field) {
			break
		}
		field[n] = decimal(word)
	}
	pid := decimal(line[:open-1])
	if n < 38 || CheckPID(pid) != nil {
		return stat{}, fmt.Errorf("%w: %q", errBadStat, line)
	}
	state := line[end+2]
	return stat{
		Process: Process{
			Identity: Identity{PID: int(pid), Start: uint64(field[22])},
			PPID:     int(field[4]),
			Session:  int(field[6]),
			TTY:      uint64(field[7]),
			Comm:     string(line[open+1 : end]),
			Started:  boot.Add(time.Duration(field[22]) * tick),
			RSS:      uint64(field[24]) * uint64(os.Getpagesize()),
			CPUTime:  time.Duration(field[14]+field[15]) * tick,
			Zombie:   (state == 'Z' || state == 'X') && field[20] <= 1,
			Exiting:  field[9]&exitingFlag != 0 && state != 'Z',
			Stopped:  state == 'T' || state == 't',
			Kernel:   field[9]&kernelThreadFlag != 0,
			Private:  field[26] == hiddenAddress && field[27] == hiddenAddress,
		},
		thread: field[38] == -1,
		wait:   int(field[52]),
	}, nil
}

// decimal reads a number that the kernel printed, without allocating. Other text gives 0.
func decimal(word []byte) int64 {
	sign, value := int64(1), int64(0)
	if len(word) > 0 && word[0] == '-' {
		sign, word = -1, word[1:]
	}
	for _, c := range word {
		if c < '0' || c > '9' {
			return 0
		}
		value = value*10 + int64(c-'0')
	}
	return sign * value
}
