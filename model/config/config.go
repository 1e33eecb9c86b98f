// Package config reads the optional config file and finds agentwall's folders.
// Every mistake in the file is reported with its line and key.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentwall/locks/agents"
	"agentwall/proc/units"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize = 1 << 20
	// DefaultRefresh is the time between two looks at the processes.
	DefaultRefresh = 2 * time.Second
	minRefresh     = 100 * time.Millisecond
)

// Config is the config file. Paths in it are absolute once it is loaded.
type Config struct {
	Dirs       []string        `toml:"dirs"`
	Workspaces []string        `toml:"workspaces"`
	Refresh    Duration        `toml:"refresh"`
	Sources    []agents.Source `toml:"source"`
	Hosts      []string        `toml:"hosts"`
	// HostCommands are the hosts that another program than ssh reaches.
	HostCommands []HostCommand `toml:"host"`
	// Metrics is where `watch` listens for Prometheus.
	Metrics string  `toml:"metrics"`
	Alerts  Alerts  `toml:"alerts"`
	Prices  []Price `toml:"price"`
}

// Duration is a time span written as "90s" or "10m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = units.ParseSpan(string(text)); err != nil {
		return spanError(text)
	}
	return nil
}

// spanError is a value that is no time span. It keeps the value only to find its line.
type spanError string

func (spanError) Error() string { return units.ErrBadSpan.Error() }

// Load reads a config file. A missing one gives the defaults. Taken are the names that no source may have.
func Load(path, home string, taken ...string) (Config, error) {
	text, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Config{}, err
	}
	config, mistake := Parse(text, home, taken...)
	if mistake != nil {
		return Config{}, fmt.Errorf("%s: %w", path, mistake)
	}
	return config, nil
}

func read(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return "", fmt.Errorf("%s: not a regular file of at most 1 MiB", path)
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	return string(text), err
}

// Defaults is the config when there is no file.
func Defaults() Config {
	return Config{Refresh: Duration{DefaultRefresh}, Alerts: Alerts{DownAfter: Duration{DefaultDownAfter}}}
}

// Parse reads a config's text.
func Parse(text, home string, taken ...string) (Config, error) {
	config := Defaults()
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&config); err != nil {
		return config, located(err, text)
	}
	c := checker{text: text, home: home}
	c.paths("dirs", config.Dirs)
	c.paths("workspaces", config.Workspaces)
	c.require(config.Refresh.Duration >= minRefresh, "refresh", "must be at least "+minRefresh.String())
	c.sources(config.Sources, taken)
	c.require(!slices.ContainsFunc(config.Hosts, func(host string) bool { return !ValidHost(host) }), "hosts", "want names as you would give them to ssh")
	c.hostCommands(config.HostCommands)
	c.alerts(config.Alerts)
	c.prices(config.Prices)
	return config, c.err
}
