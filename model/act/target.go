package act

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"agentwall/locks"
	"agentwall/model"
	"agentwall/model/rows"
	"agentwall/model/scan"
	"agentwall/proc"
	"agentwall/proc/redact"
	"agentwall/proc/safetext"
)

// target is a row, or with a path just that file's claims in it.
type target struct {
	row    Row
	claims []locks.Claim
	// handle names the same thing again, whatever rows come and go.
	handle string
	byPath bool
}

// pathOf reads a target as a path: as typed, or inside a lock's row id.
func pathOf(text string) (path string, ok bool) {
	if agent, rest, found := strings.Cut(text, ":"); found && filepath.IsAbs(rest) && !strings.Contains(agent, "/") {
		text = rest
	}
	if _, err := locks.Stat(text); err != nil {
		return "", false
	}
	path, err := filepath.Abs(text)
	return path, err == nil
}

// queryFor is the scan that a plan starts with. It also reads the files and the process that a request names.
func queryFor(request model.Request) scan.Query {
	query := scan.Query{Depth: scan.Fresh}
	for _, text := range request.Targets {
		if path, ok := pathOf(text); ok {
			query.Paths = append(query.Paths, path)
		}
	}
	if pid, err := requestedPID(request); err == nil && pid != 0 {
		query.PIDs = []int{pid}
	}
	return query
}

// session is the target's public row. For a path, it has only that file's claims.
func (t target) session() model.Session {
	session := t.row.Session
	if t.byPath {
		otherFile := func(c model.Claim) bool { return c.Path != t.claims[0].Path }
		session.Claims = slices.DeleteFunc(slices.Clone(session.Claims), otherFile)
	}
	return session
}

// Locate is Check's error alone. It changes nothing, so a plan may ask it.
func (c *Core) Locate(text string) error {
	_, err := resolve(c.Look(queryFor(model.Request{Targets: []string{text}})), text)
	return err
}

// Check judges one target, and records the live sessions that it saw. For a path, the verdict is that file's own.
func (c *Core) Check(text string) (model.Session, error) {
	view := c.Look(queryFor(model.Request{Targets: []string{text}}))
	_ = c.Record(view) // the verdict does not depend on the state folder
	t, err := resolve(view, text)
	if err != nil {
		return model.Session{}, AsRefusal(err)
	}
	for _, withFigures := range c.Show(view, scan.Fresh).Sessions {
		if withFigures.ID == t.row.ID {
			t.row.Session = withFigures
		}
	}
	session := t.session()
	if t.byPath {
		session.Status, session.Reason = t.claims[0].Status, t.claims[0].Reason
	}
	return session, nil
}

