package ui

import (
	"fmt"
	"strings"
	"testing"

	"agentwall/model"
)

func numbered(word string, count int) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf("%s-%02d", word, i))
	}
	return lines
}

func TestThePreviewHoldsTheWholeRequestHoweverLongTheList(t *testing.T) {
	for _, others := range []int{0, 9, 14, 19, 40} {
		for _, length := range []int{1, 5, 9} {
			asking := session("asking", 4001, model.Live, model.Waiting)
			asking.Request = &model.OpenRequest{ID: "1", Text: strings.Join(numbered("step", length), "\n")}
			asking.LastPrompt, asking.Claims[0].Evidence = "migrate", numbered("evidence", 5)
			rows := []model.Session{asking}
			for i, name := range numbered("other", others) {
				rows = append(rows, idle(name, 4010+i))
			}
			drive(t, snapshotOf(rows...), func(d *driver) {
				d.sees(" asks    " + strings.Join(numbered("step", length), "\n         ") + "\n")
			})
		}
	}
}

func TestAWrappedLineOfARequestIsToldFromANewOne(t *testing.T) {
	asking := session("asking", 4001, model.Live, model.Waiting)
	asking.Request = &model.OpenRequest{ID: "1", Text: "echo " + strings.Repeat("a", 64) + " rm -rf build\n  make"}
	drive(t, snapshotOf(asking), func(d *driver) { d.sees("\n       … rm -rf build\n           make\n") })
}

func TestDetailsEndWithTheEvidence(t *testing.T) {
	row := idle("api", 4001)
	row.LastPrompt, row.LastReply, row.LastCalls = "bump the deps", "said-00…", []string{"go get -u", "go test"}
	row.WholeReply, row.Claims[0].Evidence = numbered("said", 30), []string{"started at tick 136195"}
	drive(t, snapshotOf(row), func(d *driver) {
		d.keys("space J J")
		d.sees("said-29")
		d.resize(80, 60)
		_, rest, _ := strings.Cut(d.screen(), "─ api")
		for _, next := range []string{"bump the deps", "said-00\n", "said-29", "go get -u", "> run the tests", "4001 claude", "at tick"} {
			var found bool
			if _, rest, found = strings.Cut(rest, next); !found {
				d.t.Fatalf("%q is missing or out of order:\n%s", next, d.screen())
			}
		}
	})
}
