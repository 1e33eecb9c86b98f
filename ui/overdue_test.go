package ui

import (
	"testing"
	"time"
)

func TestAHangingScanIsNoticed(t *testing.T) {
	drive(t, three(), func(d *driver) {
		lastScan := noon
		d.options.LastScan, d.options.Refresh = func() time.Time { return lastScan }, 2*time.Second
		for range 3 {
			d.send(hangCheckMsg{})
			d.misses("no scan")
		}
		d.send(hangCheckMsg{})
		d.sees("no scan for 15s")
		// Other hosts still send snapshots.
		d.publish(three())
		d.sees("no scan for 15s")
		lastScan = noon.Add(time.Minute)
		d.publish(three())
		d.misses("no scan")
	})
}
