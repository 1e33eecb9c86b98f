package locks

import "time"

// Passing reports a lock that may be held for just a moment of ordinary work, and so is not worth a row yet.
func (c Claim) Passing(now time.Time) bool {
	return !c.Status.Gone() && now.Sub(c.Time()).Abs() < c.Brief
}

// Tempered is a claim's verdict, limited to what is sure if its format is newer than we know.
// A running owner still counts. The absence of one may be a misreading, so it proves nothing.
func (c Claim) Tempered() Verdict {
	if !c.Newer || c.Status == Live {
		return c.Verdict
	}
	return Verdict{Status: Inconclusive, Rule: 4, Reason: "unknown format: " + c.Unfamiliar, Evidence: c.Evidence}
}
