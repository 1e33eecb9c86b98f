package locks

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"agentwall/proc/proctest"
)

func TestLinksAreFollowedOnlyWithinTheHome(t *testing.T) {
	home, outside := t.TempDir(), t.TempDir()
	proctest.Must(t, os.MkdirAll(filepath.Join(home, "real/deep"), 0o700))
	put(t, home, "real/a.pid", "41")
	put(t, outside, "a.pid", "41")
	put(t, outside, "home", "->"+home)
	for name, target := range map[string]string{
		"relative": "real", "absolute": home + "/real", "deep": "real/deep", "up": "deep/..",
		"out": outside, "chain": "out", "climbs": "../" + filepath.Base(outside), "loop": "loop",
	} {
		put(t, home, name, "->"+target)
	}
	// The home may itself be given by way of a link.
	for _, given := range []string{home, filepath.Join(outside, "home")} {
		for name, followed := range map[string]bool{"relative": true, "absolute": true, "up": true, "out": false, "chain": false, "climbs": false} {
			dir := filepath.Join(given, name)
			for _, place := range []Place{PlainDir(dir), PlainFile(filepath.Join(dir, "a.pid"))} {
				reader := Reader{Bounds: Bounds{Home: given}}
				if claims, _ := reader.Claims(place); (len(claims) == 1) != followed || (len(reader.Skipped()) == 1) == followed {
					t.Errorf("%s: got %d claims, and skipped %v", name, len(claims), reader.Skipped())
				}
				if claims, _ := new(Reader).Claims(place); len(claims) != 1 {
					t.Errorf("%s: a user's own link was not followed", name)
				}
			}
		}
	}
	if _, err := (Bounds{Home: home}).Stat(filepath.Join(home, "loop/a.pid")); err == nil {
		t.Error("a loop gave no error")
	}
}

func TestRootFollowsAUsersLinkOnlyToThatUsersFolder(t *testing.T) {
	proctest.NeedRoot(t)
	target := t.TempDir()
	put(t, target, "a.pid", "41")
	link := put(t, t.TempDir(), "run", "->"+target)
	proctest.Must(t, os.Lchown(link, 54321, -1))
	if _, err := (Bounds{}).Read(link + "/a.pid"); !errors.Is(err, ErrLinkOut) {
		t.Errorf("root's folder gave %v", err)
	}
	proctest.Must(t, os.Chown(target, 54321, -1))
	if _, err := (Bounds{}).Read(link + "/a.pid"); err != nil {
		t.Errorf("the user's folder gave %v", err)
	}
}

func TestALinkPlantedAtTheLastMomentIsNotFollowed(t *testing.T) {
	home, outside := t.TempDir(), filepath.Join(t.TempDir(), "moved")
	bounds, dir := Bounds{Home: home}, filepath.Join(home, "run")
	proctest.Must(t, os.Mkdir(dir, 0o700))
	judged, aside := doom(t, put(t, dir, "a.pid", "41")), doom(t, put(t, dir, "b.pid", "42"))
	judged.Bounds, aside.Bounds = bounds, bounds
	saved, _ := Read(aside.File.Path)
	// The files are still the very ones that were judged, so only the bounds can save them.
	proctest.Must(t, errors.Join(setAside([]Doomed{aside}), os.Rename(dir, outside), os.Symlink(outside, dir)))
	_, locking := coordinate(filepath.Join(dir, "own"), bounds)
	for i, err := range []error{removeOne(judged), finish([]Doomed{aside}), PutBack(aside), Restore(saved, bounds), locking} {
		if err == nil {
			t.Errorf("call %d gave no error", i)
		}
	}
	holds(t, outside, map[string]string{"a.pid": "41", filepath.Base(aside.Aside): "42"})
}

func TestADependencyFileIsNoClaimInAnAgentsFolder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"yarn.lock", "Cargo.lock", "job.lock"} {
		put(t, dir, name, "41")
	}
	claims, _ := new(Reader).Claims(Place{Dir: dir, Match: func(string) bool { return true }, Parse: parsePlain})
	if len(claims) != 1 || filepath.Base(claims[0].Path) != "job.lock" {
		t.Errorf("got %+v", claims)
	}
}
