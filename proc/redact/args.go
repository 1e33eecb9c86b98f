package redact

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Args is an argument list as one masked, shell-quoted line. The caller cleans and cuts it.
func Args(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		// An argument may be a script or a document, which is easier to read before it is quoted.
		if words[i] = Text(arg); shellescape.Quote(arg) != arg {
			words[i] = shellescape.Quote(words[i])
		}
	}
	return Text(strings.Join(words, " "))
}
