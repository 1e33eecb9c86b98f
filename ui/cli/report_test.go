package cli_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentwall/model"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestListHasThePromisedFields(t *testing.T) {
	h := newHome(t)
	h.run("ls", "--json").exits(0).prints(`"problems":\[\],"sessions":\[\]`)
	h.run().exits(0).prints(`(?s)No agents or locks found. Looked in ~/\.claude, .*agentwall demo`)
	s := h.Claude(proctest.Claude{Name: "billing"})
	out := h.run("ls", "--json").exits(0).stdout
	for path, want := range map[string]string{
		"version": "1", "host": `".+"`, "time": `"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"`, "sessions.#": "1",
		"~id": `"` + s.RowID + `"`, "~agent": `"claude"`, "~session_id": `"` + s.ID + `"`, "~name": `"billing"`, "~cwd": `"` + h.Path("proj") + `"`,
		"~user": `".+"`, "~status": `"live"`, "~reason": `".+"`, "~state": `"idle"`, "~flags": `\[\]`,
		"~claims.0.path": `"` + s.Marker + `"`, "~claims.0.pid": s.Number(), "~claims.0.status": `"live"`, "~claims.0.reason": `".+"`,
		"~processes.0.pid": s.Number(), "~processes.0.ppid": `[1-9]\d*`, "~processes.0.name": `"claude"`, "~processes.0.rss": `[1-9]\d+`,
	} {
		path = strings.Replace(path, "~", "sessions.0.", 1)
		if got := gjson.Get(out, path).Raw; !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	h.run().exits(0).prints(`^billing +\S+ +claude +live +idle .* ` + s.ID[:8])
}

// everyStatus makes a session of each status, and gives each id with the exit code of its check.
func everyStatus(h home) map[string]int {
	stale, _ := h.dead("stale", 1)
	reused := proctest.UUID()
	h.DeadClaude(reused, "reused", proc.Identity{PID: h.Bystander.PID, Start: h.Bystander.Start / 2})
	return map[string]int{h.Claude(proctest.Claude{}).ID: 0, stale: 10, reused: 11, h.Write("run/garbled.pid", ""): 12}
}

func TestCheckExitCodes(t *testing.T) {
	h := newHome(t)
	for target, code := range everyStatus(h) {
		word := map[int]string{0: "live", 10: "stale", 11: "reused", 12: "inconclusive"}[code]
		h.run("check", target).exits(code).prints(`\A` + word)
		if row := decode[model.Session](h.run("check", target, "--json").exits(code)); string(row.Status) != word {
			t.Errorf("%s is %s, want %s", target, row.Status, word)
		}
	}
	h.run("check", "no-such-session").exits(13).complains("no-such-session")
	h.run("check", h.Path("run/absent.pid"), "--json").exits(13).prints(`^\{"error":\{"code":"\w+","reason":".+","hint":".+"\}\}$`)
}

func TestVerdictsIgnoreZoneAndLocale(t *testing.T) {
	h := newHome(t)
	everyStatus(h)
	h.Write("run/young.pid", h.Start("sleep", "600").Number())
	h.Age(h.Write("run/old.pid", h.Bystander.Number()), time.Hour)
	verdicts := func(env ...string) map[string]model.Status {
		cmd, all := h.command("ls", "--json"), map[string]model.Status{}
		cmd.Env = h.Env(env...)
		for _, row := range decode[model.Snapshot](h.finish(cmd).exits(0)).Sessions {
			all[row.ID] = row.Status
		}
		return all
	}
	want := verdicts("TZ=UTC")
	if len(want) != 6 {
		t.Fatalf("want six rows: %v", want)
	}
	for _, env := range [][]string{{"TZ=Asia/Kathmandu", "LC_ALL=de_DE.UTF-8"}, {"TZ=America/Los_Angeles", "LC_ALL=C"}} {
		if got := verdicts(env...); !maps.Equal(got, want) {
			t.Errorf("with %v: %v, want %v", env, got, want)
		}
	}
}

func TestDoctorSaysWhatIsWatchedAndSkipped(t *testing.T) {
	h := newHome(t)
	h.dead("billing", 1)
	h.run("doctor").exits(0).prints(`^ok +scope +` + h.Dir).prints(`\.claude/sessions: claude, 1 `).prints(`Skipped:\n.*run/bystander.txt: not named like`)
	if got := gjson.Get(h.run("doctor", "--json").exits(0).stdout, `checks.#(name=="state").ok`); !got.Bool() {
		t.Errorf("the state check gave %q", got.Raw)
	}
}

func TestEscapeCodesReachNoOutput(t *testing.T) {
	// A resume with no terminal is planned only if it could open a window.
	proctest.Need(t, "tmux")
	const codes = "\x1b[2J\x1b]0;title\x07\u009b1m\u202e\r"
	h, id := newHome(t), proctest.UUID()
	owner, cwd := proc.Identity{PID: proctest.DeadPID(1), Start: 1}, h.Path("proj")
	h.DeadClaude(id, "", owner)
	h.Write(fmt.Sprintf(".claude/sessions/%d.json", owner.PID), proctest.Marker(owner, id, cwd, `,"name":"odd\u001b[2J\u001b]0;title\u0007\u009b1m\u202e\rname"`))
	file := h.Write("run/odd"+codes+"name.pid", fmt.Sprint(proctest.DeadPID(2)))
	h.Write("run/odd"+codes+"name.txt", "")
	raw := regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x{9b}\x{202e}]`)
	for _, args := range [][]string{
		{"ls"}, {"check", id}, {"check", file}, {"check", "odd" + codes + "name"}, {"doctor"},
		{"reap", "--all", "-n"}, {"resume", id, "-n"}, {"reap", file, "-n"},
	} {
		for _, format := range []string{"--json=false", "--json"} {
			o := h.run(append(args, format)...)
			if text := o.stdout + o.stderr; raw.MatchString(text) || !strings.Contains(text, "odd") {
				t.Errorf("%q printed %q", o.args[4:], text)
			}
		}
	}
	for _, args := range [][]string{{"reap", "--all", "-y"}, {"undo", "-y"}} {
		if o := h.run(args...).exits(0).prints("oddname"); raw.MatchString(o.stdout + o.stderr) {
			t.Errorf("%q printed %q", args, o.stdout+o.stderr)
		}
	}
}

func TestDoctorNamesTheVersionAndFieldOfAnUnknownFormat(t *testing.T) {
	h := newHome(t)
	h.Write(".qwen/sessions/4194400.json", `{"schemaVersion":2,"qwenVersion":"9.1.0","pid":4194400}`)
	h.Write(".claude/sessions/4194401.json", `{"version":"9.2.0","status":"dreaming","pid":4194401}`)
	h.run("doctor").exits(0).prints(`format +qwen's .*schemaVersion is 2.*9\.1\.0`).prints(`format +claude's .*status is dreaming.*9\.2\.0`)
}
