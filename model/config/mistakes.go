package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"agentwall/locks/agents"
	"agentwall/proc/safetext"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// located words a decoder's error with its line and key. It never quotes a value, which may be a secret.
func located(err error, text string) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok && len(unknown.Errors) > 0 {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return mistake(line, strings.Join(key, "."), "no such key; "+alternatives(key))
	}
	bad, ok := errors.AsType[*toml.DecodeError](err)
	// The decoder gives no position for a value without quotes.
	if span, bare := errors.AsType[spanError](err); bare && !ok {
		line, key := findBare(text, string(span))
		return mistake(line, key, span.Error())
	}
	if !ok {
		return errors.New(safetext.Clean(strings.TrimPrefix(err.Error(), "toml: ")))
	}
	line, column := bad.Position()
	key, what := strings.Join(bad.Key(), "."), wrongType(strings.TrimPrefix(bad.Error(), "toml: "))
	if lines := strings.Split(text, "\n"); key == "" && line >= 1 && line <= len(lines) {
		written := lines[line-1]
		// Before an equals sign there can also be half a URL, which is no key.
		if name, _, found := strings.Cut(written, "="); found && !strings.ContainsAny(strings.TrimSpace(name), "\"':/# ") {
			key = strings.TrimSpace(name)
		}
		// The decoder names only the first byte of what a word processor put in.
		if r, size := utf8.DecodeRuneInString(written[min(max(column-1, 0), len(written)):]); size > 1 {
			what = fmt.Sprintf("unexpected character %U; want a plain space or straight quotes", r)
		}
	}
	return mistake(line, key, what)
}

// wrongType rewords the decoder's message about Go types.
func wrongType(message string) string {
	_, goType, found := strings.Cut(message, " of type ")
	if !found {
		return message
	}
	wants := map[string]string{
		"[]string": `a list in brackets, such as ["one", "two"]`, "string": "text in quotes", "bool": "true or false",
		"config.Duration": `a time span in quotes, such as "2s" or "10m"`,
		"float64":         "a number without quotes or a unit, such as 2.5", "int64": "a whole number, such as 200000",
	}
	if want, known := wants[strings.TrimPrefix(goType, "*")]; known {
		return "want " + want
	}
	return "the value has the wrong form"
}

func mistake(line int, key, what string) error {
	if key == "" {
		return fmt.Errorf("line %d: %s", line, safetext.Clean(what))
	}
	return fmt.Errorf("line %d: %s: %s", line, safetext.Clean(key), safetext.Clean(what))
}

// findBare finds the first key that has this value, written without quotes.
func findBare(text, value string) (line int, key string) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue || node.Value().Kind == unstable.String || string(node.Value().Data) != value {
			continue
		}
		for parts := node.Key(); parts.Next(); {
			line, key = parser.Shape(parts.Node().Raw).Start.Line, string(parts.Node().Data)
		}
		return line, key
	}
	return 1, ""
}

// alternatives says where an unknown key belongs, or else which keys there are in its place.
func alternatives(key []string) string {
	tables := map[string]reflect.Type{
		"": reflect.TypeFor[Config](), "alerts": reflect.TypeFor[Alerts](), "source": reflect.TypeFor[agents.Source](),
		"price": reflect.TypeFor[Price](),
	}
	keysOf := func(table string) (names []string) {
		for field := range tables[table].Fields() {
			names = append(names, field.Tag.Get("toml"))
		}
		return names
	}
	table, name := "", key[0]
	if len(key) > 1 && tables[key[0]] != nil {
		table, name = key[0], key[1]
	}
	places := map[string]string{"": "above the first table", "alerts": "under [alerts]", "source": "under [[source]]", "price": "under [[price]]"}
	for other, place := range places {
		if other != table && slices.Contains(keysOf(other), name) {
			return "it belongs " + place
		}
	}
	return "the keys here are " + strings.Join(keysOf(table), ", ")
}
