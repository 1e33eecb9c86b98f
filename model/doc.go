// Package model holds agentwall's vocabulary and its pure decisions: claims,
// identities, sessions, plans, the verdict on an owner and the fate of a
// conversation. It performs no I/O and imports only the standard library.
package model
