package history

import (
	"os"
	"testing"

	"agentwall/model"
	"agentwall/proc/proctest"
)

type countingCodec struct {
	JSON[string]
	decodings int
}

func (c *countingCodec) Decode(content []byte) (string, error) {
	c.decodings++
	return c.JSON.Decode(content)
}

func TestACachedDocumentIsDecodedOnlyAfterAnotherWriter(t *testing.T) {
	s, codec := fresh(t), &countingCodec{}
	document := NewCached(s, listFile, codec)
	add := func(letter, want string, decodings int) {
		t.Helper()
		_, err := document.Amend(func(text string) (string, []model.Event) { return text + letter, nil })
		proctest.Must(t, err)
		if got, err := document.Read(); got != want || err != nil || codec.decodings != decodings {
			t.Errorf("got %q and %v after %d decodings, want %q after %d", got, err, codec.decodings, want, decodings)
		}
	}
	add("a", "a", 0)
	add("b", "ab", 0)
	// Neither the size nor the time shows this change.
	before, err := os.Stat(s.path(listFile))
	proctest.Must(t, err)
	proctest.Must(t, os.WriteFile(s.path(listFile), []byte(`"xy"`+"\n"), 0o600))
	proctest.Must(t, os.Chtimes(s.path(listFile), before.ModTime(), before.ModTime()))
	add("c", "xyc", 1)
}
