package codex

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
)

func isObstacle(err error) bool {
	obstacle, found := errors.AsType[*agents.Obstacle](err)
	return found && obstacle.Reason != "" && obstacle.Hint != ""
}

func TestParallelRequestsAreShownAndAnsweredOneAtATime(t *testing.T) {
	t.Parallel()
	d := newMockDaemon(t, waitingOn(commandQuestionFor(7, "exec-a", "make one"), commandQuestionFor(8, "exec-b", "make two")))
	putRollout(t, d.root, threadID, plainStart, prompt("go"), scriptCall("c", "await Promise.all(jobs.map(tools.exec_command))"))
	for i, want := range []locks.Request{{ID: "exec-a.7", Text: "make one"}, {ID: "exec-b.8", Text: "make two"}} {
		activity := d.awaitActivity(t)
		if activity.Request != want || activity.Doing != want.Text || activity.State != locks.Waiting {
			t.Fatalf("the row has %+v, want %+v", activity, want)
		}
		if err := d.channel().Answer(patient(t), activity.Request, i == 0); err != nil {
			t.Fatal(err)
		}
	}
	if _, changes := d.seen(); changes != `7 {"decision":"accept"}`+"\n"+`8 {"decision":"cancel"}` {
		t.Errorf("the daemon got %s", changes)
	}
}

func TestAFileChangeIsShownFromItsItem(t *testing.T) {
	t.Parallel()
	thread := waitingOn(question(changeApproval, 0, "exec-a", `"grantRoot":null`))
	thread.items = `{"id":"exec-a","status":"inProgress","changes":[{"path":"/etc/motd","kind":{"type":"add"},"diff":"hi\n"}]}`
	d := newMockDaemon(t, thread)
	putRollout(t, d.root, threadID, plainStart, prompt("go"), scriptCall("c", "tools.apply_patch(patch)"))
	activity := d.awaitActivity(t)
	if activity.Request != (locks.Request{ID: "exec-a.0", Text: "add \"/etc/motd\"\n+hi"}) || activity.Doing != "apply_patch motd" {
		t.Fatalf("the row has %+v", activity)
	}
	err := d.channel().Answer(patient(t), activity.Request, true)
	if _, changes := d.seen(); err != nil || changes != `0 {"decision":"accept"}` {
		t.Errorf("the daemon got %q: %v", changes, err)
	}
}

func TestAnAnswerReachesNoOtherRequest(t *testing.T) {
	t.Parallel()
	shown, open := locks.Request{ID: "a.1", Text: "make"}, commandQuestionFor(1, "a", "make")
	for name, c := range map[string]struct {
		thread  mockThread
		resumes int
	}{
		"the same call asks again":  {waitingOn(commandQuestionFor(2, "a", "make")), 1},
		"another call":              {waitingOn(commandQuestionFor(1, "b", "make")), 1},
		"another command":           {waitingOn(commandQuestionFor(1, "a", "make clean")), 1},
		"another request is first":  {waitingOn(commandQuestionFor(0, "b", "make"), open), 1},
		"another thread's request":  {waitingOn(strings.Replace(open, threadID, laterTurn, 1), commandQuestionFor(2, "b", "ls")), 1},
		"a question of other kind":  {waitingOn(question("item/permissions/requestApproval", 1, "a", `"command":"make"`)), 1},
		"nothing is asked":          {mockThread{status: workingStatus, questions: []string{open}}, 0},
		"the thread is not loaded":  {mockThread{status: `{"type":"notLoaded","activeFlags":["waitingOnApproval"]}`}, 0},
		"the daemon refuses to say": {mockThread{status: waitingStatus, refuses: "thread/resume"}, 0},
	} {
		d := newMockDaemon(t, c.thread)
		err := d.channel().Answer(patient(t), shown, true)
		if resumes, changes := d.seen(); !isObstacle(err) || changes != "" || resumes != c.resumes {
			t.Errorf("%s: %d resumes, the daemon got %q, and the error is %v", name, resumes, changes, err)
		}
	}
}

func TestAnAnswerThatMayHaveArrivedIsNoRefusal(t *testing.T) {
	t.Parallel()
	thread := waitingOn(commandQuestionFor(1, "a", "make"))
	thread.hangsUp = true
	err := newMockDaemon(t, thread).channel().Answer(patient(t), locks.Request{ID: "a.1", Text: "make"}, true)
	if err == nil || isObstacle(err) {
		t.Errorf("the error is %v", err)
	}
}

