package redact

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Args is an argument list as one masked, shell-quoted line. The caller cleans and cuts it.
func Args(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = shellescape.Quote(arg)
	}
	return Text(strings.Join(words, " "))
}
