package units

import (
	"fmt"
	"strconv"
)

// Quantity is a large count to about three digits: 950, 22.3k, 410M, 1.4B.
func Quantity(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	value := float64(n) / 1000
	for _, unit := range "kMB" {
		if value < 99.95 {
			return fmt.Sprintf("%.1f%c", value, unit)
		}
		if value < 999.5 {
			return fmt.Sprintf("%.0f%c", value, unit)
		}
		value /= 1000
	}
	return fmt.Sprintf("%.1fT", value)
}
