package act_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

// whileReaping calls a function at each use of the state folder during which a reap or an undo holds its lock.
// An error makes that use fail.
func (m *machine) whileReaping(meddle func() error) {
	m.core.Store.Guard = func(string) error {
		if !proctest.Exists(filepath.Join(m.core.Store.Dir(), "locks/reap")) {
			return nil
		}
		return meddle()
	}
}

var errDisk = errors.New("the disk has failed")

// diskFailsOnceFileIs fails the state folder from the moment that a reap or an undo has removed a file, or put it back.
func (m *machine) diskFailsOnceFileIs(path string, there bool) {
	m.whileReaping(func() error {
		if proctest.Exists(path) == there {
			return errDisk
		}
		return nil
	})
}

func TestAReapThatMeetsTroubleMidway(t *testing.T) {
	scenarios(t, map[string]func(*machine){
		"an interrupted reap that cannot be tidied up comes first": func(m *machine) {
			path := m.write("run/app.pid", "4000")
			m.write("state/reaped/1.pending", `{"id":"1"}`)
			m.write("state/reaped/1.json/in-the-way", "")
			m.expectText(m.apply(m.plan(request(model.Reap, path)), model.Refused).Summary, "nothing is removed")
			m.expectFile(path, true)
		},
		"a file that changed at the last moment leaves no copy to put back": func(m *machine) {
			same := m.write("run/same.pid", "4000")
			m.write("run/changed.pid", "4000")
			change := sync.OnceFunc(func() { m.write("run/changed.pid", "4001") })
			m.whileReaping(func() error {
				change()
				return nil
			})
			m.do(model.Request{Action: model.Reap, All: true})
			if steps := m.plan(request(model.Undo)).Steps; len(steps) != 1 || steps[0].Path != same {
				m.t.Errorf("an undo would do %+v", steps)
			}
		},
		"a state folder that fails after the removal is reported": func(m *machine) {
			path := m.write("run/app.pid", "4000")
			m.diskFailsOnceFileIs(path, false)
			result := m.do(request(model.Reap, path))
			if m.expectText(result.Hint, errDisk.Error()); !strings.HasSuffix(result.Summary, ": removed 1 file") {
				m.t.Errorf("the summary is %q", result.Summary)
			}
		},
		"a refusal stays one, though a file of the session would have stayed anyway": func(m *machine) {
			marker := m.dead(first)
			m.write(".claude/sessions/4000.json", fmt.Sprintf(`{"pid":4000,"sessionId":%q,"pidDomain":"win32:elsewhere"}`, first))
			m.whileReaping(func() error { return errDisk })
			m.expectText(m.apply(m.plan(request(model.Reap, first)), model.Refused).Hint, "writable")
			m.expectFile(marker, true)
		},
	})
}

func TestAnUndoThatMeetsTroubleMidway(t *testing.T) {
	reaped := func(m *machine) (path string) {
		path = m.write("run/app.pid", "4000")
		m.do(request(model.Reap, path))
		return path
	}
	scenarios(t, map[string]func(*machine){
		"a state folder of a later agentwall is not taken for an empty one": func(m *machine) {
			reaped(m)
			m.write("state/format", "99\n")
			m.refuses(request(model.Undo), model.CodeError)
		},
		"with no lock to take, nothing is put back": func(m *machine) {
			path := reaped(m)
			proctest.Must(m.t, os.RemoveAll(filepath.Join(m.home, "state/locks")))
			m.write("state/locks", "a file where the folder should be")
			m.expectText(m.apply(m.plan(request(model.Undo)), model.Failed).Hint, "the copies are kept")
			m.expectFile(path, false)
		},
		"copies that can no longer be read are reported": func(m *machine) {
			reaped(m)
			m.whileReaping(func() error { return errDisk })
			m.expectText(m.apply(m.plan(request(model.Undo)), model.Failed).Summary, errDisk.Error())
		},
		"a state folder that fails once the file is back is reported": func(m *machine) {
			m.diskFailsOnceFileIs(reaped(m), true)
			m.expectText(m.do(request(model.Undo)).Hint, errDisk.Error())
		},
	})
}
