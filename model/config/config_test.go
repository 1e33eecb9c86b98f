package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestMistakesNameLineAndKey(t *testing.T) {
	for line, want := range map[string]string{
		`dirz = []`: "dirz: no such key; the keys here are dirs, workspaces", `bell = true`: "bell: no such key; it belongs under [alerts]",
		`alerts.webhook = ""`: "alerts.webhook: no such key; the keys here are down_after", `dirs.x = 1`: "dirs.x: ",
		`[nope]`: "nope: no such key", `dirs = "hunter2"`: "dirs: want a list", `dirs = [1]`: "dirs: want",
		`dirs = ["hunter2"]`: "dirs: want a path", `workspaces = [""]`: "workspaces: want a path", `refresh = 5`: "refresh: want a time span",
		`refresh = "hunter2"`: "refresh: want a time span", `refresh = "-1s"`: "refresh: want a time span", `refresh = true`: "refresh: want a time span",
		`refresh = "1ms"`: "refresh: must be at least", `refresh = 2s`: "refresh: ", `dirs = hunter2`: "dirs: ",
		"refresh =\u00a0\"2s\"": "refresh: unexpected character U+00A0", `refresh = “2s”`: "refresh: unexpected character U+201C",
		`webhook "https://host/hunter2?a=b"`: "expected",
	} {
		_, err := Parse("# notes\r\n\r\n"+line+"\r\n", "/h")
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: "+want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if c, err := Load(path, "/h"); err != nil || c.Refresh.Duration != DefaultRefresh {
		t.Error(c, err)
	}
	if err := os.WriteFile(path, []byte("\xef\xbb\xbfdirs = ['~/run/', '~']\r\nrefresh = ' 5s '\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if c, err := Load(path, "/h"); err != nil || c.Refresh.Duration != 5*time.Second || !slices.Equal(c.Dirs, []string{"/h/run", "/h"}) {
		t.Error(c, err)
	}
	if err := syscall.Mkfifo(path+".fifo", 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path+".fifo", "/h"); err == nil {
		t.Error("a FIFO was read")
	}
}

func TestOnlyAbsoluteXDGFoldersCount(t *testing.T) {
	env := map[string]string{"XDG_CONFIG_HOME": "relative", "XDG_STATE_HOME": "/s"}
	if file, state := File("/h", env), StateDir("/h", env); file != "/h/.config/agentwall/config.toml" || state != "/s/agentwall" {
		t.Error(file, state)
	}
}
