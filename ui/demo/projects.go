package demo

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// checkout is a folder in which agents work, with one file that they have changed.
type checkout struct {
	name, branch string
	// worktreeOf names the checkout whose repository this one shares.
	worktreeOf string
	// The file is committed with its text, and then gets the addition.
	file, text, addition string
}

var checkouts = []checkout{
	{
		name: "billing", branch: "retry-backoff", file: "charge.js", text: "export const attempts = 1;\n",
		addition: "export const backOff = (attempt) => 2 ** attempt * 1000;\n",
	},
	{
		name: "billing-indexes", branch: "add-indexes", worktreeOf: "billing", file: "schema.sql",
		text: "CREATE TABLE charges (id bigint, customer bigint);\n", addition: "CREATE INDEX ON charges (customer);\n",
	},
	{name: "api", branch: "v2", file: "router.go", text: "package api\n", addition: "\nconst prefix = \"/v2\"\n"},
	{name: "web", branch: "main", file: "cart.test.js", text: "await page.goto(cart);\n", addition: "await page.waitForURL(cart);\n"},
	{name: "web-deps", branch: "renovate", worktreeOf: "web", file: "versions.txt", text: "react 19.1.0\n", addition: "vite 7.1.2\n"},
	{name: "web-docs", branch: "search-box", worktreeOf: "web", file: "index.html", text: "<h1>Manual</h1>\n", addition: "<search>\n"},
	{name: "web-login", branch: "passkeys", worktreeOf: "web", file: "login.js", text: "offer(password);\n", addition: "offer(passkey);\n"},
}

func folderOf(home, checkout string) string { return filepath.Join(home, "src", checkout) }

func (p *Playground) makeCheckouts() (err error) {
	for _, c := range checkouts {
		dir := folderOf(p.home, c.name)
		if p.commit(c, dir) != nil {
			// Without a git that works, this is enough for the branch to show.
			err = errors.Join(err, write(filepath.Join(dir, ".git", "HEAD"), "ref: refs/heads/"+c.branch+"\n"))
		}
		err = errors.Join(err, write(filepath.Join(dir, c.file), c.text+c.addition))
	}
	return err
}

func (p *Playground) commit(c checkout, dir string) error {
	create := []string{"init", "--template=", "--initial-branch", c.branch, dir}
	if c.worktreeOf != "" {
		create = []string{"-C", folderOf(p.home, c.worktreeOf), "worktree", "add", "-b", c.branch, dir}
	}
	if err := p.git(create...); err != nil {
		return err
	}
	return errors.Join(write(filepath.Join(dir, c.file), c.text), p.git("-C", dir, "add", c.file), p.git("-C", dir, "commit", "-m", "Add "+c.file))
}

func (p *Playground) git(args ...string) error {
	settings := []string{"-c", "user.name=demo", "-c", "user.email=demo@example.invalid", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	// With the lock, a git that outlives a killed demo keeps the janitor waiting.
	cmd.Dir, cmd.Env, cmd.ExtraFiles = p.home, environment(p.home), []*os.File{p.lifetime.inUse}
	return cmd.Run()
}
