package config

import (
	"math"
	"strings"
)

// Price is a [[price]] table, which adds a model's price or overrides the built-in one.
type Price struct {
	Model string `toml:"model"`
	// These are US dollars for a million tokens. Input and Output are never nil once the config is loaded.
	Input        *float64 `toml:"input"`
	Output       *float64 `toml:"output"`
	CacheRead    *float64 `toml:"cache_read"`
	CacheWrite   *float64 `toml:"cache_write"`
	CacheWrite1h *float64 `toml:"cache_write_1h"`
	// WebSearches is dollars for a thousand searches.
	WebSearches float64 `toml:"web_searches"`
	// Above limits the price to calls with a longer prompt, and Fast to calls in fast mode.
	Above int64 `toml:"above"`
	Fast  bool  `toml:"fast"`
}

func (c *checker) prices(prices []Price) {
	seen := map[Price]bool{}
	for i, price := range prices {
		c.entry = i + 1
		c.require(strings.TrimSpace(price.Model) != "", "price.model", "want the model's name, as `agentwall usage --by model` shows it")
		c.require(price.Input != nil, "price.input", "want the dollars for a million input tokens")
		c.require(price.Output != nil, "price.output", "want the dollars for a million output tokens")
		c.dollars("price.input", price.Input)
		c.dollars("price.output", price.Output)
		c.dollars("price.cache_read", price.CacheRead)
		c.dollars("price.cache_write", price.CacheWrite)
		c.dollars("price.cache_write_1h", price.CacheWrite1h)
		c.dollars("price.web_searches", &price.WebSearches)
		c.require(price.Above >= 0, "price.above", "want a number of tokens, such as 200000")
		calls := Price{Model: strings.ToLower(price.Model), Above: price.Above, Fast: price.Fast}
		c.require(!seen[calls], "price.model", "an earlier [[price]] is for the same calls; give one of them `above` or `fast`")
		seen[calls] = true
	}
	c.entry = 0
}

// dollars checks an amount, if it is given. TOML also has inf and nan.
func (c *checker) dollars(key string, amount *float64) {
	c.require(amount == nil || *amount >= 0 && !math.IsInf(*amount, 0), key, "want an amount of dollars that is 0 or more")
}
