package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"agentwall/locks"
	"agentwall/proc"
)

func managesDaemon(root string, pid int) bool {
	recorded := int(gjson.GetBytes(locks.Slurp(filepath.Join(root, "app-server-daemon", "daemon.pid")), "pid").Int())
	// A daemon in a container records the number that it has there.
	return recorded == pid || slices.Contains(proc.Native.InnerPIDs(pid), recorded)
}

// stopThread ends one thread's turn, and then its commands, which an interrupt leaves running.
func stopThread(ctx context.Context, root, id, turn string) error {
	client, err := dialDaemon(ctx, root)
	if err != nil {
		return err
	}
	defer client.close()
	var interrupt error
	if turn != "" {
		_, interrupt = client.call(ctx, "turn/interrupt", rpcParams{ThreadID: id, TurnID: turn})
	}
	for {
		result, err := client.call(ctx, "thread/read", rpcParams{ThreadID: id})
		if err != nil {
			return err
		}
		// The interrupt fails harmlessly on a turn that has just ended.
		if result.Get("thread.status.type").Str != "active" {
			break
		}
		if interrupt != nil || turn == "" {
			return errors.Join(errors.New("the thread is still at work"), interrupt)
		}
		time.Sleep(50 * time.Millisecond)
	}
	_, err = client.call(ctx, "thread/backgroundTerminals/clean", rpcParams{ThreadID: id})
	return err
}

// daemonClient speaks JSON-RPC over a WebSocket on the daemon's control socket.
type daemonClient struct {
	conn   *websocket.Conn
	serial int
	// questions are the daemon's own requests that are still open. Only a client that has resumed a thread gets any.
	questions []gjson.Result
}

// rpcError is the daemon's refusal of a call.
type rpcError string

func (e rpcError) Error() string { return string(e) }

type rpcRequest struct {
	ID     int       `json:"id,omitempty"`
	Method string    `json:"method"`
	Params rpcParams `json:"params,omitzero"`
}

type rpcParams struct {
	ThreadID     string            `json:"threadId,omitempty"`
	TurnID       string            `json:"turnId,omitempty"`
	ClientInfo   map[string]string `json:"clientInfo,omitempty"`
	Capabilities map[string]bool   `json:"capabilities,omitempty"`
	ExcludeTurns bool              `json:"excludeTurns,omitempty"`
	Limit        int               `json:"limit,omitempty"`
	ItemsView    string            `json:"itemsView,omitempty"`
	Input        []rpcInput        `json:"input,omitempty"`

	InitialTurnsPage *rpcParams `json:"initialTurnsPage,omitempty"`
}

type rpcInput struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func dialDaemon(ctx context.Context, root string) (*daemonClient, error) {
	// The name is a link to a short path, as a socket's must be.
	socket, release, err := locks.ReachSocket(filepath.Join(root, "app-server-control", "app-server-control.sock"))
	if err != nil {
		return nil, fmt.Errorf("the daemon has no control socket: %w", err)
	}
	defer release()
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "unix", socket)
	}}
	defer transport.CloseIdleConnections()
	conn, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		return nil, fmt.Errorf("the daemon does not answer: %w", err)
	}
	conn.SetReadLimit(16 * locks.MaxClaim)
	c := &daemonClient{conn: conn}
	_, err = c.call(ctx, "initialize", rpcParams{
		ClientInfo: map[string]string{"name": "agentwall", "version": "1"}, Capabilities: map[string]bool{"experimentalApi": true},
	})
	if err == nil {
		err = sendJSON(ctx, c, rpcRequest{Method: "initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *daemonClient) close() { _ = c.conn.CloseNow() }

func sendJSON[T rpcRequest | rpcDecision](ctx context.Context, c *daemonClient, value T) error {
	message, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.conn.Write(ctx, websocket.MessageText, message)
}

func (c *daemonClient) receive(ctx context.Context) (gjson.Result, error) {
	_, text, err := c.conn.Read(ctx)
	message := gjson.ParseBytes(text)
	c.track(message)
	return message, err
}

// track keeps the list of the daemon's open requests up to date.
func (c *daemonClient) track(message gjson.Result) {
	switch method, id := message.Get("method").Str, message.Get("id"); {
	case method == "serverRequest/resolved":
		c.questions = slices.DeleteFunc(c.questions, hasID(message.Get("params.requestId").Raw))
	case method != "" && id.Exists():
		c.questions = append(slices.DeleteFunc(c.questions, hasID(id.Raw)), message)
	}
}

func hasID(id string) func(gjson.Result) bool {
	return func(message gjson.Result) bool { return message.Get("id").Raw == id }
}

// readLoaded fails for a thread that the daemon knows only from its files, since a resume would load that one.
func (c *daemonClient) readLoaded(ctx context.Context, id string) (gjson.Result, error) {
	result, err := c.call(ctx, "thread/read", rpcParams{ThreadID: id})
	view := result.Get("thread")
	if err == nil && !slices.Contains([]string{"idle", "active", "systemError"}, view.Get("status.type").Str) {
		err = errors.New("the thread is not loaded")
	}
	return view, err
}

// call waits for the reply, and answers none of the daemon's own requests that come before it.
func (c *daemonClient) call(ctx context.Context, method string, params rpcParams) (gjson.Result, error) {
	c.serial++
	err := sendJSON(ctx, c, rpcRequest{ID: c.serial, Method: method, Params: params})
	for err == nil {
		var reply gjson.Result
		reply, err = c.receive(ctx)
		switch {
		case reply.Get("method").Exists() || int(reply.Get("id").Int()) != c.serial:
		case reply.Get("error").Exists():
			err = rpcError(locks.Excerpt(reply.Get("error.message").Str))
		default:
			return reply.Get("result"), nil
		}
	}
	return gjson.Result{}, fmt.Errorf("%s: %w", method, err)
}
