package usage

import (
	"maps"
	"math"

	"agentwall/locks/agents"
	"agentwall/model/usage/prices"
)

// totalledSession is a session whose agent has written its own totals.
type totalledSession struct {
	// written is when it last did, and resumed is the time of the session's first own call after that.
	written, resumed int64
	// partial says that the totals are not whole. They are so only together: a call of a model that has no total may be in
	// the total of another name for that model. A fork's are never whole, as they include its parent's.
	partial bool
}

// settlement sets a session's own total for a model against the calls that it covers.
type settlement struct {
	sessionTotal
	session *totalledSession
	// covered and listCost are the sums of those calls, and unpriced says that one of them has no price.
	covered  agents.Tokens
	listCost float64
	unpriced bool
	// sideCalls is what the total has beyond them.
	sideCalls call
}

// covers allows for a total whose time is too early: a subagent in the background can outlast its session's last call.
func (s *settlement) covers(c *call) bool {
	return c.time <= s.time || c.bySubagent && c.time < s.session.resumed
}

func (s *settlement) add(list *prices.List, c *call) {
	usd, priced := price(list, &s.origin, c)
	s.covered, s.listCost, s.unpriced = s.covered.Plus(c.Tokens), s.listCost+usd, s.unpriced || !priced
}

// share is a call's part of the agent's own cost: by its price if all have one, or else by its tokens.
func (s *settlement) share(c *call, listCost float64) float64 {
	if s.unpriced || s.listCost == 0 {
		return s.ownCost * float64(c.Total()) / float64(max(1, s.Total()))
	}
	return s.ownCost * listCost / s.listCost
}

// close works out the side calls, once all the others are added.
func (s *settlement) close(list *prices.List) {
	rest := agents.Tokens{
		Input: s.Input - s.covered.Input, Output: s.Output - s.covered.Output,
		CacheRead: s.CacheRead - s.covered.CacheRead, CacheWrite: s.CacheWrite - s.covered.CacheWrite,
	}
	rest.CacheWriteHour = max(0, min(rest.CacheWrite, s.CacheWriteHour-s.covered.CacheWriteHour))
	if min(rest.Input, rest.Output, rest.CacheRead, rest.CacheWrite) < 0 {
		s.session.partial = true
	}
	s.sideCalls = call{time: s.time, Tokens: rest}
	if rest.Total() > 0 {
		s.add(list, &s.sideCalls)
	}
	if list.Configures(s.model) {
		s.ownCost = 0
	}
}

// settle picks the totals that are whole.
func (all *contents) settle(list *prices.List, fates []fate) map[sessionModel]*settlement {
	if len(all.totals) == 0 {
		return nil
	}
	settlements, sessions := map[sessionModel]*settlement{}, map[sessionKey]*totalledSession{}
	for key, total := range all.totals {
		session := sessions[key.sessionKey]
		if session == nil {
			session = &totalledSession{resumed: math.MaxInt64}
			sessions[key.sessionKey] = session
		}
		session.written = max(session.written, total.time)
		settlements[key] = &settlement{sessionTotal: total, session: session}
	}
	var last *origin
	var session *totalledSession
	var s *settlement
	isTotalled := func(from *origin) bool {
		if from != last {
			last, session, s = from, sessions[from.sessionModel().sessionKey], settlements[from.sessionModel()]
		}
		return session != nil
	}
	all.each(fates, func(from *origin, c *call, f fate) {
		switch {
		case !isTotalled(from):
		case f == countedElsewhere:
			session.partial = true
		case c.time > session.written && !c.bySubagent:
			session.resumed = min(session.resumed, c.time)
		}
	})
	all.eachOnce(fates, func(from *origin, c *call) {
		switch {
		case !isTotalled(from):
		case s != nil && s.covers(c):
			s.add(list, c)
		case s == nil && c.time <= session.written:
			session.partial = true
		}
	})
	for _, s := range settlements {
		s.close(list)
	}
	maps.DeleteFunc(settlements, func(_ sessionModel, s *settlement) bool { return s.session.partial })
	return settlements
}
