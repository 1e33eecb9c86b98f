package locks

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMacOSWatchesNoFolderWithAPrivateEntry(t *testing.T) {
	for entry, refused := range map[string]bool{"Documents": true, "com.apple.Safari": true, "sessions": false} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, entry), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := fitForKqueue(dir); os.IsPermission(err) != refused || !refused && err != nil {
			t.Errorf("with %s in it: %v", entry, err)
		}
	}
}
