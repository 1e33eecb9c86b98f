package ledger

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func TestAWriteEncodesOnlyTheRecordsThatChanged(t *testing.T) {
	var c codec
	_, first, err := c.Encode(Records{"same": {Ending: &Ending{Cause: OpenTurn}}, `chang"ed`: {Ending: &Ending{}}, "gone": {}})
	proctest.Must(t, err)
	next := maps.Clone(first)
	next[`chang"ed`] = Record{Ending: first[`chang"ed`].Ending, Pinned: true}
	delete(next, "gone")
	content, second, err := c.Encode(next)
	proctest.Must(t, err)
	if second["same"].Ending != first["same"].Ending {
		t.Error("a record that had not changed was encoded again")
	}
	read, err := new(codec).Decode(content)
	if err != nil || len(read) != 2 || !read[`chang"ed`].Pinned || !reflect.DeepEqual(read, second) {
		t.Errorf("%s gave %+v and %v, want %+v", content, read, err, second)
	}
}

func TestASecretThatAnEarlierReleaseStoredIsGoneAfterAWrite(t *testing.T) {
	var c codec
	records, err := c.Decode([]byte(`{"a":{"name":"mongosh -p hunter22"}}`))
	proctest.Must(t, err)
	if content, _, err := c.Encode(records); err != nil || !strings.Contains(string(content), `"mongosh -p ***"`) {
		t.Errorf("got %s and %v", content, err)
	}
}
