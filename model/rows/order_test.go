package rows

import (
	"math/rand/v2"
	"testing"
	"time"

	"agentwall/model"
)

func TestRowsAreSortedByUrgencyThenNameThenID(t *testing.T) {
	sorted := []model.Session{
		{ID: "5", Name: "z", State: model.Down}, {ID: "4", Name: "a", State: model.Waiting}, {ID: "2", Name: "b", State: model.Waiting},
		{ID: "3", Name: "b", State: model.Waiting}, {ID: "1", Name: "a", State: model.Working},
	}
	for range 200 {
		var rows []Row
		for _, i := range rand.Perm(len(sorted)) {
			rows = append(rows, Row{Session: sorted[i]})
		}
		model.SortRowsByUrgency(rows, func(row *Row) *model.Session { return &row.Session }, time.Now())
		got := ""
		for _, row := range rows {
			got += row.ID
		}
		if got != "54231" {
			t.Fatalf("got the order %s", got)
		}
	}
}
