package fence

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// call is one of the system calls that send a signal.
type call struct {
	name string
	// signalAt is the place of the signal among its arguments. The first argument names the target.
	signalAt int
	// These are its numbers in each calling convention, from the kernel's syscall tables.
	amd64, x32, i386, arm64, arm uint32
}

// x32Bit is set in the number of a call by a 64-bit program with 32-bit pointers.
const x32Bit = 0x40000000

// The two calls whose first argument can stand for more than one process.
const (
	killCall  = "kill"
	pidfdCall = "pidfd_send_signal"
)

var calls = []call{
	{killCall, 1, 62, x32Bit + 62, 37, 129, 37},
	{"tkill", 1, 200, x32Bit + 200, 238, 130, 238},
	{"tgkill", 2, 234, x32Bit + 234, 270, 131, 268},
	{"rt_sigqueueinfo", 1, 129, x32Bit + 524, 178, 138, 178},
	{"rt_tgsigqueueinfo", 2, 297, x32Bit + 536, 335, 240, 363},
	{pidfdCall, 1, 424, x32Bit + 424, 424, 424, 424},
}

// architectures are all that a program can use on an amd64 or arm64 kernel.
var architectures = []uint32{unix.AUDIT_ARCH_X86_64, unix.AUDIT_ARCH_I386, unix.AUDIT_ARCH_AARCH64, unix.AUDIT_ARCH_ARM}

func (c call) numbersOn(architecture uint32) []uint32 {
	switch architecture {
	case unix.AUDIT_ARCH_X86_64:
		return []uint32{c.amd64, c.x32}
	case unix.AUDIT_ARCH_I386:
		return []uint32{c.i386}
	case unix.AUDIT_ARCH_AARCH64:
		return []uint32{c.arm64}
	default:
		return []uint32{c.arm}
	}
}

// harmless signals pass without a question. 0 only asks whether a process exists, and the others are ignored by a
// program that has not asked for them. Go's runtime preempts its threads with URG.
var harmless = []syscall.Signal{0, unix.SIGURG, unix.SIGCHLD, unix.SIGWINCH}

// The offsets in struct seccomp_data. An argument has 8 bytes, of which the kernel reads an int from the first 4.
const (
	numberOffset       = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// filter is the BPF program. It reads the arguments of no other call, so the kernel caches its verdict on those.
func filter() []unix.SockFilter {
	program := []unix.SockFilter{load(architectureOffset)}
	for _, architecture := range architectures {
		byNumber := []unix.SockFilter{load(numberOffset)}
		for _, c := range calls {
			for _, number := range c.numbersOn(architecture) {
				byNumber = append(byNumber, ifEqual(number, askUnlessHarmless(c))...)
			}
		}
		program = append(program, ifEqual(architecture, append(byNumber, give(unix.SECCOMP_RET_ALLOW)))...)
	}
	return append(program, give(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)))
}

func askUnlessHarmless(c call) []unix.SockFilter {
	program := []unix.SockFilter{load(uint32(argumentsOffset + 8*c.signalAt))}
	for _, signal := range harmless {
		program = append(program, ifEqual(uint32(signal), []unix.SockFilter{give(unix.SECCOMP_RET_ALLOW)})...)
	}
	return append(program, give(unix.SECCOMP_RET_USER_NOTIF))
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func give(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

// ifEqual runs a block of at most 255 instructions if the value that was loaded last is this one, and skips it otherwise.
func ifEqual(value uint32, block []unix.SockFilter) []unix.SockFilter {
	return append([]unix.SockFilter{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(block))}}, block...)
}
