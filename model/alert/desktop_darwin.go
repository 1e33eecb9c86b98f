package alert

import (
	"errors"
	"os/exec"
)

// outputWhileWeLive has no use on macOS, where a notice from osascript can have no action.
func outputWhileWeLive(*exec.Cmd) ([]byte, error) { return nil, errors.ErrUnsupported }
