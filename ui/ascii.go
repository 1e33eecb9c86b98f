package ui

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

// LocaleLacksUTF8 reports a locale with another encoding. With no locale set, as in most containers, UTF-8 is the better bet.
func LocaleLacksUTF8() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	return locale != "" && !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}

// Each sign has its ASCII replacement at the same index.
const (
	signs        = "✕≠·◆●○‖✓…→←↑↓─━│┃╭╮╰╯┏┓┗┛└▁▂▃▄▅▆▇█"
	replacements = "x#.%@o=+~><^v-=|#++++####`_.,-=+*#"
)

// toASCII keeps every cell in its place. A character with no replacement becomes question marks.
func toASCII(frame string) string {
	var text strings.Builder
	known := []rune(signs)
	for _, r := range frame {
		switch i := slices.Index(known, r); {
		case r < utf8.RuneSelf:
			text.WriteRune(r)
		case i >= 0:
			text.WriteByte(replacements[i])
		default:
			text.WriteString(strings.Repeat("?", width(string(r))))
		}
	}
	return text.String()
}
