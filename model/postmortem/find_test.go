package postmortem

import (
	"testing"

	"agentwall/model"
)

func TestARowsDeathIsFoundByItsWholeID(t *testing.T) {
	events := []model.Event{
		{Key: "together", Kind: model.EventMassDeath, Sessions: []model.EventSession{{ID: "gemini:pid-12"}, {ID: "claude:a"}}},
		{Key: "alone", Kind: model.EventDown, Sessions: []model.EventSession{{ID: "gemini:pid-12"}}},
		{Key: "longer id", Kind: model.EventDown, Sessions: []model.EventSession{{ID: "gemini:pid-123"}}},
		{Key: "no death", Kind: model.EventEnd, Sessions: []model.EventSession{{ID: "gemini:pid-12"}}},
	}
	for wanted, key := range map[model.Death]string{
		{ID: "gemini:pid-12"}: "alone", {ID: "gemini:pid-12", Mass: true}: "together", {ID: "claude:a"}: "together", {ID: "gemini:pid-1"}: "",
	} {
		if death, found := findDeath(events, wanted); death.Key != key || found != (key != "") {
			t.Errorf("%v gave %q, want %q", wanted, death.Key, key)
		}
	}
}
