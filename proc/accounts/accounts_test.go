package accounts

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// directory stands in for the system's tools on a machine whose directory service knows dana, and one damaged entry.
var directory = map[string]string{
	"getent": `for key; do case $key in
dana|61003) echo 'dana:*:61003:61004:Dana:/home/dana:/bin/sh' ;;
damaged) echo 'damaged:*::::/:/bin/sh' ;;
esac; done; exit 2`,
	"id": `[ "$3" = dana ] && echo 61004 61005`,
}

func TestAUserOfADirectoryServiceIsFoundWithTheirGroups(t *testing.T) {
	bin := t.TempDir()
	for name, script := range directory {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	dana := Named("dana")
	if dana == nil || dana.Uid != "61003" || dana.Gid != "61004" || dana.HomeDir != "/home/dana" {
		t.Fatalf("%+v", dana)
	}
	if groups := GroupIDs(dana); !slices.Equal(groups, []string{"61004", "61005"}) {
		t.Errorf("her groups are %q", groups)
	}
	if found := WithIDs([]int{0, 61003, 61009}); len(found) != 2 || found[0].Username != "root" || *found[1] != *dana {
		t.Errorf("%+v", found)
	}
	for _, name := range []string{"61003", "damaged", "unknown", ""} {
		if account := Named(name); account != nil {
			t.Errorf("%q gave %+v", name, account)
		}
	}
}
