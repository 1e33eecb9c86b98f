package cli_test

import "testing"

func TestTheDemosAgentsTakeAnswersAndPrompts(t *testing.T) {
	h := newHome(t)
	demo := h.demoDashboard()
	act := func(key, result string) {
		t.Helper()
		demo.Press(key)
		confirm(demo.Terminal)
		demo.See(`^✓ ` + result)
	}
	demo.choose("db-migrate")
	act("a", "approved for db-migrate: make migrate")
	demo.choose("flaky-test")
	act("D", "denied for flaky-test: git push --force")
	demo.choose("api-v2")
	act("i", "interrupted api-v2")
	demo.See(`api-v2 .*live +idle`)

	demo.Press("t")
	demo.See("enter review")
	demo.Say(`Say "$(date)" again`)
	confirm(demo.Terminal)
	demo.See(`^✓ sent 19 characters to api-v2`)
	demo.See(`api-v2 .*live +waiting`)
	act("a", "approved for api-v2: make test")
	demo.quit(h)
}
