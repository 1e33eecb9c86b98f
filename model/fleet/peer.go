package fleet

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"agentwall/model"
	"agentwall/model/act"
	"agentwall/model/project"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

const (
	// A lost peer is called again after firstRedial, and then at twice the wait up to lastRedial.
	firstRedial  = time.Second
	lastRedial   = 15 * time.Second
	planPatience = 30 * time.Second
	// tolerableSkew is how far a peer's clock may be from ours before its times are shifted.
	tolerableSkew = 5 * time.Second
)

// peer is another host, or another user of this one.
type peer struct {
	via string
	// host is its name for ssh, or "" for a user.
	host string
	// ssh is nil for a user, and for a host that has a command of its own.
	ssh *sshLogin
	// serve feeds the peer until it fails or ctx ends.
	serve func(ctx context.Context) error
	// forbidden is why we may look and not act.
	forbidden *model.Refusal
	changed   func()
	// settled is closed at the first update or the first failure.
	settled chan struct{}
	settle  func()

	mu       sync.Mutex
	link     *link
	status   model.Peer
	snapshot model.Snapshot
	rows     map[string]model.Session
	events   []model.Event
	skew     time.Duration
}

func newPeer(via string, changed func()) *peer {
	p := &peer{via: via, changed: changed, settled: make(chan struct{}), status: model.Peer{Via: via, Reason: model.Connecting, Since: model.At(time.Now())}}
	p.settle = sync.OnceFunc(func() { close(p.settled) })
	return p
}

// over makes the peer a process that speaks the protocol.
func (p *peer) over(start func(context.Context) *exec.Cmd) *peer {
	p.serve = func(ctx context.Context) error { return converse(ctx, start, p.receive) }
	return p
}

