package cli

import (
	"bytes"
	"io"
	"sync/atomic"
	"time"
)

// outletLines is how many lines wait for a reader that has stopped reading.
const outletLines = 4096

// outlet is an output that never makes its writer wait. When too many lines have piled up, it drops new ones.
// Each Write must be whole lines. It is safe for concurrent use.
type outlet struct {
	// lines has nil as its last entry, which Close sends.
	lines   chan []byte
	drained chan struct{}
	dropped atomic.Int64
}

// newOutlet starts passing lines on. Once out takes lines again, onDropped is told how many were lost.
func newOutlet(out io.Writer, onDropped func(lines int)) *outlet {
	o := &outlet{lines: make(chan []byte, outletLines), drained: make(chan struct{})}
	go func() {
		defer close(o.drained)
		for line := <-o.lines; line != nil; line = <-o.lines {
			_, _ = out.Write(line) // there is nowhere to report an output that fails
			if len(o.lines) == 0 && o.dropped.Load() > 0 {
				onDropped(int(o.dropped.Swap(0)))
			}
		}
	}()
	return o
}

func (o *outlet) Write(line []byte) (int, error) {
	if len(line) == 0 {
		return 0, nil
	}
	select {
	case o.lines <- bytes.Clone(line):
	default:
		o.dropped.Add(1)
	}
	return len(line), nil
}

// Close waits a moment for the lines that are still to be written.
func (o *outlet) Close() {
	patience := time.After(500 * time.Millisecond)
	select {
	case o.lines <- nil:
	case <-patience:
		return
	}
	select {
	case <-o.drained:
	case <-patience:
	}
}
