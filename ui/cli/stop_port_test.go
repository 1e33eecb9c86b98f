package cli_test

import (
	"net"
	"os"
	"strconv"
	"testing"

	"agentwall/proc/proctest"
)

// listen is a server on loopback that leaves its pid in a file: listen PORT FILE.
func listen(args []string) int {
	listener, err := net.Listen("tcp", "127.0.0.1:"+args[0])
	if err == nil {
		err = os.WriteFile(args[1], []byte(strconv.Itoa(os.Getpid())), 0o600)
	}
	for err == nil {
		_, err = listener.Accept()
	}
	return 1
}

func TestAPortAndAProcessAreStoppedOnAnotherHost(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	far, port := h.remotes("far")[0], freePort(t)
	agent := far.Claude(proctest.Claude{Tool: "listen " + port + " web & listen 0 job & wait"})
	web, job := far.AwaitPID("proj/web"), far.AwaitPID("proj/job")

	h.ssh("stop", "--port", port, "--host", "far", "--dry-run").exits(0).prints(`proj, on :` + port)
	h.ssh("stop", "--port", port, "--host", "far", "--yes").exits(0).prints("the port is free")
	if web.Running() || !job.Running() {
		t.Error("the stop of a port did not end its listener, and that alone")
	}
	h.ssh("stop", agent.ID, "--process", agent.Number(), "--host", "far", "--yes").exits(3).complains("itself")
	h.ssh("stop", agent.ID, "--process", job.Number(), "--host", "far", "--yes").exits(0)
	if job.Running() || !agent.Running() {
		t.Error("the stop of a process did not end it, or ended its agent too")
	}
}

func TestOnlyOneThingToStopIsTaken(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.run("stop", "--port", "3000", "--leftovers").exits(2).complains("neither")
	h.run("stop", "--port", "3000", "--pid", h.Bystander.Number()).exits(2).complains("neither")
	h.run("stop", "--process", h.Bystander.Number()).exits(2).complains("one session")
	h.run("stop", "--port", "", "--yes").exits(3).complains("1 to 65535")
}
