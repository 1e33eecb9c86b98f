package fleet

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"agentwall/locks"
	"agentwall/locks/agents"
	"agentwall/locks/agents/builtin"
	"agentwall/model"
	"agentwall/model/scan"
	"agentwall/model/watch"
	"agentwall/proc/accounts"
	"agentwall/proc/safetext"
	"agentwall/proc/xnu"
)

const (
	// userSearchEvery is how often new users are looked for.
	userSearchEvery = 15 * time.Second
	// People's accounts start here on macOS, and later on Linux.
	firstHumanUID = 500
	nobodyUID     = 65534
)

func parseID(id string) int {
	n, _ := strconv.Atoi(id)
	return n
}

// otherUsers lists those who run an agent, have an agent's profile, or have a home that we may not look into.
func (f *Fleet) otherUsers() []*user.User {
	var running []int
	for _, p := range f.Look(scan.Query{}).AgentProcesses {
		running = append(running, p.UID)
	}
	uids := slices.Clone(running)
	for line := range strings.Lines(string(locks.Slurp("/etc/passwd"))) {
		if fields := strings.Split(line, ":"); len(fields) > 2 {
			uids = append(uids, parseID(fields[2]))
		}
	}
	// Accounts from a directory service are in no file, but have homes.
	for _, pattern := range []string{"/home/*", "/Users/*"} {
		homes, _ := filepath.Glob(pattern)
		for _, home := range homes {
			if file, err := locks.Stat(home); err == nil {
				uids = append(uids, file.UID)
			}
		}
	}
	var users []*user.User
	for _, account := range accounts.WithIDs(slices.Compact(slices.Sorted(slices.Values(uids)))) {
		if uid := parseID(account.Uid); uid != os.Getuid() && (slices.Contains(running, uid) || f.mayHaveAgents(account)) {
			users = append(users, account)
		}
	}
	return users
}

func (f *Fleet) mayHaveAgents(account *user.User) bool {
	uid := parseID(account.Uid)
	if home, err := locks.Stat(account.HomeDir + "/"); err != nil || home.UID != uid {
		return false
	}
	return slices.ContainsFunc(f.Agents, func(agent agents.Agent) bool {
		root := agent.Root(account.HomeDir, nil)
		_, err := os.Lstat(root)
		isHuman := uid == 0 || uid >= firstHumanUID && uid != nobodyUID
		return root != "" && (err == nil || errors.Is(err, fs.ErrPermission) && isHuman)
	})
}

func (f *Fleet) userPeer(account *user.User, mayAct bool, flags []string) *peer {
	p := newPeer(model.UserVia+strings.ReplaceAll(safetext.Clean(account.Username), " ", "_"), f.change.Send)
	if !mayAct {
		needs := "--user " + account.Username
		if os.Getuid() != 0 {
			needs = "root and " + needs
		}
		p.forbidden = &model.Refusal{
			Code:   model.CodeOtherUser,
			Reason: "that session is " + account.Username + "'s",
			Hint:   "acting on another user's session needs " + needs,
		}
	}
	if os.Getuid() != 0 {
		p.serve = func(ctx context.Context) error { return f.watchWithoutRoot(ctx, account, p) }
		return p
	}
	return p.over(func(ctx context.Context) *exec.Cmd { return asUser(ctx, account, flags) })
}

// asUser runs our own program with a user's rights and none of our environment, so
// that a symlink or pid planted by that user leads nowhere that the user could not go.
func asUser(ctx context.Context, account *user.User, flags []string) *exec.Cmd {
	// This name works even if the program lies in a folder that the user cannot enter.
	self := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		self, _ = os.Executable()
	}
	cmd := exec.CommandContext(ctx, self, append([]string{ServeCommand, "--visiting"}, flags...)...)
	credential := &syscall.Credential{Uid: uint32(parseID(account.Uid)), Gid: uint32(parseID(account.Gid))}
	groups := accounts.GroupIDs(account)
	for _, group := range groups {
		credential.Groups = append(credential.Groups, uint32(parseID(group)))
	}
	if runtime.GOOS == "darwin" {
		credential.Groups = credential.Groups[:min(len(credential.Groups), xnu.MaxGroups)]
	}
	home := account.HomeDir
	cmd.Args[0], cmd.Dir, cmd.SysProcAttr = "agentwall", "/", &syscall.SysProcAttr{Credential: credential, Setsid: true}
	path := home + "/.local/bin:" + os.Getenv("PATH")
	cmd.Env = []string{"HOME=" + home, "USER=" + account.Username, "LOGNAME=" + account.Username, "PATH=" + path}
	return cmd
}

// watchWithoutRoot scans as much of another user's home as the caller may read, and reports the rest as a problem.
func (f *Fleet) watchWithoutRoot(ctx context.Context, account *user.User, p *peer) error {
	// That user's history is private, and ours is not about that user. A store under /dev/null is always empty.
	engine := watch.New(f.Kernel, scan.Scope{Home: account.HomeDir, UID: parseID(account.Uid)}, builtin.All(), os.DevNull)
	for depth := scan.Full; ; depth = scan.Tick {
		snapshot := engine.Show(engine.Look(scan.Query{Depth: depth}), depth)
		hidden := "agents that write no file cannot be seen without root"
		if i := slices.IndexFunc(snapshot.Problems, func(problem model.Problem) bool { return problem.Path != "" }); i >= 0 {
			hidden = "sessions may be hidden without root: " + snapshot.Problems[i].String()
		}
		snapshot.Problems = []model.Problem{{Message: hidden}}
		p.receive(nil, &update{Snapshot: snapshot})
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(f.Interval):
		}
	}
}
