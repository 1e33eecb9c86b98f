package prices

import (
	_ "embed" // for the table
	"encoding/json"
	"strings"
	"sync"
)

//go:generate node generate.mjs

// tableText has a line with the source's version and date, and then a line for each model.
//
//go:embed table.jsonl
var tableText string

type table struct {
	Version string `json:"version"`
	Date    string `json:"date"`
	rates   map[string][]rate
}

var builtin = sync.OnceValue(func() table {
	parsed := table{rates: map[string][]rate{}}
	decoder := json.NewDecoder(strings.NewReader(tableText))
	err := decoder.Decode(&parsed)
	for err == nil && decoder.More() {
		var model struct {
			Names []string `json:"names"`
			Rates []rate   `json:"rates"`
		}
		err = decoder.Decode(&model)
		for _, name := range model.Names {
			parsed.rates[name] = model.Rates
		}
	}
	if err != nil {
		panic("the built-in table of prices is damaged: " + err.Error())
	}
	return parsed
})

// Source says where the built-in prices come from, such as "genai-prices 0.1.13 of 2026-10-15".
func Source() string {
	return "genai-prices " + builtin().Version + " of " + builtin().Date
}

// Date is the day on which the built-in prices were released, as 2006-01-02.
func Date() string { return builtin().Date }
