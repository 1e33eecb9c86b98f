package proc

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"testing"
)

func FuzzEndpoint(f *testing.F) {
	f.Add("0100007F:1F90", uint32(0x0100007f), uint16(8080))
	f.Add("0000000000000000FFFF00000100007F:", uint32(0), uint16(0))
	f.Fuzz(func(t *testing.T, text string, address uint32, port uint16) {
		parseEndpoint(text)
		want := netip.AddrPortFrom(netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, address))), port)
		if got := parseEndpoint(fmt.Sprintf("%08X:%04X", address, port)); got != endpoint(want.Addr(), port) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// FuzzUnixSocket takes the attributes of one of the kernel's replies, of which the last may be cut short.
func FuzzUnixSocket(f *testing.F) {
	attribute := func(kind uint16, value string) []byte {
		return append(binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(nil, uint16(4+len(value))), kind), value...)
	}
	f.Add(slices.Concat(attribute(nameAttribute, "/run"), attribute(peerAttribute, "1234"), attribute(pendingAttribute, "12345678")))
	f.Add(attribute(fileAttribute, "12345678")[:7])
	f.Fuzz(func(t *testing.T, attributes []byte) {
		header := make([]byte, diagReplySize)
		binary.NativeEndian.PutUint32(header[4:], 77)
		if c, _ := parseUnixSocket(append(header, attributes...)); c.ID != 77 || c.Listens || len(c.Path)+4*len(c.Clients) > len(attributes) {
			t.Errorf("got %+v", c)
		}
	})
}
