// Package accounts looks up users, also those of a directory service such as LDAP.
// Without cgo, os/user reads only /etc/passwd and /etc/group on Linux, so the system's own tools are asked for the rest.
package accounts

import (
	"context"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"time"
)

// patience is how long a directory service has to answer.
const patience = 3 * time.Second

// Named finds a user by name, or returns nil.
func Named(name string) *user.User {
	if account, err := user.Lookup(name); err == nil {
		return account
	}
	// getent would take a number for a uid.
	if strings.Trim(name, "0123456789+- \t") == "" {
		return nil
	}
	return first(fromDirectory([]string{name}))
}

// WithID finds a user by uid, or returns nil.
func WithID(uid int) *user.User { return first(WithIDs([]int{uid})) }

// WithIDs finds the users that have these uids. It asks the directory service once at most.
func WithIDs(uids []int) []*user.User {
	var found []*user.User
	var missing []string
	for _, uid := range uids {
		if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
			found = append(found, account)
		} else {
			missing = append(missing, strconv.Itoa(uid))
		}
	}
	if len(missing) == 0 {
		return found
	}
	return append(found, fromDirectory(missing)...)
}

// GroupIDs lists the groups that a user is in.
func GroupIDs(account *user.User) []string {
	if groups := strings.Fields(output("id", "-G", "--", account.Username)); len(groups) > 0 && areIDs(groups) {
		return groups
	}
	groups, _ := account.GroupIds() // with none, the user has the primary group alone
	return groups
}

func fromDirectory(keys []string) []*user.User {
	var found []*user.User
	for line := range strings.Lines(output("getent", append([]string{"passwd", "--"}, keys...)...)) {
		// An id that is no number must never be read as 0, which is root's.
		if fields := strings.Split(line, ":"); len(fields) == 7 && areIDs(fields[2:4]) {
			found = append(found, &user.User{Username: fields[0], Uid: fields[2], Gid: fields[3], HomeDir: fields[5]})
		}
	}
	return found
}

func areIDs(words []string) bool {
	for _, word := range words {
		if _, err := strconv.ParseUint(word, 10, 32); err != nil {
			return false
		}
	}
	return true
}

func output(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // getent fails if one key is unknown, and still prints the others
	return string(out)
}

func first(found []*user.User) *user.User {
	if len(found) == 0 {
		return nil
	}
	return found[0]
}
