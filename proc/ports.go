package proc

import (
	"errors"
	"strconv"
	"strings"
)

// ParsePort reads a TCP port, also in the form :3000. Its error never quotes the text, which could be a secret.
func ParsePort(text string) (int, error) {
	port, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), ":"), 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("a port is a whole number from 1 to 65535")
	}
	return int(port), nil
}
