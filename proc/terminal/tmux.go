package terminal

import (
	"errors"

	"agentwall/proc"
	"agentwall/proc/tmux"
)

var errTmuxSocket = errors.New("the socket of its tmux server has gone, or is not yours")

type tmuxPane struct {
	socket string
	id     string
}

// OfPane is a tmux pane as a Window. A server never gives a pane's id to another.
func OfPane(pane tmux.Pane) Window { return tmuxPane{pane.Socket, pane.ID} }

func (p tmuxPane) server() tmux.Server { return tmux.Server{Socket: p.socket} }

func (p tmuxPane) Capture() ([]string, error) {
	if !tmux.Ours(p.socket) {
		return nil, errTmuxSocket
	}
	return p.server().Capture(p.id)
}

func (p tmuxPane) Jump() (*proc.Command, error) {
	if p.surroundsUs() || !tmux.Ours(p.socket) {
		return nil, p.Show()
	}
	argv, err := p.AttachArgv()
	return &proc.Command{Argv: argv, Env: map[string]string{"TMUX": ""}}, err
}

func (p tmuxPane) Show() error {
	if !tmux.Ours(p.socket) {
		return errTmuxSocket
	}
	return p.server().Jump(p.id)
}

func (p tmuxPane) AttachArgv() ([]string, error) { return p.server().AttachArgv(p.id) }

func (p tmuxPane) InView() bool {
	if !p.surroundsUs() || !tmux.Ours(p.socket) {
		return false
	}
	id, _ := p.server().Shown() // a server that does not answer has none in view
	return id == p.id
}

func (p tmuxPane) surroundsUs() bool {
	current, _ := tmux.Current()
	return current.Socket == p.socket
}
