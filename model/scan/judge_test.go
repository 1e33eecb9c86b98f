package scan

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/world"
	"agentwall/proc"
	"agentwall/proc/fakekernel"
	"agentwall/proc/proctest"
)

// judgeOn is a judge in the middle of a scan of an empty home.
func judgeOn(t *testing.T, k proc.Kernel) *judge {
	t.Helper()
	s := New(k, NewScope(t.TempDir(), true), nil, t.TempDir())
	s.Scan(Query{Depth: Full}, Earlier{})
	s.judge.begin(&world.World{Time: k.Now(), Machine: k.Machine()}, Full)
	return s.judge
}

// lastJudged judges claims together, and returns the last.
func (j *judge) lastJudged(claims ...locks.Claim) locks.Claim {
	var read []unjudged
	for _, c := range claims {
		read = append(read, unjudged{Claim: world.Claim{Claim: c}})
	}
	return j.all(read)[len(claims)-1].Claim
}

func TestOnlyRootsFileOrItsUsersOwnDirectsASignalAtAProcess(t *testing.T) {
	const user, stranger = 54321, 54322
	k := fakekernel.New()
	owner, gone := k.Spawn(fakekernel.Spec{UID: new(user)}), k.Spawn(fakekernel.Spec{})
	gone.Exit(0)
	j := judgeOn(t, k)
	for name, tc := range map[string]struct {
		owner   proc.Identity
		fileUID int
		want    string
	}{
		"the user's own":                 {owner.Identity, user, ""},
		"root's":                         {owner.Identity, 0, ""},
		"a stranger's":                   {owner.Identity, stranger, "a.pid belongs to 54322, but pid 1000 to 54321"},
		"that of an owner that has gone": {gone.Identity, user, ""},
	} {
		c := locks.Claim{Path: "a.pid", File: proc.File{Mode: 0o600, UID: tc.fileUID}, Verdict: locks.Verdict{Owner: tc.owner}}
		if got := j.whyNoSignal(c); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestADeadClaimKeepsThePidThatItNames(t *testing.T) {
	c := judgeOn(t, fakekernel.New()).lastJudged(locks.Claim{PID: 4000, File: proc.File{Path: "/run/a.pid", Mode: 0o666}})
	if c.Status != model.Stale || c.PID != 4000 || c.NoSignal != "" {
		t.Errorf("got %+v", c)
	}
}

// sharedEveryWay is a mount of another host that containers have too.
type sharedEveryWay struct{ proc.MountTable }

func (sharedEveryWay) Shared(string) string { return "it lies on NFS" }

func (sharedEveryWay) InContainer(string, map[uint64]bool) bool { return true }

func TestAFolderThatAHostAndAContainerShareIsDoubtedForTheHost(t *testing.T) {
	k := fakekernel.New()
	j := judgeOn(t, k)
	j.sharing = newSharing(sharedEveryWay{k.Mounts()})
	ofContainer := locks.Claim{PID: 7, Origin: locks.Origin{Namespace: 99}, File: proc.File{Path: "/run/b.pid", ModTime: k.Now()}}
	if c := j.lastJudged(ofContainer, locks.Claim{PID: 4000, File: proc.File{Path: "/run/a.pid"}}); !strings.Contains(c.Reason, "NFS") {
		t.Errorf("got %q", c.Reason)
	}
}

func TestOnlyAnEmptyFileThatSaysNothingGoesByItsNeighbour(t *testing.T) {
	dead := locks.Claim{PID: 4000, File: proc.File{Path: "/run/dead"}}
	for name, tc := range map[string]struct {
		change func(*locks.Claim)
		want   string
	}{
		"it is empty":             {func(*locks.Claim) {}, "stale: empty, so it goes by dead: pid 4000 is not running"},
		"its neighbour is absent": {func(c *locks.Claim) { c.Follows = "/run/absent" }, "inconclusive: no pid"},
		"it has other text":       {func(c *locks.Claim) { c.File.Size = 1 }, "inconclusive: no pid"},
		"another host wrote it":   {func(c *locks.Claim) { c.Origin.Host = "box" }, "inconclusive: other host"},
	} {
		c := locks.Claim{Flaw: "no pid", Follows: dead.File.Path, File: proc.File{Path: "/run/ready"}}
		tc.change(&c)
		c = judgeOn(t, fakekernel.New()).lastJudged(dead, c)
		if got := string(c.Status) + ": " + c.Reason; !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

// askedFiles is a table with no locks, which notes the name of each file that it is asked about.
type askedFiles []string

func (*askedFiles) Expire(bool) {}

func (asked *askedFiles) On(file proc.File, _ int, _ bool) proc.KernelLock {
	*asked = append(*asked, filepath.Base(file.Path))
	return proc.KernelLock{}
}

func TestTheKernelIsAskedOnlyForLocksThatCouldCount(t *testing.T) {
	dir := t.TempDir()
	proctest.Must(t, os.WriteFile(filepath.Join(dir, "hold"), nil, 0o600))
	proctest.Must(t, os.Symlink("hold", filepath.Join(dir, "link")))
	itself := askedFiles{"claim"}
	for name, tc := range map[string]struct {
		claim locks.Claim
		depth Depth
		want  askedFiles
	}{
		"a file":                             {locks.Claim{}, Tick, itself},
		"a folder":                           {locks.Claim{File: proc.File{Mode: fs.ModeDir}}, Tick, itself},
		"a link":                             {locks.Claim{File: proc.File{Mode: fs.ModeSymlink}}, Tick, nil},
		"an entry of a registry":             {locks.Claim{Entry: "#1"}, Tick, nil},
		"a format that is never locked":      {locks.Claim{NeverLocked: true}, Full, nil},
		"the same before an action":          {locks.Claim{NeverLocked: true}, Fresh, itself},
		"a file that is held by another":     {locks.Claim{HoldFile: "hold"}, Tick, askedFiles{"hold", "claim"}},
		"the other is absent":                {locks.Claim{HoldFile: "absent"}, Tick, itself},
		"the other is a link":                {locks.Claim{HoldFile: "link"}, Tick, itself},
		"a file has taken its folder's name": {locks.Claim{File: proc.File{Path: "hold"}}, Tick, itself},
	} {
		var asked askedFiles
		tc.claim.File.Path = filepath.Join(dir, tc.claim.File.Path, "claim")
		j := judge{kernelLocks: &asked, depth: tc.depth}
		if j.lockOn(tc.claim, true); !slices.Equal(asked, tc.want) {
			t.Errorf("%s: asked about %q, want %q", name, asked, tc.want)
		}
	}
}
