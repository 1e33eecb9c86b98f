package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentwall/proc/units"
)

// span is a flag for a time span, in the form that the config takes.
type span struct{ value *time.Duration }

func (span) Type() string { return "duration" }

func (s span) String() string {
	if *s.value == 0 {
		return ""
	}
	return s.value.String()
}

func (s span) Set(text string) (err error) {
	*s.value, err = units.ParseSpan(text)
	return err
}

func example(cmd *cobra.Command) string {
	first, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
	return "as in `" + first + "`; see `" + cmd.CommandPath() + " --help`"
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usage(fmt.Sprintf("%s takes no argument, and got %q", cmd.Name(), args[0]), example(cmd))
	}
	return nil
}

func someTargets(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usage(cmd.Name()+" needs a target", "`agentwall ls` shows the targets")
	}
	return nil
}

func oneTarget(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return usage(fmt.Sprintf("%s takes one target, and got %d", cmd.Name(), len(args)), example(cmd))
	}
	return someTargets(cmd, args)
}

// noCommand refuses a word that is no command, and names any that is like it.
func noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	hint := "`agentwall --help` lists them"
	if alike := root.SuggestionsFor(args[0]); len(alike) > 0 {
		hint = "did you mean " + strings.Join(alike, " or ") + "?"
	}
	if args[0] == "version" {
		hint = "did you mean --version?"
	}
	// Another agentwall goes by these words to tell that this one is older.
	return usage(fmt.Sprintf("unknown command %q", args[0]), hint)
}

// knownTopic makes help with an unknown command the same mistake as that command.
func knownTopic(help *cobra.Command, args []string) error {
	if topic, _, _ := help.Root().Find(args); topic == help.Root() {
		return noCommand(topic, args)
	}
	return nil
}

// badFlag names the flags that a command has, when it is given another.
func badFlag(cmd *cobra.Command, err error) error {
	if _, unknown := errors.AsType[*pflag.NotExistError](err); !unknown {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			names = append(names, "--"+f.Name)
		}
	})
	return usage(err.Error(), cmd.Name()+" takes "+strings.Join(names, " "))
}

// optional is a text flag that tells an empty value from none.
type optional struct {
	value **string
	kind  string
}

func (o optional) Type() string { return o.kind }

func (o optional) String() string {
	if *o.value == nil {
		return ""
	}
	return **o.value
}

func (o optional) Set(text string) error {
	*o.value = &text
	return nil
}
