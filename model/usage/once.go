package usage

import "math"

// fate says whether a stored call counts. Of the calls with one key, only the best does.
type fate uint8

const (
	counted fate = iota
	// repeated is a call that its own session has once more, and countedElsewhere one that another session has.
	repeated
	countedElsewhere
)

// rank orders the calls of one key: by their tokens, then an original before a copy, then one with a cost of its own.
func (c *call) rank() int64 {
	rank := 4 * c.Total()
	if !c.mayBeCopy {
		rank += 2
	}
	if c.ownCost > 0 {
		rank++
	}
	return rank
}

// fates judges every call, in the order of the runs. Of two equal calls, the first counts.
func (all *contents) fates() []fate {
	type best struct {
		rank       int64
		place, run int32
	}
	size := 0
	for i := range all.runs {
		size += len(all.runs[i].calls)
	}
	const usualCallBytes = 26
	fates, bests := make([]fate, 0, size/usualCallBytes), make(map[uint64]best, size/usualCallBytes)
	for i := range all.runs {
		all.runs[i].each(func(c *call) {
			winner := best{c.rank(), int32(len(fates)), int32(i)}
			fates = append(fates, counted)
			if loser, known := bests[c.key]; known {
				if loser.rank >= winner.rank {
					winner, loser = loser, winner
				}
				fates[loser.place] = repeated
				if all.runs[winner.run].session != all.runs[loser.run].session {
					fates[loser.place] = countedElsewhere
				}
			}
			bests[c.key] = winner
		})
	}
	return fates
}

func (all *contents) each(fates []fate, visit func(*origin, *call, fate)) {
	place := 0
	for i := range all.runs {
		all.runs[i].each(func(c *call) {
			visit(&all.runs[i].origin, c, fates[place])
			place++
		})
	}
}

func (all *contents) eachOnce(fates []fate, visit func(*origin, *call)) {
	all.each(fates, func(from *origin, c *call, f fate) {
		if f == counted {
			visit(from, c)
		}
	})
}

// addOriginals adds to the wanted sessions those from which the loaded ones have copied calls, and reports if there were any.
func (x *Index) addOriginals(loaded *contents, wanted map[uint64]bool) (added bool) {
	copies, earliest := map[uint64]bool{}, int64(math.MaxInt64)
	for i := range loaded.runs {
		loaded.runs[i].each(func(c *call) {
			if c.mayBeCopy {
				copies[c.key], earliest = true, min(earliest, c.time)
			}
		})
	}
	if len(copies) == 0 {
		return false
	}
	// `agentwall usage` reports an index that cannot be read.
	_, _ = x.scan(func(kind byte, entry decoder) {
		// A copy keeps the time of its original.
		if session, latest := peekRun(&entry); kind == callsEntry && !wanted[session] && latest >= earliest {
			new(decodeRun(entry, latest)).each(func(c *call) {
				if copies[c.key] {
					wanted[session], added = true, true
				}
			})
		}
	})
	return added
}
