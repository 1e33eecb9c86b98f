package locks

import "time"

// searchLife is how long the paths that a search found are used again. The files themselves are read at every scan.
const searchLife = 10 * time.Second

type searched struct {
	at    time.Time
	paths []string
}

// Searched gives the paths that a search finds, which is too costly for every tick. A fresh scan always searches anew.
func (r *Reader) Searched(key string, search func() []string) []string {
	last, ok := r.searches[key]
	if !ok || time.Since(last.at) > searchLife {
		if last = (searched{time.Now(), search()}); r.searches == nil {
			r.searches = map[string]searched{}
		}
		r.searches[key] = last
	}
	return last.paths
}

func (r *Reader) dropSearches(all bool) {
	for key, last := range r.searches {
		if all || time.Since(last.at) > searchLife {
			delete(r.searches, key)
		}
	}
}
