package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"agentwall/locks"
)

const (
	// A scan waits this long for the daemon, and does not ask a silent daemon again for a while.
	queryTimeout = 500 * time.Millisecond
	queryBackoff = 10 * time.Second
	answerLife   = time.Second
)

func managesDaemon(root string, pid int) bool {
	return int(gjson.GetBytes(locks.Slurp(filepath.Join(root, "app-server-daemon", "daemon.pid")), "pid").Int()) == pid
}

// daemonCache asks daemons about threads, for what no file says. It only reads, and subscribes to nothing.
type daemonCache struct {
	mu      sync.Mutex
	answers map[string]gjson.Result
	asked   time.Time
	silent  time.Time
}

// thread is the daemon's view of a thread, or nothing.
func (d *daemonCache) thread(root, id string, pid int) gjson.Result {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.asked) > answerLife {
		d.answers, d.asked = map[string]gjson.Result{}, time.Now()
	}
	if answer, known := d.answers[id]; known || time.Since(d.silent) < queryBackoff || !managesDaemon(root, pid) {
		return answer
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	if client, err := dialDaemon(ctx, root); err == nil {
		result, _ := client.call(ctx, "thread/read", rpcParams{ThreadID: id})
		d.answers[id] = result.Get("thread")
		client.close()
	}
	if ctx.Err() != nil {
		d.silent = time.Now()
	}
	return d.answers[id]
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
}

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
}

func dialDaemon(ctx context.Context, root string) (*daemonClient, error) {
	// The name is a link to a short path, as a socket's must be.
	socket, err := filepath.EvalSymlinks(filepath.Join(root, "app-server-control", "app-server-control.sock"))
	if err != nil {
		return nil, fmt.Errorf("the daemon has no control socket: %w", err)
	}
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
		err = c.send(ctx, rpcRequest{Method: "initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *daemonClient) close() { _ = c.conn.CloseNow() }

func (c *daemonClient) send(ctx context.Context, request rpcRequest) error {
	message, _ := json.Marshal(request)
	return c.conn.Write(ctx, websocket.MessageText, message)
}

// call passes over notifications, and the daemon's own requests, which are for a thread's real client to answer.
func (c *daemonClient) call(ctx context.Context, method string, params rpcParams) (gjson.Result, error) {
	c.serial++
	err := c.send(ctx, rpcRequest{ID: c.serial, Method: method, Params: params})
	for err == nil {
		var message []byte
		_, message, err = c.conn.Read(ctx)
		reply := gjson.ParseBytes(message)
		switch {
		case reply.Get("method").Exists() || int(reply.Get("id").Int()) != c.serial:
		case reply.Get("error").Exists():
			err = errors.New(locks.Excerpt(reply.Get("error.message").Str))
		default:
			return reply.Get("result"), nil
		}
	}
	return gjson.Result{}, fmt.Errorf("%s: %w", method, err)
}
