package usage

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// The index is a sequence of frames: a mark, the payload's length, its CRC-32, and the payload.
// The mark lets a reader find the next frame after a damaged one.
const (
	frameMark   = "\xffAWU"
	frameHeader = len(frameMark) + 8
	maxPayload  = 1 << 20
)

func appendFrame(out, payload []byte) []byte {
	out = append(out, frameMark...)
	out = binary.LittleEndian.AppendUint32(out, uint32(len(payload)))
	out = binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(payload))
	return append(out, payload...)
}

// readFrames visits each sound frame. The payload is valid only during the visit. Damaged says that something unsound came
// before a sound frame. What is unsound at the very end may still be being written.
func readFrames(source io.Reader, visit func(payload []byte)) (damaged bool, err error) {
	in := bufio.NewReaderSize(source, 32<<10)
	for skipped := false; ; {
		header, err := in.Peek(frameHeader)
		if errors.Is(err, io.EOF) {
			return damaged, nil
		} else if err != nil {
			return damaged, err
		}
		length, sum := binary.LittleEndian.Uint32(header[len(frameMark):]), binary.LittleEndian.Uint32(header[len(frameMark)+4:])
		step := 1
		if string(header[:len(frameMark)]) == frameMark && length > 0 && length <= maxPayload {
			size := frameHeader + int(length)
			if size > in.Size() {
				in = bufio.NewReaderSize(in, frameHeader+maxPayload)
			}
			if frame, err := in.Peek(size); err == nil && crc32.ChecksumIEEE(frame[frameHeader:]) == sum {
				visit(frame[frameHeader:])
				damaged, step = damaged || skipped, size
			}
		}
		skipped = skipped || step == 1
		_, _ = in.Discard(step) // these bytes are in the buffer
	}
}

// encoder builds a payload.
type encoder []byte

func (e *encoder) number(n int64) { *e = binary.AppendVarint(*e, n) }
func (e *encoder) word(n uint64)  { *e = binary.LittleEndian.AppendUint64(*e, n) }

func (e *encoder) text(s string) {
	e.number(int64(len(s)))
	*e = append(*e, s...)
}

// decoder takes a payload apart. Past the payload's end it gives zero values.
type decoder []byte

func (d *decoder) number() int64 {
	n, size := binary.Varint(*d)
	if size <= 0 {
		*d = nil
		return 0
	}
	*d = (*d)[size:]
	return n
}

func (d *decoder) word() uint64 {
	if len(*d) < 8 {
		*d = nil
		return 0
	}
	n := binary.LittleEndian.Uint64(*d)
	*d = (*d)[8:]
	return n
}

func (d *decoder) text() string {
	length := d.number()
	length = max(0, min(length, int64(len(*d))))
	text := string((*d)[:length])
	*d = (*d)[length:]
	return text
}
