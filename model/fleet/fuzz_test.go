package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	"agentwall/model"
	"agentwall/proc/safetext"
)

func FuzzPeerLines(f *testing.F) {
	const odd = `"\u001b[2Jx"`
	for _, seed := range []string{
		`{"update":{"sessions":[{"id":"a","name":` + odd + `,"flags":[` + odd + `],"claims":[{"reason":` + odd + `}],"processes":[{"name":` + odd + `}]}]}}`,
		`{"update":{"problems":[{"path":` + odd + `}],"removed":["a"],"events":[{"message":` + odd + `,"sessions":[{"name":` + odd + `}]}]}}`,
		`{"id":1,"screen":[` + odd + `],"plan":{"steps":[{"what":` + odd + `}]}}` + "\n" + `{"id":1}`, `{"agentwall":2}`, "Welcome!", "null",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		p, answer, wall := newPeer("box", func() {}), make(chan message, 1), model.Snapshot{}
		l := &link{waiting: map[int]chan message{1: answer}}
		_ = l.read(strings.NewReader(`{"agentwall":1}`+"\n"+lines), func(u *update) { p.receive(l, u) })
		close(answer)
		p.addTo(&wall)
		for _, row := range wall.Sessions {
			if !strings.HasPrefix(row.Via+"/", "box/") {
				t.Errorf("a peer's row passes for one via %q", row.Via)
			}
		}
		shown, err := json.Marshal([]message{{Update: &update{Snapshot: wall, Events: p.events}}, <-answer})
		if err != nil {
			t.Fatal(err)
		}
		for tokens := json.NewDecoder(strings.NewReader(string(shown))); ; {
			token, err := tokens.Token()
			if err != nil {
				return
			}
			if text, _ := token.(string); safetext.Clean(text) != text {
				t.Errorf("it shows %q", text)
			}
		}
	})
}
