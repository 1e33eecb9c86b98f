package model

// OpenRequest is what a waiting session wants a person to allow. An answer is bound to its ID.
type OpenRequest struct {
	ID string `json:"id"`
	// Text is the whole request, with its secrets masked.
	Text string `json:"text"`
}
