package demo

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// status is what Claude Code's marker says of its session.
type status string

const (
	idle    status = "idle"
	busy    status = "busy"
	waiting status = "waiting"
)

// part is one conversation of the scene.
type part struct {
	id, name, checkout string
	status             status
	// model is "" for largeModel.
	model string
	// command is the call that runs, or that waits to be allowed.
	prompt, command, reply string
	// errorStatus is the HTTP status with which its last turn failed, if it did.
	errorStatus int
	tokens      int
	age         time.Duration
	// tools are the children that it starts. A "server" listens on loopback.
	tools []string
	fate  fate
}

type fate int

const (
	lives fate = iota
	// crashes exits on the demo's cue as if after SIGTERM, and leaves its marker and its tools behind.
	crashes
	duplicated
	// pidReused and otherNamespace have only a marker: the first names a stranger's pid, the second another pid namespace.
	pidReused
	otherNamespace
)

var cast = []part{
	{
		id: "7be1c2d4", name: "billing-retry", checkout: "billing", status: busy, command: "npm run dev",
		prompt: "Retry failed charges with a back-off", tokens: 244_000, age: 12 * time.Minute,
		tools: []string{"server", "jest", "mcp-postgres"}, fate: crashes,
	},
	{
		id: "d94b21e7", name: "invoice-pdf", checkout: "billing", status: busy, command: "npm test",
		prompt: "Render invoices as PDF", tokens: 84_000, model: smallModel, age: 4 * time.Minute, fate: crashes,
	},
	{
		id: "3f9a07be", name: "search-index", checkout: "api", status: busy, command: "make index",
		prompt: "Rebuild the index with the new analyzer", tokens: 176_000, age: 47 * time.Minute, fate: pidReused,
	},
	{
		id: "c41d8e55", name: "auth-refactor", checkout: "api", status: busy, command: "go vet ./auth",
		prompt: "Split access and refresh tokens", tokens: 288_000, age: 11 * time.Minute, tools: []string{"go"}, fate: duplicated,
	},
	{
		id: "b60c7d19", name: "mobile-login", checkout: "web-login", status: idle,
		prompt: "Add passkeys to the login screen", tokens: 92_000, errorStatus: http.StatusUnauthorized,
	},
	{
		id: "08d3e6fa", name: "docs-site", checkout: "web-docs", status: idle,
		prompt: "Give the manual a search box", tokens: 131_000, errorStatus: http.StatusTooManyRequests,
	},
	{
		id: "91e6b3a8", name: "db-migrate", checkout: "billing-indexes", status: waiting, command: "make migrate",
		prompt: "Add indexes for the slow queries", reply: "The migration is ready.", tokens: 152_000,
		tools: []string{"mcp-postgres"},
	},
	{
		id: "6c3e90d1", name: "flaky-test", checkout: "web", status: waiting, command: "git push --force origin main",
		prompt: "Fix the test that fails now and then", reply: "The test is steady now.", tokens: 118_000, model: smallModel,
	},
	{id: "5d20f7c9", name: "ci-sandbox", checkout: "api", status: busy, age: 3 * time.Hour, fate: otherNamespace},
	{
		id: "a87c4f12", name: "api-v2", checkout: "api", status: busy, command: "go test ./...",
		prompt: "Port the handlers to the v2 router", tokens: 324_000, age: 40 * time.Second, tools: []string{"go", "server"},
	},
	{
		id: "e2b95d63", name: "deps-bump", checkout: "web-deps", status: idle,
		prompt: "Update the dependencies and run the tests", reply: "All 14 updates pass.", tokens: 60_000, model: unpricedModel,
	},
}

func partOf(id string) (part, bool) {
	i := slices.IndexFunc(cast, func(p part) bool { return strings.HasPrefix(id, p.id) })
	actor := cast[max(0, i)]
	actor.id = id
	return actor, i >= 0
}
