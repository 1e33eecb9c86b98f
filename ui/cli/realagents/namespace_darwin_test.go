//go:build realagents

package realagents

import (
	"errors"
	"os/exec"
)

// macOS has no namespaces, so every scenario skips before it gets here.

func isolated(...string) *exec.Cmd { return &exec.Cmd{Err: errors.ErrUnsupported} }

func furnish(map[string]string) error { return errors.ErrUnsupported }
