package cli_test

import (
	"strings"
	"syscall"
	"testing"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

// desktop starts dunst on a bus and a display of the home's own, and returns the environment that reaches it.
func (h home) desktop() []string {
	h.t.Helper()
	proctest.Need(h.t, "notify-send")
	bus := "unix:path=" + h.Path("bus")
	env := h.Env(h.display(), "DBUS_SESSION_BUS_ADDRESS="+bus)
	// With no folder of services, the bus cannot start a dunst of its own.
	config := `<busconfig><listen>` + bus + `</listen><policy context="default">` +
		`<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`
	h.Start(proctest.Need(h.t, "dbus-daemon"), "--config-file", h.Write("bus.conf", config))
	proctest.Eventually(h.t, "the bus is up", func() bool { return proctest.Exists(h.Path("bus")) })
	dunst := h.Command("sh", "-c", `exec "$0" -print -config "$1" >~/notices`,
		proctest.Need(h.t, "dunst"), h.Write("dunstrc", "[urgency_normal]\ntimeout = 0\n"))
	dunst.Env = env
	h.Launch(dunst)
	proctest.Eventually(h.t, "dunst is up", func() bool { return h.dunstctl(env, "count").code == 0 })
	return env
}

func (h home) dunstctl(env []string, args ...string) outcome {
	cmd := h.Command(append([]string{"dunstctl"}, args...)...)
	cmd.Env = env
	return h.finish(cmd)
}

// clickableNotice starts a watcher, and waits until its one notice has an action.
func (h home) clickableNotice(env []string) *proctest.Child {
	h.t.Helper()
	cmd := h.command("watch", "--desktop", "--waiting-after", "1s")
	cmd.Env = env
	watcher := h.Launch(cmd)
	proctest.Eventually(h.t, "the notice has an action", func() bool { return strings.Contains(h.Read("notices"), "Jump") })
	h.dunstctl(env, "count", "displayed").prints(`^1$`)
	return watcher
}

func TestAClickOnANoticeJumps(t *testing.T) {
	h := newHome(t)
	env := h.desktop()
	h.server("one")
	h.inPane("one", "ant", "waiting")
	term := h.client("one")
	h.clickableNotice(env)
	term.See("desk of one")
	h.dunstctl(env, "action").exits(0)
	term.See(`\Ascreen of ant`)
}

func TestAClickThatCannotJumpSaysWhy(t *testing.T) {
	h := newHome(t)
	env := h.desktop()
	h.server("one")
	h.inPane("one", "ant", "waiting")
	h.clickableNotice(env)
	h.dunstctl(env, "action").exits(0)
	proctest.Eventually(t, "a second notice says that no client is attached", func() bool {
		return strings.Contains(h.Read("notices"), "cannot jump to ant")
	})
}

func TestNoWaitForAClickOutlivesTheWatcher(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		h := newHome(t)
		env := h.desktop()
		h.server("one")
		h.inPane("one", "ant", "waiting")
		waits := func() (n int) {
			for _, id := range h.Processes() {
				if p, _ := proc.Lookup(id.PID); p.Comm == "notify-send" {
					n++
				}
			}
			return n
		}
		watcher := h.clickableNotice(env)
		if n := waits(); n != 1 {
			t.Fatalf("%d processes wait for the click", n)
		}
		watcher.Signal(signal)
		proctest.Eventually(t, "the wait has ended", func() bool { return waits() == 0 })
	}
}
