package model

import (
	"slices"
)

// MarkSharedCheckouts tells each live agent of the others that work in its checkout on its host.
func MarkSharedCheckouts(rows []Session) {
	// Without a limit, the cost would grow with the square of the agents in one checkout.
	const mostSharers = 32
	sharers := map[[2]string][]int{}
	for i := range rows {
		if row := &rows[i]; row.Status == Live && !row.Lock && row.Checkout != "" && (!row.Background || row.State != Idle) {
			place := [2]string{row.Host, row.Checkout}
			sharers[place] = append(sharers[place], i)
		}
		rows[i].SharesCheckout = nil
	}
	for _, together := range sharers {
		for _, i := range together {
			for _, other := range together[:min(len(together), mostSharers)] {
				if other != i {
					rows[i].SharesCheckout = append(rows[i].SharesCheckout, rows[other].ID)
				}
			}
			slices.Sort(rows[i].SharesCheckout)
		}
	}
}
