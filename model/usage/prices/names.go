package prices

import (
	"regexp"
	"strings"
	"sync"
)

// decorations are what agents and providers add to a model's name without making it another model, in the order
// in which they come off.
var decorations = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`\[\d+[km]\]$`),                        // the context window: claude-opus-4-6[1m]
		regexp.MustCompile(`^.*/`),                                // a provider or a path: openrouter/openai/gpt-5
		regexp.MustCompile(`^([a-z]+-){0,2}anthropic-`),           // Bedrock's region and maker: us.anthropic.claude-…
		regexp.MustCompile(`-v\d+:\d+$`),                          // Bedrock's revision: …-v1:0
		regexp.MustCompile(`-(20\d{6}|20\d\d-\d\d-\d\d|latest)$`), // a snapshot: …-20250929
	}
})

// spelled evens out the ways to write one name: Claude-Opus-4.5@20251101 is claude-opus-4-5-20251101.
func spelled(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r == '@' {
			return '-'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

// namesOf lists the names under which a model's price may stand, the most exact first.
// A name that is only similar, such as that of the version before, is never among them.
func namesOf(model string) []string {
	name := spelled(model)
	names := []string{name}
	for _, decoration := range decorations() {
		if plainer := decoration.ReplaceAllString(name, ""); plainer != name {
			name, names = plainer, append(names, plainer)
		}
	}
	// Bedrock's newer Claude models have a revision without a colon. For other makers, -v3 is part of the name.
	if plainer, ok := strings.CutSuffix(name, "-v1"); ok && strings.HasPrefix(name, "claude-") {
		names = append(names, plainer)
	}
	return names
}
