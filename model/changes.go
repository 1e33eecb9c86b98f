package model

// Changes is how a git checkout differs from its last commit. Its text is cleaned and masked.
type Changes struct {
	Checkout string `json:"checkout"`
	// Commit describes the last commit, and is empty before the first.
	Commit string `json:"commit,omitempty"`
	// Files are the lines of `git status --short`.
	Files []string `json:"files,omitempty"`
	// Diff has the staged and unstaged changes together, and then the text of each untracked file.
	Diff []string `json:"diff,omitempty"`
	// Omissions say what is missing from Files or Diff, and why.
	Omissions []string `json:"omissions,omitempty"`
}
