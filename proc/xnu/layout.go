package xnu

// Each structure here mirrors one of bsd/sys/proc_info.h, and each tag names the member in C.
// A test compiles the tags, offsets and constants against Apple's headers.

// Calls and flavors of proc_info. The calls and the unique identifier are in bsd/sys/proc_info_private.h.
const (
	callProcess    = 0x2
	callDescriptor = 0x3
	callSignal     = 0x11

	flavorDescriptors = 1
	flavorUnique      = 17

	flavorFile   = 1
	flavorSocket = 3
	flavorPipe   = 6
)

// Kinds of descriptor and of socket.
const (
	typeFile   = 1
	typeSocket = 2
	typePipe   = 6

	kindTCP  = 2
	kindUnix = 3
)

// Flags of an open file and of a socket.
const (
	openToRead  = 0x1
	openToWrite = 0x2
	wasLocked   = 0x4000 // FWASLOCKED, which only the kernel's own bsd/sys/fcntl.h has

	optionListens     = 0x2
	stateDisconnected = 0x2000
	addressIsIPv4     = 0x1
)

// Values in a process's record, from bsd/sys/proc.h and bsd/sys/param.h.
const (
	StateStopped = 4
	StateZombie  = 5
	FlagSystem   = 0x200
	NoTerminal   = -1
)

// MaxGroups is the most groups that setgroups takes (bsd/kern/kern_prot.c, setgroups1).
const MaxGroups = 16

// The commands of fcntl for locks on an open file description, which x/sys does not name for macOS.
const (
	SetOpenFileLock = 90
	GetOpenFileLock = 92
)

type descriptor struct {
	FD   int32  `c:"proc_fd"`
	Type uint32 `c:"proc_fdtype"`
}

type fileInfo struct {
	Flags uint32 `c:"pfi.fi_openflags"`
	_     [20]byte
	Dev   int32 `c:"pvi.vi_stat.vst_dev"`
	_     [4]byte
	Inode uint64 `c:"pvi.vi_stat.vst_ino"`
	_     [136]byte
}

type pipeInfo struct {
	Flags uint32 `c:"pfi.fi_openflags"`
	_     [156]byte
	ID    uint64 `c:"pipeinfo.pipe_handle"`
	Peer  uint64 `c:"pipeinfo.pipe_peerhandle"`
	_     [8]byte
}

type socketInfo struct {
	_       [160]byte
	ID      uint64 `c:"psi.soi_so"`
	_       [20]byte
	Options uint16 `c:"psi.soi_options"`
	_       [2]byte
	State   uint16 `c:"psi.soi_state"`
	_       [62]byte
	Kind    int32 `c:"psi.soi_kind"`
	_       [4]byte
	// Protocol starts with a tcpInfo or a unixInfo, by the Kind.
	Protocol [528]byte `c:"psi.soi_proto"`
}

// tcpInfo has its ports in network order, in the low half of an int.
type tcpInfo struct {
	RemotePort [4]byte `c:"tcpsi_ini.insi_fport"`
	LocalPort  [4]byte `c:"tcpsi_ini.insi_lport"`
	_          [16]byte
	Version    uint8 `c:"tcpsi_ini.insi_vflag"`
	_          [7]byte
	Remote     [16]byte `c:"tcpsi_ini.insi_faddr"`
	Local      [16]byte `c:"tcpsi_ini.insi_laddr"`
	_          [56]byte
}

// ipv4Offset is where an IPv4 address lies in the room for an IPv6 address.
const ipv4Offset = 12

type unixInfo struct {
	Peer     uint64 `c:"unsi_conn_so"`
	_        [10]byte
	Path     [104]byte `c:"unsi_addr.ua_sun.sun_path"`
	_        [151]byte
	PeerPath [104]byte `c:"unsi_caddr.ua_sun.sun_path"`
	_        [151]byte
}

// uniqueInfo is the private proc_uniqidentifierinfo. An exec keeps the ID and changes the Version.
type uniqueInfo struct {
	_       [16]byte
	ID      uint64
	_       [8]byte
	Version uint32
	_       [20]byte
}

// auditToken has the two words that proc_find_audit_token reads (bsd/kern/kern_proc.c).
type auditToken struct {
	_       [20]byte
	PID     uint32 `c:"val[5]"`
	_       [4]byte
	Version uint32 `c:"val[7]"`
}
