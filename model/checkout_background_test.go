package model

import "testing"

func TestAThreadInTheBackgroundSharesACheckoutOnlyWhileItWorks(t *testing.T) {
	for state, want := range map[State]int{Idle: 0, Working: 1} {
		rows := []Session{
			{ID: "new", Status: Live, State: Idle, Checkout: "/src"},
			{ID: "old", Status: Live, State: state, Checkout: "/src", Background: true},
		}
		if MarkSharedCheckouts(rows); len(rows[0].SharesCheckout) != want || len(rows[1].SharesCheckout) != want {
			t.Errorf("%s: %q and %q", state, rows[0].SharesCheckout, rows[1].SharesCheckout)
		}
	}
}