func (p *peer) run(ctx context.Context) {
	for wait := firstRedial; ; wait = min(2*wait, lastRedial) {
		err := p.serve(ctx)
		p.mu.Lock()
		if p.status.Reachable {
			p.status.Since, wait = model.At(time.Now()), firstRedial
		}
		p.link, p.status.Reachable, p.status.Reason = nil, false, safetext.Clean(err.Error())
		p.mu.Unlock()
		p.settle()
		p.changed()
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (p *peer) receive(l *link, u *update) {
	defer p.changed()
	defer p.settle()
	p.mu.Lock()
	defer p.mu.Unlock()
	// A connection's first update is a full snapshot. So is every update from an in-process peer.
	if !p.status.Reachable || l == nil {
		p.rows, p.skew = map[string]model.Session{}, 0
		if skew := time.Since(u.Time.Time); skew.Abs() > tolerableSkew {
			p.skew = skew.Round(tolerableSkew)
		}
	}
	if !p.status.Reachable {
		p.status = model.Peer{Via: p.via, Reachable: true, Since: model.At(time.Now())}
	}
	for _, ref := range u.Removed {
		delete(p.rows, ref)
	}
	for _, row := range u.Sessions {
		p.rows[row.Ref()] = p.adopt(row)
	}
	if u.Events != nil {
		p.events = nil
		for _, event := range u.Events {
			p.events = append(p.events, p.adoptEvent(event))
		}
	}
	if u.Headline != nil {
		u.Headline = new(p.adoptEvent(*u.Headline))
	}
	p.link, p.snapshot, p.status.Load = l, u.Snapshot, u.Load
}

// under is the way to one of the peer's own peers.
func (p *peer) under(via string) string { return strings.TrimSuffix(p.via+"/"+via, "/") }

func (p *peer) adopt(row model.Session) model.Session {
	row.Name, row.Doing = redact.Text(row.Name), redact.Text(row.Doing) // its release may know fewer kinds of secret
	row.Cause, row.LastPrompt, row.LastReply = redact.Text(row.Cause), redact.Text(row.LastPrompt), redact.Text(row.LastReply)
	row.WholeReply = redact.Lines(row.WholeReply)
	row.Via = p.under(row.Via)
	row.Project, row.ProjectRoot = project.Of(row).Name(), project.Of(row).Root // an old release sends neither
	if p.host != "" {
		row.Host = p.host
	}
	if !row.Since.IsZero() {
		row.Since = model.At(row.Since.Add(p.skew))
	}
	if fence := row.Fence; fence != nil && fence.Last != nil {
		row.Fence = &model.Fence{Refused: fence.Refused, Last: fence.Last.Masked()}
		row.Fence.Last.Time = model.At(fence.Last.Time.Add(p.skew))
	}
	return row
}

func (p *peer) adoptEvent(event model.Event) model.Event {
	event.Host, event.Time, event.Message = p.host, model.At(event.Time.Add(p.skew)), p.via+": "+event.Message
	for i := range event.Sessions {
		event.Sessions[i].Via = p.under(event.Sessions[i].Via)
	}
	return event.Masked()
}

// addTo puts the peer on a wall. A silent peer's rows stay as they were: silence is no evidence of death.
func (p *peer) addTo(wall *model.Snapshot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := p.status
	if p.snapshot.Spending != nil {
		status.Spending = new(p.snapshot.TotalSpending())
		for i, quota := range status.Spending.Quotas {
			status.Spending.Quotas[i].ObservedAt = model.At(quota.ObservedAt.Add(p.skew))
		}
	}
	wall.Peers = append(wall.Peers, status)
	for _, row := range p.rows {
		if !p.status.Reachable {
			row.Flags = slices.Clone(row.Flags)
			row.Raise(model.Unreachable)
		}
		wall.Sessions = append(wall.Sessions, row)
	}
	if !p.status.Reachable {
		if p.status.Reason != model.Connecting {
			wall.Problems = append(wall.Problems, p.status.Problem())
		}
		return
	}
	for _, problem := range p.snapshot.Problems {
		wall.Problems = append(wall.Problems, model.Problem{Message: p.via + ": " + problem.String()})
	}
	if headline := p.snapshot.Headline; headline != nil && (wall.Headline == nil || headline.Time.After(wall.Headline.Time.Time)) {
		wall.Headline = headline
	}
}

func (p *peer) ask(ctx context.Context, q question) (message, error) {
	<-p.settled
	p.mu.Lock()
	l, reason := p.link, p.status.Reason
	p.mu.Unlock()
	if l == nil && p.forbidden != nil {
		return message{}, p.forbidden
	}
	if l == nil {
		return message{}, act.Unreachable(p.via + " is unreachable: " + reason)
	}
	m, err := l.ask(ctx, q)
	switch {
	case err != nil:
		err = fmt.Errorf("%s: %w", p.via, err)
	case m.NotFound && m.Refusal != nil:
		// A peer of the first release sends no codes.
		m.Refusal.Code = model.CodeNotFound
		err = m.Refusal
	case m.Refusal != nil:
		err = m.Refusal
	}
	return m, err
}

// inquire asks what changes nothing, and so need not be waited for without end.
func (p *peer) inquire(q question) (message, error) {
	ctx, cancel := context.WithTimeout(context.Background(), planPatience)
	defer cancel()
	return p.ask(ctx, q)
}

// there says where the command in a peer's hint is meant to run. Run here, its pid or path would be another's.
func (p *peer) there(hint string) string {
	if !strings.Contains(hint, "`") {
		return hint
	}
	return strings.TrimSpace(where(p.via)) + ": " + hint
}

func (p *peer) Plan(request model.Request) model.Plan {
	plan := model.Plan{Request: request, Title: string(request.Action), Steps: []model.Step{}, Refusal: p.forbidden}
	if plan.Refusal != nil {
		return plan
	}
	// There is no terminal of ours at the far end.
	request.Detach = act.TraitsOf(request).TakesTerminal
	m, err := p.inquire(question{Plan: &request})
	if err == nil && m.Plan != nil {
		if m.Plan.Refusal != nil {
			m.Plan.Refusal.Hint = p.there(m.Plan.Refusal.Hint)
		}
		for i := range m.Plan.Steps {
			m.Plan.Steps[i].Why = p.there(m.Plan.Steps[i].Why)
		}
		// What comes back has been cleaned, and a prompt must go out as it was given.
		return m.Plan.WithText(request.Text)
	}
	plan.Refusal = &model.Refusal{Code: model.CodeError, Reason: p.via + " sent no plan", Hint: "try again"}
	if err != nil {
		plan.Refusal = act.AsRefusal(err)
	}
	return plan
}

func (p *peer) Apply(ctx context.Context, plan model.Plan, _ *act.Terminal) model.Result {
	if p.forbidden != nil {
		return act.Refused(p.forbidden)
	}
	m, err := p.ask(ctx, question{Apply: &plan})
	if err == nil && m.Result != nil {
		m.Result.Hint, m.Result.Next = p.there(m.Result.Hint), p.there(m.Result.Next)
		return *m.Result
	}
	return model.Result{
		Outcome: model.Failed, Steps: []model.Step{}, Summary: fmt.Sprint("no result came back: ", err),
		Hint: "the action may have been carried out all the same; `agentwall log` there will say",
	}
}

func (p *peer) Check(target string) (model.Session, error) {
	m, err := p.inquire(question{Check: &target})
	if err != nil {
		return model.Session{}, err
	}
	if m.Row == nil {
		return model.Session{}, &model.Refusal{Code: model.CodeNotFound, Reason: p.via + " sent no session", Hint: "try again"}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.adopt(*m.Row), nil
}

func (p *peer) Locate(target string) error {
	_, err := p.Check(target)
	return err
}
