package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"agentwall/proc"
)

const (
	// Hosts ban an address after a few failed logins in ten minutes. So a refused login is tried again
	// after firstLoginPause, and then at twice the wait up to lastLoginPause.
	firstLoginPause = 5 * time.Minute
	lastLoginPause  = 20 * time.Minute
	// askPatience is how long ssh has to read its config, or to hear from a master.
	askPatience = 3 * time.Second
	// sshFailed is the exit code of ssh's own errors.
	sshFailed = 255
)

var (
	// Options on the command line win over the user's config. LogLevel hides a host's banner, and keeps ssh's errors.
	alwaysOptions = []string{
		"-o", "ControlMaster=no", "-o", "ForwardAgent=no", "-o", "ForwardX11=no", "-o", "ClearAllForwardings=yes", "-o", "Tunnel=no",
		"-o", "PermitLocalCommand=no", "-o", "RemoteCommand=none", "-o", "LogLevel=ERROR",
	}
	unattendedOptions = []string{"-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10"}
	withoutMaster     = []string{"-o", "ControlPath=none"}

	loginRefusal = regexp.MustCompile(
		`Permission denied \(|Too many authentication failures|Authentication failed|Host key verification failed`)
)

// sshLogin reaches one host. It logs in by itself, and uses a master of the user's only where that fails,
// as on a host that asks for a second factor. It never becomes a master.
type sshLogin struct {
	host string
	// route has the options that chose the way of the latest connection.
	route atomic.Pointer[[]string]

	// failure is why our own login last failed. After a refusal, there is no other before notBefore.
	failure   error
	pause     time.Duration
	notBefore time.Time
	// masterRefused is set if the way through a master led to a refused login too.
	masterRefused bool
}

func (s *sshLogin) argv(route, options, command []string) []string {
	return slices.Concat([]string{"ssh"}, route, options, alwaysOptions, []string{"--", s.host, remoteCommand(command)})
}

// serve runs agentwall on the host and hands on its updates, until it fails or ctx ends.
func (s *sshLogin) serve(ctx context.Context, argv []string, receive func(*link, *update)) error {
	jump := jumpHostOf(ctx, s.host)
	if !time.Now().Before(s.notBefore) {
		loggedIn, err := s.try(ctx, slices.Concat(withoutMaster, jump.proxy(withoutMaster)), argv, receive)
		if loggedIn {
			s.pause = 0
			return err
		}
		s.failure, s.masterRefused = err, false
		if loginRefusal.MatchString(err.Error()) {
			s.backOff(err)
		}
	}
	var route []string
	switch {
	case s.masterRefused:
		return s.failure
	case hasMaster(ctx, "--", s.host):
	case jump != nil && hasMaster(ctx, jump...):
		route = slices.Concat(withoutMaster, jump.proxy(nil))
	default:
		return s.failure
	}
	loggedIn, err := s.try(ctx, route, argv, receive)
	if loggedIn {
		return err
	}
	s.masterRefused = loginRefusal.MatchString(err.Error())
	return s.failure
}

// try makes one connection, and reports whether it got past the login.
func (s *sshLogin) try(ctx context.Context, route, argv []string, receive func(*link, *update)) (loggedIn bool, err error) {
	s.route.Store(&route)
	err = converse(ctx, detached(s.argv(route, unattendedOptions, argv)), func(l *link, u *update) {
		loggedIn = true
		receive(l, u)
	})
	if exit, ok := errors.AsType[*peerExit](err); ok {
		return loggedIn || exit.code != sshFailed, err
	}
	return loggedIn || !errors.Is(err, errSilent), err
}

func (s *sshLogin) backOff(refusal error) {
	s.pause = min(max(2*s.pause, firstLoginPause), lastLoginPause)
	s.notBefore = time.Now().Add(s.pause)
	note := fmt.Sprintf("logins pause for %.0f minutes", s.pause.Minutes())
	if os.Getenv("SSH_AUTH_SOCK") == "" {
		note += "; SSH_AUTH_SOCK is not set"
	}
	s.failure = fmt.Errorf("%w (%s)", refusal, note)
}

// hasMaster asks the control socket in the user's config. It does not call the host.
func hasMaster(ctx context.Context, destination ...string) bool {
	_, err := askSSH(ctx, append([]string{"-O", "check"}, destination...)...)
	return err == nil
}

func askSSH(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	cmd := detached(append([]string{"ssh"}, args...))(ctx)
	cmd.WaitDelay = exitTimeout
	out, err := cmd.Output()
	return string(out), err
}

// attach is the command that runs a host's attach in this terminal. It goes the way that the connection went.
func (s *sshLogin) attach(argv []string) *proc.Command {
	route := withoutMaster
	if latest := s.route.Load(); latest != nil {
		route = *latest
	}
	return &proc.Command{Argv: s.argv(route, []string{"-t"}, argv)}
}
