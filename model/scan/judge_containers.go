package scan

import (
	"slices"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/ledger"
	"agentwall/proc"
)

// sighting is the owner that a scan found for one version of a file.
type sighting struct {
	owner     proc.Identity
	container *locks.Container
}

// containerEvidence is what the judge knows of containers during one scan. All of it is empty on a machine that has none.
type containerEvidence struct {
	// records are those of sessions that ran in a container of this machine.
	records []ledger.Record
	// namespaces has the pid namespace behind each /proc/PID/root that was searched.
	namespaces map[string]uint64
	// sharingPID counts the claims of one kind that give the same pid with no start time. It is nil until it is needed.
	sharingPID map[barePID]int
	read       []unjudged
}

type barePID struct {
	agent, kind string
	pid         int
}

func newContainerEvidence(read []unjudged, records ledger.Records, namespaces map[string]uint64, here proc.Machine) containerEvidence {
	evidence := containerEvidence{read: read, namespaces: namespaces}
	for _, r := range records {
		if r.Container != nil && len(r.Owners) == 1 && !r.Foreign(here) {
			evidence.records = append(evidence.records, r)
		}
	}
	return evidence
}

// isOnlyClaimOfItsPID is false if two containers that share a folder have each left a claim with this number.
func (e *containerEvidence) isOnlyClaimOfItsPID(c locks.Claim) bool {
	if e.sharingPID == nil {
		e.sharingPID = map[barePID]int{}
		for i := range e.read {
			if other := &e.read[i]; !proc.IsContainerPath(other.File.Path) {
				e.sharingPID[barePID{other.Agent, other.Kind, other.PID}]++
			}
		}
	}
	return e.sharingPID[barePID{c.Agent, c.Kind, c.PID}] == 1
}

// observeContainers adds what could prove that a claim's owner runs, or ran, in a container.
func (j *judge) observeContainers(c locks.Claim, o *locks.Observation, outside *proc.Entry, seen sighting) {
	if c.PID <= 0 || c.LockOnly || c.Origin.Namespace != 0 && c.Origin.Namespace == j.machine.Namespace {
		return
	}
	root, _, private := proc.SplitContainerPath(c.File.Path)
	for _, e := range j.processes.table.NumberedInside(c.PID) {
		p := locks.Inmate{Namespace: j.kernel.Namespace(e.PID)}
		atHome := private && p.Namespace != 0 && p.Namespace == j.containers.namespaces[root]
		canWrite := slices.ContainsFunc(o.Sandboxed, func(s locks.Sandboxed) bool { return s.Identity == e.Identity })
		if atHome || canWrite || c.Origin.Namespace != 0 {
			p.Sandboxed = locks.Sandboxed{Process: e.Process, Clock: j.kernel.BootClock(e.PID)}
			p.Expected = atHome || e.Identity == seen.owner || j.kernel.HasOpen(e.PID, c.File) ||
				writesSuchClaims(j.processes.describe(e), c) && j.containers.isOnlyClaimOfItsPID(c)
			o.Inmates = append(o.Inmates, p)
		}
	}
	o.Departed = j.departed(c, seen)
	if len(o.Inmates)+len(o.Departed) > 0 && outside != nil && !private && c.Origin.Namespace == 0 {
		// A plain pid file can be any program's.
		mayWrite := c.Agent == locks.PlainAgent || writesSuchClaims(j.processes.describe(outside), c)
		o.RivalOutside = mayWrite && !outside.Kernel
	}
}

// departed lists the owners in containers that had a claim's number, and that are proven gone.
func (j *judge) departed(c locks.Claim, seen sighting) (gone []locks.Departed) {
	if seen.container != nil && !proc.IsRunning(j.kernel, seen.owner) {
		gone = append(gone, locks.Departed{Identity: seen.owner, Container: *seen.container, Linked: true})
	}
	for _, r := range j.containers.records {
		if r.Container.PID == c.PID && (r.Boot != j.machine.Boot || !proc.IsRunning(j.kernel, r.Owners[0])) {
			linked := r.Agent == c.Agent && r.SessionID != "" && r.SessionID == c.Conversation.SessionID
			gone = append(gone, locks.Departed{Identity: r.Owners[0], Container: *r.Container, Linked: linked})
		}
	}
	return gone
}

// noteOwner gives a judged claim its owner's container, and notes that owner for the next scan.
func (j *judge) noteOwner(c *locks.Claim, version string, owning map[string]sighting) {
	var seen sighting
	if proc.IsContainerPath(c.File.Path) && c.Status != model.Live {
		// An undo could not find the same folder again, once the pid in its path belongs to another process.
		c.Removal.Never = "it lies in a container's own files"
	}
	if gone := c.Departed; gone != nil {
		c.PID, seen = gone.PID, sighting{gone.Identity, &gone.Container}
	} else if e := j.processes.table.Find(c.Owner); e != nil {
		seen = sighting{c.Owner, j.processes.withOwnership(e).Container}
	}
	if c.Conversation.Container = seen.container; !seen.owner.IsZero() {
		owning[version] = seen
	}
}
