package fence

import (
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// verdict runs the filter as the kernel would, which is how the architectures that this machine lacks are tested.
func verdict(t *testing.T, architecture, number uint32, arguments [6]uint64) uint32 {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, struct {
		Number, Architecture uint32
		Instruction          uint64
		Arguments            [6]uint64
	}{number, architecture, 0, arguments})
	if err != nil {
		t.Fatal(err)
	}
	var loaded uint32
	for program := builtFilter; ; program = program[1:] {
		switch step := program[0]; {
		case step.Code == give(0).Code:
			return step.K
		case step.Code == load(0).Code:
			loaded = binary.LittleEndian.Uint32(data[step.K:])
		case loaded == step.K:
			program = program[step.Jt:]
		default:
			program = program[step.Jf:]
		}
	}
}

var builtFilter = filter()

func TestTheFilterHoldsOnlySignalsOnEveryArchitecture(t *testing.T) {
	// The order is kill, tkill, rt_sigqueueinfo and pidfd_send_signal, and then tgkill and rt_tgsigqueueinfo, whose signal is third.
	for name, tc := range map[string]struct {
		architecture, base uint32
		numbers            []uint32
	}{
		"amd64": {unix.AUDIT_ARCH_X86_64, 0, []uint32{62, 200, 129, 424, 234, 297}},
		"x32":   {unix.AUDIT_ARCH_X86_64, 1 << 30, []uint32{62, 200, 524, 424, 234, 536}},
		"i386":  {unix.AUDIT_ARCH_I386, 0, []uint32{37, 238, 178, 424, 270, 335}},
		"arm64": {unix.AUDIT_ARCH_AARCH64, 0, []uint32{129, 130, 138, 424, 131, 240}},
		"arm":   {unix.AUDIT_ARCH_ARM, 0, []uint32{37, 238, 178, 424, 268, 363}},
	} {
		for number := range uint32(600) {
			at := slices.Index(tc.numbers, number)
			for signal, isHeld := range map[uint64]bool{0: false, 1 << 32: false, 17: false, 23: false, 28: false, 9: true, 15: true, 1<<32 + 15: true, 64: true} {
				// The other arguments would give the opposite verdict.
				other, want := uint64(15), uint32(unix.SECCOMP_RET_ALLOW)
				if isHeld && at >= 0 {
					other, want = 0, unix.SECCOMP_RET_USER_NOTIF
				}
				arguments := [6]uint64{other, signal, other, other}
				if at >= 4 {
					arguments = [6]uint64{other, other, signal, other}
				}
				if got := verdict(t, tc.architecture, tc.base+number, arguments); got != want {
					t.Errorf("%s call %d with signal %d: got %#x, want %#x", name, number, signal, got, want)
				}
			}
		}
	}
	if got := verdict(t, unix.AUDIT_ARCH_RISCV64, 129, [6]uint64{1, 15}); got == unix.SECCOMP_RET_ALLOW {
		t.Error("a call of an unknown architecture passes")
	}
}
