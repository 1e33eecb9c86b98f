package agents

import (
	"strings"
	"testing"

	"agentwall/proc"
)

func TestADaemonIsToldFromItsProgramsOtherUses(t *testing.T) {
	for line, want := range map[string]Boundary{
		"git credential-cache--daemon /s":                            UserCache,
		"git fsmonitor--daemon run --detach":                         UserCache,
		"git credential-cache get":                                   "",
		"java -cp k org.jetbrains.kotlin.daemon.KotlinCompileDaemon": BuildDaemon,
		"java -jar /cache/install/A-server.jar":                      BuildDaemon,
		"java -cp w org.gradle.wrapper.GradleWrapperMain build":      "",
		"node /p/node_modules/nx/src/daemon/server/start.js":         BuildDaemon,
		"node /p/node_modules/nx/bin/nx.js serve":                    "",
		"turbo --skip-infer daemon":                                  BuildDaemon,
		"turbo run dev":                                              "",
		"adb -L tcp:5037 fork-server server":                         UserService,
		"adb logcat":                                                 "",
		"catatonit -P":                                               UserService,
		"podman unpause web":                                         "",
		"ccache gcc -c a.c":                                          "",
		"ccache-storage-http":                                        BuildDaemon,
		"ssh -o ControlMaster=auto box":                              "",
	} {
		argv := strings.Fields(line)
		program := proc.Program{Exe: "/usr/bin/" + argv[0], Argv: argv}
		if got := SharedAs(Running{Program: program}); got != want || BoundaryOf(argv[0], program) != "" {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	}
}

func TestAShortNameCountsOnlyIfTheExecutableBearsItOut(t *testing.T) {
	for _, c := range []struct {
		comm, exe string
		want      Boundary
	}{
		{"ssh-agent", "", KeyAgent},
		{"emacs", "/usr/bin/emacs-29.4", TextEditor},
		{"tmux: server", "/nix/store/x/bin/.tmux-wrapped", Multiplexer},
		{"vi", "/bin/busybox", TextEditor},
		{"init", "/bin/busybox", ""},
		{"init", "/usr/bin/dash", ""},
		{"vim", "/usr/bin/python3", ""},
	} {
		if got := BoundaryOf(c.comm, proc.Program{Exe: c.exe}); got != c.want {
			t.Errorf("%s, run by %q, is %q, want %q", c.comm, c.exe, got, c.want)
		}
	}
}
