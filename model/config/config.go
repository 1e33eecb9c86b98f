// Package config reads the optional config file and finds agentwall's folders.
// Every mistake in the file is reported with its line and key.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentwall/model"
)

const (
	maxSize = 1 << 20
	// DefaultRefresh is the time between two looks at the processes.
	DefaultRefresh = 2 * time.Second
	minRefresh     = 100 * time.Millisecond
)

// Config is the config file. Paths in it are absolute once it is loaded.
type Config struct {
	Dirs       []string       `toml:"dirs"`
	Workspaces []string       `toml:"workspaces"`
	Refresh    Duration       `toml:"refresh"`
	Sources    []model.Source `toml:"source"`
	Hosts      []string       `toml:"hosts"`
	// Metrics is where `watch` listens for Prometheus.
	Metrics string `toml:"metrics"`
	Alerts  Alerts `toml:"alerts"`
}

// Duration is a time span written as "90s" or "10m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(strings.TrimSpace(string(text))); err != nil || d.Duration < 0 {
		return spanError(text)
	}
	return nil
}

// spanError is a value that is no time span. It keeps the value only to find its line.
type spanError string

func (spanError) Error() string { return `want a time span with its unit, such as "2s" or "10m"` }

// File is where the config lies, and StateDir the state, for a home and an environment.
func File(home string, env map[string]string) string {
	return filepath.Join(xdg(env["XDG_CONFIG_HOME"], home, ".config"), "agentwall", "config.toml")
}

// StateDir is the folder for the history, the ledger and reaped copies.
func StateDir(home string, env map[string]string) string {
	return filepath.Join(xdg(env["XDG_STATE_HOME"], home, ".local/state"), "agentwall")
}

func xdg(dir, home, standard string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home, standard)
}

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

// Parse reads a config's text.
func Parse(text, home string, taken ...string) (Config, error) {
	config := Config{Refresh: Duration{DefaultRefresh}, Alerts: Alerts{DownAfter: Duration{DefaultDownAfter}}}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&config); err != nil {
		return config, located(err, text)
	}
	c := checker{text: text, home: home}
	c.paths("dirs", config.Dirs)
	c.paths("workspaces", config.Workspaces)
	c.require(config.Refresh.Duration >= minRefresh, "refresh", "must be at least "+minRefresh.String())
	c.sources(config.Sources, taken)
	c.require(!slices.ContainsFunc(config.Hosts, func(host string) bool { return !ValidHost(host) }), "hosts", "want names as you would give them to ssh")
	c.alerts(config.Alerts)
	return config, c.err
}

// located words a decoder's error with its line and key. It never quotes a value, which may be a secret.
func located(err error, text string) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok && len(unknown.Errors) > 0 {
		line, _ := unknown.Errors[0].Position()
		return mistake(line, strings.Join(unknown.Errors[0].Key(), "."), "no such key")
	}
	bad, ok := errors.AsType[*toml.DecodeError](err)
	// The decoder gives no position for a value without quotes.
	if span, bare := errors.AsType[spanError](err); bare && !ok {
		line, key := findBare(text, string(span))
		return mistake(line, key, span.Error())
	}
	if !ok {
		return errors.New(model.Clean(strings.TrimPrefix(err.Error(), "toml: ")))
	}
	line, column := bad.Position()
	key, what := strings.Join(bad.Key(), "."), wrongType(strings.TrimPrefix(bad.Error(), "toml: "))
	if lines := strings.Split(text, "\n"); key == "" && line >= 1 && line <= len(lines) {
		written := lines[line-1]
		// Before an equals sign there can also be half a URL, which is no key.
		if name, _, found := strings.Cut(written, "="); found && !strings.ContainsAny(strings.TrimSpace(name), "\"':/# ") {
			key = strings.TrimSpace(name)
		}
		// The decoder names only the first byte of what a word processor put in.
		if r, size := utf8.DecodeRuneInString(written[min(max(column-1, 0), len(written)):]); size > 1 {
			what = fmt.Sprintf("unexpected character %U; want a plain space or straight quotes", r)
		}
	}
	return mistake(line, key, what)
}

// wrongType rewords the decoder's message about Go types.
func wrongType(message string) string {
	_, goType, found := strings.Cut(message, " of type ")
	if !found {
		return message
	}
	wants := map[string]string{
		"[]string": `a list in brackets, such as ["one", "two"]`, "string": "text in quotes", "bool": "true or false",
		"config.Duration": `a time span in quotes, such as "2s" or "10m"`,
	}
	if want, known := wants[goType]; known {
		return "want " + want
	}
	return "the value has the wrong form"
}

func mistake(line int, key, what string) error {
	if key == "" {
		return fmt.Errorf("line %d: %s", line, model.Clean(what))
	}
	return fmt.Errorf("line %d: %s: %s", line, model.Clean(key), model.Clean(what))
}