func TestAnswersKeepToTheirRequestWhileItIsSwapped(t *testing.T) {
	t.Parallel()
	d, answered := newMockDaemon(t, mockThread{}), 0
	for round := range 100 {
		shown, swapped := 2*round, make(chan struct{})
		d.become(waitingOn(commandQuestionFor(shown, "a", "make")))
		swap := func() {
			d.become(waitingOn(commandQuestionFor(shown+1, "a", "make")))
			close(swapped)
		}
		timer := time.AfterFunc(time.Duration(round)*20*time.Microsecond, swap)
		if round%10 == 0 {
			timer.Reset(time.Hour)
		}
		if d.channel().Answer(patient(t), locks.Request{ID: fmt.Sprint("a.", shown), Text: "make"}, true) == nil {
			answered++
		}
		if !timer.Stop() {
			<-swapped
		}
		if _, changes := d.seen(); strings.Contains("\n"+changes, fmt.Sprintf("\n%d ", shown+1)) {
			t.Fatalf("round %d answered the request that came later", round)
		}
	}
	if answered == 0 {
		t.Error("no answer arrived")
	}
}

func TestSendAndInterruptGoOnlyWhereTheyBelong(t *testing.T) {
	t.Parallel()
	const text = "/new \"it's\" $(id) C-c #{pane_id}\nsecond line;"
	send := func(text string) func(agents.Channel) error {
		return func(ch agents.Channel) error { return ch.Send(patient(t), text) }
	}
	interrupt := func(ch agents.Channel) error { return ch.Interrupt(patient(t)) }
	for name, c := range map[string]struct {
		thread mockThread
		do     func(agents.Channel) error
		want   string
	}{
		"send": {
			mockThread{status: idleStatus}, send(text),
			`turn/start {"threadId":"` + threadID + `","input":[{"type":"text","text":` + quoted(text) + `}]}`,
		},
		"interrupt": {
			mockThread{status: workingStatus}, interrupt, `turn/interrupt {"threadId":"` + threadID + `","turnId":"turn"}`,
		},
		"send during a turn":        {mockThread{status: workingStatus}, send(text), ""},
		"send into a dialog":        {mockThread{status: waitingStatus}, send(text), ""},
		"send to an unloaded":       {mockThread{status: `{"type":"notLoaded"}`}, send(text), ""},
		"send to a sub-agent":       {mockThread{status: idleStatus + `,"canAcceptDirectInput":false`}, send(text), ""},
		"send what is not UTF-8":    {mockThread{status: idleStatus}, send("caf\xe9"), ""},
		"send that is refused":      {mockThread{status: idleStatus, refuses: "turn/start"}, send(text), ""},
		"interrupt with no turn":    {mockThread{status: idleStatus}, interrupt, ""},
		"interrupt that is refused": {mockThread{status: workingStatus, refuses: "turn/interrupt"}, interrupt, ""},
	} {
		d := newMockDaemon(t, c.thread)
		err := c.do(d.channel())
		if resumes, changes := d.seen(); changes != c.want || resumes > 0 || c.want == "" && !isObstacle(err) || c.want != "" && err != nil {
			t.Errorf("%s: %d resumes, the daemon got %q, and the error is %v", name, resumes, changes, err)
		}
	}
}

func TestOnlyTheSharedDaemonIsAChannel(t *testing.T) {
	t.Parallel()
	d := newMockDaemon(t, mockThread{status: idleStatus})
	if d.definition.Control.Channel(d.conversation(), 0) != nil {
		t.Error("a Codex with no daemon has a channel")
	}
	err := d.definition.Control.Channel(d.conversation(), mockPID+1).Send(patient(t), "hello")
	if _, changes := d.seen(); !isObstacle(err) || changes != "" {
		t.Errorf("the shared daemon got %q for the thread of an app's own server: %v", changes, err)
	}
}

func TestScansDoNotSubscribeAgainAndAgain(t *testing.T) {
	t.Parallel()
	d, cache := newMockDaemon(t, waitingOn(commandQuestionFor(1, "a", "make"))), &daemonCache{}
	known := approval{brief: "known"}
	written := time.Now()
	cache.approvals = map[string]knownApproval{threadID: {approval: known, written: written, expires: written.Add(time.Hour)}}
	if got := cache.approval(d.root, threadID, written); got != known {
		t.Errorf("an unchanged rollout gave %+v", got)
	}
	if got := cache.approval(d.root, threadID, written.Add(time.Second)); got == known {
		t.Error("a rollout that has grown gave the old request")
	}
}
