package fleet

import (
	"strings"
	"testing"
)

func TestEveryFormOfProxyJumpIsRead(t *testing.T) {
	for hops, want := range map[string]string{
		"gate": "-- gate", "ann@gate:2222": "-l ann -p 2222 -- gate", "[::1]": "-- ::1", "[127.0.0.1]:22": "-p 22 -- 127.0.0.1",
		"ann@one:2,two,bo@corp@gate": "-J ann@one:2,two -l bo@corp -- gate",
	} {
		if got := strings.Join(parseJump(hops), " "); got != want {
			t.Errorf("%s gave %q, want %q", hops, got, want)
		}
	}
}
