package model

import "agentwall/model/redact"

// Mask stands where a secret was.
const Mask = redact.Mask

// Redact masks whatever looks like a credential in a command or a sentence.
func Redact(text string) string { return redact.Text(text) }
