package config

import (
	"strings"
	"testing"
)

func TestAMistakeInAPriceIsNamedWithItsLine(t *testing.T) {
	const good = "[[price]]\nmodel = 'a'\ninput = 1\noutput = 2.5\n"
	for text, want := range map[string]string{
		"[[price]]\ninput = 1\noutput = 1":         "line 1: price.model: want the model's name",
		good + "[[price]]\nmodel = 'b'\ninput = 1": "line 5: price.output: want the dollars",
		good + "cache_read = -1":                   "line 5: price.cache_read: want an amount",
		good + "cache_write = nan":                 "line 5: price.cache_write: want an amount",
		good + "web_searches = inf":                "line 5: price.web_searches: want an amount",
		good + "cache_read = '$0.30'":              "cache_read: want a number without quotes",
		good + "above = '200k'":                    "above: want a whole number",
		good + "cached = 1":                        "no such key; the keys here are model, input, output, cache_read",
		good + good:                                "line 6: price.model: an earlier [[price]] is for the same calls",
	} {
		if _, err := Parse(text, "/home/dev"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