// targets resolves a request's targets, checks that the action is available on each, and writes their handles in the plan.
func (d *draft) targets(find func(*rows.Result, string) (target, error)) ([]target, error) {
	if len(d.Request.Targets) == 0 {
		return nil, refuse(model.CodeNoTarget, "`agentwall ls` shows the ids", "no target was named")
	}
	var targets []target
	handles := []string{}
	for _, text := range d.Request.Targets {
		t, err := find(d.view, text)
		if err != nil {
			return nil, err
		}
		if t.row.Outside {
			return nil, refuse(model.CodeOutsideHome, "run agentwall as its user, without --home", text+" lies outside this home")
		}
		if !slices.Contains(handles, t.handle) {
			targets, handles = append(targets, t), append(handles, t.handle)
		}
	}
	d.Request.Targets = handles
	for _, t := range targets {
		if err := d.checkAvailable(t.session()); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func resolve(view *rows.Result, text string) (target, error) {
	if strings.TrimSpace(text) == "" {
		return target{}, notFound("an unset variable, perhaps? `agentwall ls` shows the ids", "the target is empty")
	}
	matches := func(match func(*Row) bool) []Row {
		return view.RowsWhere(func(row *Row) bool { return !row.Outside && match(row) })
	}
	found := matches(func(row *Row) bool { return row.ID == text })
	if len(found) == 0 {
		found = matches(func(row *Row) bool { return row.SessionID == text })
	}
	path, isPath := pathOf(text)
	if len(found) == 0 && isPath {
		return resolvePath(view, path)
	}
	if len(found) == 0 {
		if t, ok := resolveShown(view, text); ok {
			return t, nil
		}
		found = matches(func(row *Row) bool {
			prefix := strings.TrimPrefix(text, row.Agent+":")
			return len(prefix) >= model.MinPrefix && strings.HasPrefix(row.SessionID, prefix)
		})
	}
	switch len(found) {
	case 0:
		return target{}, unknown(text, matches)
	case 1:
		return target{row: found[0], claims: found[0].Claims, handle: found[0].ID}, nil
	}
	return target{}, refuse(model.CodeAmbiguous, "give more of the id: "+ids(found), fmt.Sprintf("%q fits %d sessions", text, len(found)))
}

// resolveShown takes a path as we show it, with a secret in its name masked.
func resolveShown(view *rows.Result, text string) (target, bool) {
	for row := range view.EachRow() {
		if claims := claimsWhere(row, func(c *locks.Claim) bool { return c.Path == text }); len(claims) > 0 && !row.Outside {
			return target{row: *row, claims: claims, handle: text, byPath: true}, true
		}
	}
	return target{}, false
}

// claimsWhere copies only the claims that match, since it is asked of every row for each of a command's targets.
func claimsWhere(row *Row, match func(*locks.Claim) bool) (found []locks.Claim) {
	for i := range row.Claims {
		if match(&row.Claims[i]) {
			found = append(found, row.Claims[i])
		}
	}
	return found
}

func resolvePath(view *rows.Result, path string) (target, error) {
	file, _ := locks.Stat(path)
	for row := range view.EachRow() {
		claims := claimsWhere(row, func(c *locks.Claim) bool {
			return c.File.Inode == file.Inode && c.File.Dev == file.Dev && filepath.Base(c.File.Path) == filepath.Base(path)
		})
		if len(claims) > 0 && claims[0].Entry != "" {
			return target{}, refuse(model.CodeAmbiguous, "name an entry by its id, which `agentwall ls` shows", claims[0].Path+" is a registry of several owners")
		}
		if len(claims) > 0 {
			// The handle goes into the plan, so it must not bring a masked name back.
			if strings.Contains(claims[0].Path, redact.Mask) {
				path = claims[0].Path
			}
			return target{row: *row, claims: claims, handle: path, byPath: true}, nil
		}
	}
	if slices.Contains(view.Problems, locks.SkippedProblem(filepath.Dir(path))) {
		return target{}, refuse(model.CodeUnseen, "name the file by its real path", path+": "+locks.ErrLinkOut.Error())
	}
	hint := "`agentwall ls` shows the targets"
	// A file is read because it is named, so --dir can add only a folder that is not read yet.
	if folder, _ := locks.Stat(path + "/"); folder.Mode.IsDir() && !slices.Contains(view.Looked, path) {
		hint = "for a folder of pid files, use --dir"
	}
	return target{}, notFound(hint, path+" is not a lock or pid file")
}

func notFound(hint, reason string) error {
	return refuse(model.CodeNotFound, hint, reason)
}

// unknown refuses a target that names nothing, and gives the id of what a person may have meant.
func unknown(text string, matches func(func(*Row) bool) []Row) error {
	hint := "`agentwall ls` shows the ids"
	pid, notPID := proc.ParsePID(text)
	named := matches(func(row *Row) bool { return row.Name == text || row.ID == row.Agent+":"+text })
	owned := matches(func(row *Row) bool {
		return notPID == nil && slices.ContainsFunc(row.Processes, func(m model.Member) bool { return m.PID == pid })
	})
	switch {
	case len(named) > 0:
		return notFound("names can change and repeat, so give the id: "+ids(named), fmt.Sprintf("%q is a name, and no session's id", safetext.Clean(text)))
	case len(owned) > 0:
		return notFound("it is a process of "+owned[0].Name+", whose id is "+ids(owned), fmt.Sprintf("%d is a pid, and no session's id", pid))
	case strings.Contains(text, "/"):
		// A file that we may not look for could well be there, with a live owner.
		if _, err := locks.Stat(text); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ELOOP) {
			return refuse(model.CodeUnseen, "run agentwall as a user who can read it", text+" cannot be looked at: "+locks.Cause(err))
		}
		return notFound(hint, "there is no file "+text)
	case notPID == nil:
		hint = "to stop a process by its number, use `agentwall stop --pid " + strings.TrimSpace(text) + "`"
	case len(text) < model.MinPrefix:
		hint = fmt.Sprintf("a prefix needs %d characters or more", model.MinPrefix)
	}
	return notFound(hint, fmt.Sprintf("no session or lock matches %q", safetext.Clean(text)))
}

func ids(rows []Row) string {
	var all []string
	for _, row := range rows {
		all = append(all, row.ID)
	}
	return model.List(all)
}

// asTarget is a row as a word for a command in a hint.
func asTarget(id string) string { return shellescape.Quote(model.ShortID(id)) }
