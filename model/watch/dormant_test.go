package watch

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/history"
	"agentwall/model/ledger"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/proctest"
)

// crowd is a watcher that is stepped by hand, in a home with many dead rows. Nothing tells it of changes to files.
type crowd struct {
	*proctest.Home
	t      *testing.T
	engine *Engine
	loop   *loop
	// sessionID is that of a session that is down, has left its marker, and is on record.
	sessionID string
}

func newCrowd(t *testing.T) *crowd {
	h := proctest.NewHome(t)
	c := &crowd{Home: h, t: t, engine: engineOf(h), loop: &loop{folders: locks.NewWatcher()}, sessionID: proctest.UUID()}
	t.Cleanup(c.loop.folders.Close)
	owner, died := proc.Identity{PID: proctest.DeadPID(0), Start: 1}, model.At(time.Now().Add(-time.Hour))
	h.Age(h.DeadClaude(c.sessionID, "crashed", owner), 2*time.Hour)
	type storedRecord struct {
		ledger.Record
		Ending ledger.Ending `json:"ending"`
	}
	here := proc.ThisMachine()
	record := storedRecord{
		Record: ledger.Record{Machine: here.Name(), Boot: here.Boot, Namespace: here.Namespace, Owners: []proc.Identity{owner}, Seen: died},
		Ending: ledger.Ending{Time: died, Exit: new(proc.ExitFromWait(9)), Logged: true},
	}
	stored := map[string]storedRecord{}
	for i := range manyRows {
		h.Age(h.Write(fmt.Sprintf("run/%d.pid", i), strconv.Itoa(proctest.DeadPID(1+i))), time.Hour)
		record.Agent, record.SessionID = "claude", proctest.UUID()
		if i == 0 {
			record.SessionID = c.sessionID
		}
		stored["claude:"+record.SessionID] = record
	}
	proctest.Must(t, history.Amend(storeOf(h), "sessions.json", func(file *map[string]storedRecord) []model.Event {
		*file = stored
		return nil
	}))
	return c
}

// step scans once, and gives the wall and the number of rows that the scan had to work out.
func (c *crowd) step(allWatched bool) (wall []model.Session, derived int) {
	result := c.loop.look(c.engine, scan.Tick)
	snapshot := c.loop.show(c.engine, result, scan.Tick, allWatched)
	for row := range result.EachRow() {
		if !row.Outside {
			derived++
		}
	}
	return snapshot.Sessions, derived
}

func (c *crowd) session() model.Session {
	c.t.Helper()
	wall, _ := c.step(true)
	if len(wall) != 2*manyRows {
		c.t.Fatalf("%d rows, want %d", len(wall), 2*manyRows)
	}
	return findSession(wall, "claude:"+c.sessionID)
}

func TestDeadRowsAreShownWithoutBeingWorkedOutAgain(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	first := c.session()
	if _, derived := c.step(true); derived != 0 {
		t.Errorf("a tick worked out %d rows", derived)
	}
	if later := c.session(); later.State != model.Down || later.Project != "proj" || later.Cause != first.Cause {
		t.Errorf("got %+v, want %+v", later, first)
	}
	c.Write("run/150.lock", c.Bystander.Number())
	c.Write("run/150a.pid", strconv.Itoa(proctest.DeadPID(0)))
	wall, _ := c.step(true)
	sameID := func(a, b model.Session) bool { return a.ID == b.ID }
	if !slices.EqualFunc(wall, c.engine.Look(scan.Query{}).Snapshot().Sessions, sameID) {
		t.Error("the rows are not in the order of a whole scan")
	}
	c.loop.dormant.wakeChanged(nil, c.engine.Look(scan.Query{}).Records, time.Now().Add(fullEvery))
	if _, derived := c.step(true); derived != len(wall) {
		t.Errorf("after a minute, %d rows were worked out again", derived)
	}
}

