package act

import (
	"fmt"
	"os"
	"testing"

	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/proc/proctest"
)

// sandbox runs some set-up in new pid and mount namespaces, and then a server that has this number there.
func (f *fixture) sandbox(number int, setUp, launcher string) {
	f.t.Helper()
	ready := f.Write("ready", "")
	cmd := f.Command("unshare", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-ec", fmt.Sprintf(
		`%s; exec %s sh -c 'while true & [ $! -lt %d ]; do wait; done; sleep 600 & echo $!; wait'`, setUp, launcher, number-1))
	out, err := os.OpenFile(ready, os.O_WRONLY, 0)
	proctest.Must(f.t, err)
	defer out.Close()
	cmd.Stdout, cmd.Dir = out, "/"
	f.Home.Launch(cmd)
	proctest.Eventually(f.t, "the sandboxed server has its number", func() bool { return f.Read("ready") == fmt.Sprintln(number) })
}

func TestASandboxThatCanWriteAPidFilePutsItInDoubt(t *testing.T) {
	const readOnly = "mount --bind ~/run ~/run; mount -o remount,bind,ro ~/run"
	const stranger = "setpriv --reuid 54321 --regid 54321 --clear-groups"
	for name, tc := range map[string]struct {
		setUp, launcher string
		doubted         bool
	}{
		"same mounts":         {"true", "", true},
		"mounted elsewhere":   {"mount --bind ~/run ~/proj; " + readOnly, "", true},
		"only the file":       {"mount --bind ~/run/app.pid ~/proj/bystander.txt; " + readOnly, "", true},
		"read-only":           {readOnly, "", false},
		"covered":             {"mount -t tmpfs none ~/run", "", false},
		"a stranger, let in":  {"chmod 777 ~/run", stranger, true},
		"a stranger, shut in": {"true", stranger, false},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.launcher != "" {
				proctest.NeedRoot(t)
			}
			if !proctest.InNamespace(t) {
				return
			}
			f := newFixture(t)
			path, other := f.Write("run/app.pid", f.Bystander.Number()), f.Write("run/other.pid", deadPID(0))
			f.expect(path, model.Live)
			f.sandbox(f.Bystander.PID, tc.setUp, tc.launcher)
			for _, row := range f.Look(scan.Query{Depth: scan.Tick}).Rows {
				if row.Claims[0].Path == path && (row.Status == model.Inconclusive) != tc.doubted {
					t.Errorf("at a tick it is %s: %s", row.Status, row.Reason)
				}
			}
			if f.expect(other, model.Stale); !tc.doubted {
				f.expect(path, model.Live)
				return
			}
			f.refuses(stop(path), model.CodeInconclusive, "other pid namespace")
			f.refuses(reap(path), model.CodeInconclusive, "other pid namespace")
		})
	}
}

func TestASandboxsPidThatIsFreeOutsideIsNotReaped(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	f := newFixture(t)
	// The outer numbers of the sandbox's short-lived processes are free again.
	number := f.Bystander.PID + 200
	f.sandbox(number, "true", "")
	paths := []string{f.Write("run/app.pid", fmt.Sprint(number)), f.Write(".claude/ide/4100.lock", fmt.Sprint(number))}
	f.do(model.Request{Action: model.Reap, All: true, Expired: true})
	f.present(true, paths...)
	for _, path := range paths {
		f.expect(path, model.Inconclusive)
	}
}
