package proc

import "path/filepath"

// Within reports that a path is a folder, or lies under it. It follows no symlink.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
