// Package screen holds what a terminal shows at one moment, for the checks that come before a key is pressed in it.
package screen

// Screen is the visible part of a terminal. Its text is not masked, so it is only compared, and never shown or stored.
type Screen struct {
	// Lines has one entry for each row, from the top, without styles or trailing blanks. Wrapped lines are not joined.
	Lines []string
	// Styled has the same rows with the escape sequences that set their colours and attributes.
	Styled []string
	// Width is the number of columns.
	Width int
	// CursorX and CursorY count from 0. Many agents hide the real cursor, and draw their own.
	CursorX, CursorY int
	CursorHidden     bool
}
