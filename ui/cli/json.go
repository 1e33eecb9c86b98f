package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// printJSON indents for a person, and not for a pipe.
func printJSON[T any](out *os.File, value T) error { return writeJSON(out, value, isTerminal(out)) }

func printJSONLine[T any](out io.Writer, value T) error { return writeJSON(out, value, false) }

func writeJSON[T any](out io.Writer, value T, indent bool) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(value)
	if err == nil {
		_, err = io.WriteString(out, escapeControls(text.String()))
	}
	if err != nil {
		return failed(err, "")
	}
	return nil
}

// escapeControls spells out the control characters that JSON lets through and a terminal obeys.
// A plan's targets are real paths, so they cannot be cleaned.
func escapeControls(encoded string) string {
	if !strings.ContainsFunc(encoded, func(r rune) bool { return r > '~' }) {
		return encoded
	}
	var text strings.Builder
	for _, r := range encoded {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}
