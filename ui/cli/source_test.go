package cli_test

import (
	"fmt"
	"testing"

	"agentwall/proc/proctest"
)

const configFile = ".config/agentwall/config.toml"

func TestAToolIsAddedWithNoCode(t *testing.T) {
	t.Parallel()
	proctest.Need(t, "tmux")
	h := newHome(t)
	script := h.Write("mytool", `printf '{"owner":{"pid":%d},"cwd":"%s","title":"again"}' $$ "$PWD" >~/.mytool/$1/owner.json; exec sleep 600`)
	h.Write(configFile, `[[source]]
name = "mytool"
glob = "~/.mytool/*/owner.json"
pid = "owner.pid"
session_id = "@folder"
folder = "cwd"
title = "title"
resume = ["sh", "`+script+`", "{session_id}"]
`)
	h.Write(".mytool/job-1/owner.json", fmt.Sprintf(`{"owner":{"pid":%d},"cwd":%q,"title":"first"}`, proctest.DeadPID(0), h.Path("run")))

	h.run("ls").prints(`^first +\S+ +mytool +stale +down`)
	h.run("resume", "job-1", "--detach", "--yes").exits(0)
	h.run("check", "job-1", "--json").exits(0).prints(`"name":"again","cwd":"` + h.Path("run") + `"`)
	h.run("stop", "mytool:job-1", "--yes").exits(0)
	h.run("reap", "--all", "--yes").exits(0).prints("removed 1 file")
}

func TestAMistakeInASourceHasItsLineAndKey(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	const good = "[[source]]\nname = \"a\"\nglob = \"/a/*\"\n[[source]]\n"
	for rest, want := range map[string]string{
		"name = \"claude\"\nglob = \"/b\"":                    "line 5: source.name: another",
		"name = \"b\"":                                        "line 4: source.glob",
		"name = \"b\"\nglob = \"b/*\"":                        "line 6: source.glob: want a path",
		"name = \"b\"\nglob = \"/b/[\"":                       "line 6: source.glob",
		"name = \"b\"\nglob = \"/b\"\npidd = \"x\"":           "line 7: source.pidd: no such key",
		"name = \"b\"\nglob = \"/b\"\nresume = \"b --again\"": "line 7: .*resume: want a list",
		"name = \"b\"\nglob = \"/b\"\nsession_id = \"i\"\nfolder = \"f\"\nresume = [\"sh\", \"-c\", \"cd {folder}\"]": "line 9: source.resume: {folder}",
	} {
		h.Write(configFile, good+rest)
		h.run("ls").exits(2).complains(want)
	}
}
