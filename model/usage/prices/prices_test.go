package prices

import (
	"encoding/json"
	"math"
	"os"
	"testing"
	"time"

	"agentwall/model/config"
)

const unpriced = -1

var autumn = time.Date(2026, 11, 1, 12, 0, 0, 0, time.UTC)

func wantCost(t *testing.T, list *List, call Call, want float64) {
	t.Helper()
	got, priced := list.Cost(call)
	if !priced {
		got = unpriced
	}
	if math.Abs(got-want) > 1e-7 {
		t.Errorf("%+v costs %v, want %v", call, got, want)
	}
}

// The calls here are those of `answers` in generate.mjs.
func TestEveryModelCostsWhatGenaiPricesSays(t *testing.T) {
	file, err := os.Open("testdata/calc_price.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	times := []time.Time{time.Date(2025, 6, 1, 2, 0, 0, 0, time.UTC), time.Date(2027, 2, 1, 20, 0, 0, 0, time.UTC)}
	list, models := New(nil), 0
	for decoder := json.NewDecoder(file); decoder.More(); models++ {
		var answer struct {
			Model string
			USD   [4]float64
		}
		if err := decoder.Decode(&answer); err != nil {
			t.Fatal(err)
		}
		for i, want := range answer.USD {
			scale := []int64{1, 100}[i%2]
			wantCost(t, list, Call{Model: answer.Model, Time: times[i/2], Input: 1000 * scale, Output: 700,
				CacheRead: 8000 * scale, CacheWrite: 4000 * scale, CacheWrite1h: 2000 * scale, WebSearches: 3}, want)
		}
	}
	if models < 100 {
		t.Errorf("only %d models were compared", models)
	}
}

func TestNamesAsAgentsWriteThem(t *testing.T) {
	list := New(nil)
	for name, want := range map[string]float64{
		"claude-sonnet-4-5-20250929": 15, "claude-sonnet-4-5-20250929[1m]": 15, "Claude-Sonnet-4.5": 15,
		"claude-sonnet-4-5@20250929": 15, "us.anthropic.claude-sonnet-4-5-20250929-v1:0": 15, "anthropic.claude-opus-4-6-v1": 25,
		"openrouter/anthropic/claude-opus-5.5": 20, "models/gemini-2.5-pro": 10, "gpt-5-codex": 10, "claude-3-5-haiku-latest": 4,
		"gpt-4o": 10, "gpt-4o-2024-05-13": 15,
		"": unpriced, "opus": unpriced, "claude-opus-5-99": unpriced, "claude-opus-4-10": unpriced, "gpt-5-codex-tiny": unpriced,
		"my-claude-sonnet-4-5": unpriced, "openai/gpt-5:free": unpriced, "<synthetic>": unpriced,
	} {
		wantCost(t, list, Call{Model: name, Time: autumn, Output: 1e6}, want)
	}
}

func TestALongContextRateAppliesToTheWholeCallWhileItLasted(t *testing.T) {
	list, ended := New(nil), time.Date(2026, 3, 13, 0, 0, 0, 0, time.UTC)
	call := Call{Model: "claude-opus-4-6", Time: ended.Add(-time.Second), CacheRead: 200_000, Output: 1000}
	wantCost(t, list, call, 0.1+0.025)
	call.CacheWrite1h = 1
	wantCost(t, list, call, 0.2+0.0375+20e-6)
	call.Time = ended
	wantCost(t, list, call, 0.1+0.025+10e-6)
}

func TestFastModeHasItsOwnPriceOrNone(t *testing.T) {
	for name, want := range map[string]float64{"claude-opus-4-6": 150, "claude-opus-5": 50, "gpt-5.3-codex": 28, "claude-haiku-4-5": unpriced} {
		wantCost(t, New(nil), Call{Model: name, Time: autumn, Output: 1e6, Fast: true}, want)
	}
}

func TestTheConfigAddsAndOverrides(t *testing.T) {
	parsed, err := config.Parse(`price = [
		{model = "House.1", above = 1000, input = 20, output = 40},
		{model = "house.1", input = 2, output = 4, cache_read = 0, cache_write = 3, web_searches = 10},
		{model = "claude-sonnet-4-5", input = 1, output = 1},
		{model = "claude-haiku-4-5", fast = true, input = 7, output = 7},
		{model = "local/gpt-5", input = 0, output = 0}]`, "/home/dev")
	if err != nil {
		t.Fatal(err)
	}
	for call, want := range map[Call]float64{
		{Model: "acme/house-1", Input: 500, CacheRead: 400, CacheWrite1h: 100, WebSearches: 1}: 0.001 + 0.0003 + 0.01,
		{Model: "house.1", Input: 1e6}:                      20,
		{Model: "claude-sonnet-4-5-20250929", Input: 1e6}:   1,
		{Model: "claude-haiku-4-5", Input: 1e6}:             1,
		{Model: "claude-haiku-4-5", Input: 1e6, Fast: true}: 7,
		{Model: "local/gpt-5", Output: 1e6}:                 0,
		{Model: "gpt-5", Output: 1e6}:                       10,
	} {
		wantCost(t, New(parsed.Prices), call, want)
	}
}
