package config

import (
	"path/filepath"
	"slices"
	"strings"

	"agentwall/locks/agents"
)

func (c *checker) sources(sources []agents.Source, taken []string) {
	for i := range sources {
		s := &sources[i]
		c.entry = i + 1
		c.require(s.Name != "" && strings.Trim(s.Name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == "", "source.name", "want a name of lower-case letters, digits and dashes")
		c.require(!slices.Contains(taken, s.Name), "source.name", "another agent or source has this name")
		taken = append(slices.Clip(taken), s.Name)

		c.require(s.Glob != "", "source.glob", `want the lock files' pattern, such as "~/.mytool/run/*.json"`)
		s.Glob = c.path("source.glob", s.Glob)
		_, malformed := filepath.Match(s.Glob, s.Glob)
		c.require(malformed == nil && !strings.Contains(s.Glob, "**"), "source.glob", "want a pattern with *, ? and closed [ ]; ** is not supported")

		for _, field := range [][2]string{{"pid", s.PID}, {"time", s.Time}, {"session_id", s.SessionID}, {"folder", s.Folder}, {"title", s.Title}} {
			c.require(!strings.Contains(field[1], "@") || field[1] == agents.FromName || field[1] == agents.FromFolder,
				"source."+field[0], `want a JSON path such as "owner.pid", or "@name" or "@folder"`)
		}
		c.resume(*s)
	}
}

func (c *checker) resume(s agents.Source) {
	if s.Resume == nil {
		return
	}
	c.require(len(s.Resume) > 0 && s.Resume[0] != "" && !strings.Contains(s.Resume[0], "{"), "source.resume", `want a program and its arguments, such as ["mytool", "--resume", "{session_id}"]`)
	c.require(s.SessionID != "", "source.resume", "it needs session_id, to know what to resume")
	for i, arg := range s.Resume {
		c.require(!strings.Contains(strings.NewReplacer("{session_id}", "", "{folder}", "").Replace(arg), "{"), "source.resume", "only {session_id} and {folder} can be filled in")
		// Inside a longer argument, such as a script for sh -c, a folder's name could become a command.
		c.require(!strings.Contains(arg, "{folder}") || s.Folder != "" && (arg == "{folder}" || strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "={folder}")),
			"source.resume", "{folder} needs the folder key, and must be an argument or a flag's value by itself")
		if i == 0 && strings.HasPrefix(arg, "~/") {
			s.Resume[0] = c.path("source.resume", arg)
		}
	}
}
