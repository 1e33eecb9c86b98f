package model

import (
	"strings"
	"testing"
)

func FuzzTargets(f *testing.F) {
	for _, seed := range []string{"claude:7be1c2d4-5a10-7c6e-9d3b-0f8a2e6b1c01", "@far pidfile:/a b", "@", "run:", "owner 42@7 claude:a", "stays down"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if via, id := SplitRef(Ref("far", text)); via != "far" || id != text {
			t.Errorf("as a far row's id it gave %q and %q", via, id)
		}
		id := RowID("claude", text)
		if _, key := SplitRowID(id); key != text || !strings.HasPrefix(id, ShortID(id)) || !StartsID(ShortID(id), id) {
			t.Errorf("its key is %q, and %q should name it", key, ShortID(id))
		}
		sent, received := StepKey{FileKey, text}, StepKey{}
		if encoded, _ := sent.MarshalText(); received.UnmarshalText(encoded) != nil || received != sent {
			t.Errorf("as a step's key it arrived as %+v", received)
		}
	})
}
