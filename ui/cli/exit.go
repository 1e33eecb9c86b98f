package cli

// The exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitRefused = 3

	exitStale        = 10
	exitReused       = 11
	exitInconclusive = 12
	exitNotFound     = 13
)

// failure ends a command with an exit code. With no message, all has been said already.
type failure struct {
	code          int
	message, hint string
}

func (f *failure) Error() string { return f.message }

func usage(message, hint string) error { return &failure{exitUsage, message, hint} }

func failed(err error, hint string) error { return &failure{exitFailed, err.Error(), hint} }
