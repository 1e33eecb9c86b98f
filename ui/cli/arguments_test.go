package cli_test

import (
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func TestUsageErrorsHaveAHint(t *testing.T) {
	h := newHome(t)
	for line, want := range map[string]string{
		"frobnicate": "unknown command", "ls --nope": "unknown flag", "ls extra": "extra", "check": "needs a target", "undo extra": "takes no argument",
		"check abcd efgh": "one target", "pin": "needs a target", "help nope": "unknown command", "watch --down-after 5": "with its unit",
		"resume abcd --down": "not both", "postmortem abcd": "nor a session",
		"stop": "needs a target", "stop --pid 5 --leftovers": "one process", "stop abcd --grace -1s": "negative", "stop abcd --grace soon": "soon",
		"reap": "either", "reap abcd --all": "either", "reap --all --force": "--force", "resume": "either", "completion": "needs a shell", "completion csh": "csh",
		"ls --home=": "not a folder", "ls --home=absent": "not a folder", "ls --dir=": "needs a folder", "ls --dir=bystander.txt": "is a file",
	} {
		h.run(strings.Fields(line)...).exits(2).complains(want).prints(`\A\z`)
	}
	for line, hint := range map[string]string{"lss": "mean ls", "stoop 7be1 --yes": "mean stop", "frobnicate --help": "lists them", "kill": "mean stop", "version": "mean --version", "ls --jsno": "ls takes .*--json"} {
		o := h.run(strings.Fields(line)...).exits(2)
		o.match("stderr", o.stderr, "^hint: .*"+hint)
	}
	h.run("help", "stop").exits(0).prints(`--grace duration .*\(default 5s\)`)
	h.run("completion", "bash").exits(0).prints(`__start_agentwall`)
	h.run("--version").exits(0).prints(`1\.2\.3`)
	h.Write(".config/agentwall/config.toml", "refresh = = 1")
	h.run("ls").exits(2).complains(`config\.toml`)
}

func TestANameOrAPIDIsAnsweredWithItsID(t *testing.T) {
	h := newHome(t)
	s := h.Claude(proctest.Claude{Name: "billing"})
	for target, why := range map[string]string{"billing": "is a name", s.Number(): "is a pid"} {
		o := h.run("check", target).exits(13).complains(why)
		o.match("stderr", o.stderr, "^hint: .*"+s.RowID)
	}
}
