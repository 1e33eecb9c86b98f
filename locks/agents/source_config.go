package agents

// Besides a path into a file's JSON, a source's field can be taken from these.
const (
	// FromName is the file's name without its extension.
	FromName = "@name"
	// FromFolder is the name of the file's folder.
	FromFolder = "@folder"
)

// Source describes the lock files of a tool that agentwall has no code for.
type Source struct {
	Name string `toml:"name"`
	Glob string `toml:"glob"`
	// PID is where the pid is. Without it, the whole file is one.
	PID       string   `toml:"pid"`
	Time      string   `toml:"time"`
	SessionID string   `toml:"session_id"`
	Folder    string   `toml:"folder"`
	Title     string   `toml:"title"`
	Resume    []string `toml:"resume"`
}
