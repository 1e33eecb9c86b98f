package terminal

import (
	"bytes"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzHardcopy(f *testing.F) {
	f.Add([]byte("abcd\nef\nqqqq\n\x00\x00\x00\x00\n"), uint8(4))
	f.Add([]byte("caf\xe9\x1b[2J\n─"), uint8(1))
	f.Fuzz(func(t *testing.T, image []byte, width uint8) {
		text := textOfHardcopy(image, int(width))
		hasControl := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) })
		if hasControl || !utf8.ValidString(text) || strings.Count(text, "\n") > bytes.Count(image, []byte("\n"))+1 {
			t.Errorf("got %q", text)
		}
	})
}