func TestADormantRowFollowsItsRecordItsFileAndANewOwner(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	id := c.session().ID
	_, err := engineOf(c.Home).Ledger.Write(ledger.Pinned{Session: find(c.engine.Look(scan.Query{}).Rows, id).ForLedger()})
	proctest.Must(t, err)
	if row := c.session(); !row.Has(model.Pinned) || len(row.Claims) != 1 {
		t.Errorf("after a pin: %+v", row)
	}
	resumed := c.Claude(proctest.Claude{ID: c.sessionID})
	if row := c.session(); row.Status != model.Live || len(row.Claims) != 2 {
		t.Errorf("after a resume, the row must have both markers at once: %+v", row)
	}
	resumed.Kill()
	proctest.Must(t, os.Remove(c.Path("run/1.pid")))
	if wall, _ := c.step(true); findSession(wall, "pidfile:"+c.Path("run/1.pid")).ID != "" {
		t.Error("a lock is shown whose file has gone")
	}
}

func TestALockInTheProjectOfADormantRowStaysInSight(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	lock := c.Write("proj/.claude/scheduled_tasks.lock", fmt.Sprintf(`{"pid":%d}`, proctest.DeadPID(9999)))
	for range 2 {
		if wall, _ := c.step(true); findSession(wall, "claude:"+lock).ID == "" {
			t.Fatal("the lock is not shown")
		}
	}
}

func TestWithoutWatchesAYoungDeadLockIsReadAtEveryScan(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	c.step(false)
	id := "pidfile:" + c.Write("run/1.pid", c.Bystander.Number())
	if wall, _ := c.step(false); findSession(wall, id).Status != model.Live {
		t.Errorf("got %+v", findSession(wall, id))
	}
}

func TestAWriteBeforeTheWatchBeganWakesItsRow(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	c.step(true)
	id := "pidfile:" + c.Write("run/1.pid", c.Bystander.Number())
	c.loop.folders.Sync([]locks.Place{{Dir: c.Path("run")}})
	if wall, derived := c.step(true); findSession(wall, id).Status != model.Live || derived != 1 {
		t.Errorf("%d rows were worked out, and that one is %+v", derived, findSession(wall, id))
	}
}

func TestADormantLockShowsOnceThoughItsFolderHasTwoNames(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	proctest.Must(t, os.Symlink("run", c.Path("also-run")))
	scope := c.engine.Scope
	scope.Dirs = append(slices.Clone(scope.Dirs), c.Path("also-run"))
	c.engine = New(proc.Native, scope, c.engine.Agents, storeOf(c.Home).Dir())
	for range 2 {
		c.session()
	}
}

func TestARowThatDiedDaysAgoSleepsLongOnlyWhileItsFolderIsWatched(t *testing.T) {
	t.Parallel()
	for _, allWatched := range []bool{true, false} {
		c := newCrowd(t)
		id := "pidfile:" + c.Age(c.Write("run/old.pid", strconv.Itoa(proctest.DeadPID(0))), 72*time.Hour)
		c.step(allWatched)
		isDormantAfter := func(wait time.Duration) bool {
			c.loop.dormant.wakeChanged(nil, nil, time.Now().Add(wait))
			return c.loop.dormant.byID[id] != nil
		}
		if !isDormantAfter(0) || isDormantAfter(fullEvery) != allWatched || isDormantAfter(longSleep) {
			t.Errorf("with its folder watched (%v), the row woke at the wrong time", allWatched)
		}
	}
}

func TestAScanIsNotPutOffWhileManyRowsAreDueToWake(t *testing.T) {
	t.Parallel()
	c := newCrowd(t)
	for i := range manyDue {
		c.Age(c.Write(fmt.Sprintf("run/more-%d.pid", i), strconv.Itoa(proctest.DeadPID(i))), time.Hour)
	}
	c.step(true)
	now, nextFull := time.Now(), time.Now().Add(time.Hour)
	if early, late := c.loop.mustScan(nextFull, now), c.loop.mustScan(nextFull, now.Add(fullEvery)); early || !late {
		t.Errorf("a scan is wanted at once: %v, and after a minute: %v", early, late)
	}
}
