package locks

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// maxKqueueEntries keeps macOS, which opens every entry of a watched folder, within its descriptors.
const maxKqueueEntries = 256

// privateEntries are the folders that macOS asks the user about before a program may open them.
var privateEntries = []string{
	"Desktop", "Documents", "Downloads", "Mobile Documents", "CloudStorage", "Containers", "Group Containers", "AddressBook", "TemporaryItems",
}

// fitForKqueue says why a folder must not be watched on macOS. One with a private entry, such as the
// home or the temporary folder, gives os.ErrPermission, and is left to the timer without a word.
func fitForKqueue(dir string) error {
	entries, _ := os.ReadDir(dir)
	isPrivate := func(e os.DirEntry) bool {
		return slices.Contains(privateEntries, e.Name()) || strings.HasPrefix(e.Name(), "com.apple.")
	}
	switch {
	case slices.ContainsFunc(entries, isPrivate):
		return os.ErrPermission
	case len(entries) > maxKqueueEntries:
		return fmt.Errorf("a folder has more than %d entries", maxKqueueEntries)
	}
	return nil
}
