package config

import (
	"slices"
	"strings"
)

// HostCommand is a host that a command such as `docker exec -i NAME` reaches in place of ssh.
type HostCommand struct {
	Name string `toml:"name"`
	// Command is an argv, to which agentwall's own is added. No shell reads it.
	Command []string `toml:"command"`
}

func (c *checker) hostCommands(hosts []HostCommand) {
	for i, host := range hosts {
		c.entry = i + 1
		c.require(ValidHost(host.Name), "host.name", "want a name of letters, digits, dots and dashes")
		c.require(!slices.ContainsFunc(hosts[:i], func(other HostCommand) bool { return other.Name == host.Name }),
			"host.name", "another host has this name")
		isLine := len(host.Command) == 1 && strings.Contains(host.Command[0], " ") && !strings.HasPrefix(host.Command[0], "/")
		c.require(len(host.Command) > 0 && host.Command[0] != "" && !isLine,
			"host.command", `want a list with one word in each string, such as ["docker", "exec", "-i", "dev"]`)
	}
	c.entry = 0
}

// ShownHosts are the names in hosts, and then those of the [[host]] entries.
func (c Config) ShownHosts() []string {
	names := slices.Clone(c.Hosts)
	for _, host := range c.HostCommands {
		if !slices.Contains(names, host.Name) {
			names = append(names, host.Name)
		}
	}
	return names
}

// CommandsByHost has the command of each [[host]] entry.
func (c Config) CommandsByHost() map[string][]string {
	commands := map[string][]string{}
	for _, host := range c.HostCommands {
		commands[host.Name] = host.Command
	}
	return commands
}
