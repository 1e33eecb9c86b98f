package proc

import (
	"os"
	"strconv"
	"strings"
)

func environBlock(pid int) []byte {
	block, _ := os.ReadFile(Path(pid, "environ"))
	return block
}

// foregroundGroup is the process group that has a process's terminal: field 8 of stat, in proc(5).
func foregroundGroup(pid int) int {
	line := firstLine(Path(pid, "stat"))
	afterName := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if len(afterName) < 6 {
		return 0
	}
	group, _ := strconv.Atoi(afterName[5])
	return group
}
