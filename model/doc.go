// Package model is what leaves the engine: sessions, snapshots, plans and events, as the screen, the commands and
// other hosts get them. Their JSON is public. Their text has been cleaned and masked.
package model
