package history

// newest is the last finished reap. It has no copies if there is none.
func newest(s *Store) (Batch, error) {
	for batch, err := range s.Undoable() {
		return batch, err
	}
	return Batch{}, nil
}
