package cmdline

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"agentwall/proc/redact"
)

// These rules go by a setting's key, and are narrower than the masking of text: a false alarm here costs a resume.
var (
	// reference names a variable that the agent expands itself.
	reference = pattern(`^((?i:bearer|basic|token) )?(\$\{?\w+\}?|\{env:\w+\})$`)
	// assignment finds KEY=VALUE and KEY: VALUE in TOML, a header, a query or a command.
	assignment = pattern(`([\w.-]+)["']?\s*[=:]\s*["']?`)
	// optionWithValue finds --KEY VALUE in a command, or in a list of its words.
	optionWithValue = pattern(`(?:^|[\s"'])--([\w-]+)["']?[\s,]+["']?`)
	urlWithPassword = pattern(`://[^/\s@:]*:[^/\s@$][^/\s@]*@|https?://[\w-]{20,}@`)
	issuedToken     = pattern(`\b(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]{16,}|PRIVATE KEY-----`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// isCredential reports a key that names a credential, with a value that is the credential itself.
func isCredential(key, value string) bool {
	key, value = strings.TrimLeft(key, "-"), strings.TrimSpace(value)
	// These keys hold the name of a variable, or the path of a file.
	if strings.HasSuffix(key, "env_key") || strings.Contains(key, "env_http_headers") || strings.HasSuffix(key, "APPLICATION_CREDENTIALS") {
		return false
	}
	noSecret := slices.Contains([]string{"", "true", "false", "*"}, value) || reference().MatchString(value)
	return !noSecret && redact.IsCredentialName(key[strings.LastIndexByte(key, '.')+1:])
}

// holdsCredential reports a flag's value with a credential written into it.
func holdsCredential(value string) bool {
	if doc := gjson.Parse(value); doc.IsObject() && gjson.Valid(value) {
		return jsonHoldsCredential("", doc, 0)
	}
	if urlWithPassword().MatchString(value) || issuedToken().MatchString(value) {
		return true
	}
	const longestValue = 256
	for _, finder := range []*regexp.Regexp{assignment(), optionWithValue()} {
		for _, at := range finder.FindAllStringSubmatchIndex(value, -1) {
			given := value[at[1]:min(len(value), at[1]+longestValue)]
			if end := strings.IndexAny(given, `"'&,)`); end >= 0 {
				given = given[:end]
			}
			if !strings.HasPrefix(given, "-") && isCredential(value[at[2]:at[3]], given) {
				return true
			}
		}
	}
	return false
}

func jsonHoldsCredential(key string, doc gjson.Result, depth int) (found bool) {
	const deepest = 32
	switch {
	case depth > deepest:
		return true
	// Permission rules and prompts talk about credentials.
	case slices.Contains([]string{"permissions", "prompt", "description", "tools", "disallowedTools"}, key):
		return issuedToken().MatchString(doc.Raw)
	case doc.Type == gjson.String, doc.Type == gjson.Number:
		return isCredential(key, doc.String()) || holdsCredential(doc.Str)
	case doc.Type != gjson.JSON:
		return false
	}
	// In a list of arguments, an option is the key of the word after it.
	option := ""
	doc.ForEach(func(name, item gjson.Result) bool {
		if doc.IsObject() {
			option = name.Str
		} else if strings.HasPrefix(item.Str, "-") {
			option = ""
		}
		found, option = jsonHoldsCredential(option, item, depth+1), ""
		if strings.HasPrefix(item.Str, "-") {
			option = item.Str
		}
		return !found
	})
	return found
}
