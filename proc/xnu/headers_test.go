package xnu

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const includes = `#include <stddef.h>
#include <fcntl.h>
#include <libproc.h>
#include <mach/message.h>
#include <sys/param.h>
#include <sys/proc.h>
#include <sys/proc_info.h>
#include <sys/socket.h>
`

// assumptions gives the value that Go has for each expression in C.
func assumptions() map[string]int {
	assumed := map[string]int{
		"PROC_PIDLISTFDS": flavorDescriptors, "PROC_PIDFDVNODEINFO": flavorFile, "PROC_PIDFDSOCKETINFO": flavorSocket,
		"PROC_PIDFDPIPEINFO": flavorPipe, "PROX_FDTYPE_VNODE": typeFile, "PROX_FDTYPE_SOCKET": typeSocket, "PROX_FDTYPE_PIPE": typePipe,
		"SOCKINFO_TCP": kindTCP, "SOCKINFO_UN": kindUnix, "FREAD": openToRead, "FWRITE": openToWrite,
		"SO_ACCEPTCONN": optionListens, "SOI_S_ISDISCONNECTED": stateDisconnected, "INI_IPV4": addressIsIPv4,
		"SSTOP": StateStopped, "SZOMB": StateZombie, "P_SYSTEM": FlagSystem, "NODEV": NoTerminal, "NGROUPS": MaxGroups,
		"F_OFD_SETLK": SetOpenFileLock, "F_OFD_GETLK": GetOpenFileLock,
		"offsetof(struct in4in6_addr, i46a_addr4)": ipv4Offset, "__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__": 1,
	}
	for name, mirror := range map[string]reflect.Type{
		"struct proc_fdinfo": reflect.TypeFor[descriptor](), "struct vnode_fdinfo": reflect.TypeFor[fileInfo](),
		"struct pipe_fdinfo": reflect.TypeFor[pipeInfo](), "struct socket_fdinfo": reflect.TypeFor[socketInfo](),
		"struct tcp_sockinfo": reflect.TypeFor[tcpInfo](), "struct un_sockinfo": reflect.TypeFor[unixInfo](),
		"audit_token_t": reflect.TypeFor[auditToken](),
	} {
		offset := 0
		for field := range mirror.Fields() {
			size := binary.Size(reflect.Zero(field.Type).Interface())
			if member := field.Tag.Get("c"); field.Name != "_" {
				assumed[fmt.Sprintf("offsetof(%s, %s)", name, member)] = offset
				assumed[fmt.Sprintf("sizeof(((%s *)0)->%s)", name, member)] = size
			}
			offset += size
		}
		assumed["sizeof("+name+")"] = offset
	}
	return assumed
}

// compile has zig check the values against the headers of macOS that it carries.
func compile(t *testing.T, arch string, assumed map[string]int) (output string, err error) {
	t.Helper()
	if _, err := exec.LookPath("zig"); err != nil {
		t.Skip("zig, which carries Apple's headers, is not installed")
	}
	var source strings.Builder
	source.WriteString(includes)
	for expression, value := range assumed {
		fmt.Fprintf(&source, "_Static_assert((%s) == %d, %q);\n", expression, value, "Go is wrong about "+expression)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "check.c"), []byte(source.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("zig", "cc", "-target", arch+"-macos", "-c", "check.c", "-o", "check.o")
	cache := t.TempDir()
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "ZIG_GLOBAL_CACHE_DIR="+cache, "ZIG_LOCAL_CACHE_DIR="+cache)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestEverySizeOffsetAndConstantIsAsInApplesHeaders(t *testing.T) {
	for _, arch := range []string{"aarch64", "x86_64"} {
		if out, err := compile(t, arch, assumptions()); err != nil {
			t.Errorf("%s: %v\n%s", arch, err, out)
		}
	}
}

func TestTheHeadersRefuseAWrongOffset(t *testing.T) {
	const moved = "offsetof(struct socket_fdinfo, psi.soi_kind)"
	assumed := assumptions()
	assumed[moved] += 4
	if out, err := compile(t, "aarch64", assumed); err == nil || !strings.Contains(out, "Go is wrong about "+moved) {
		t.Errorf("got %v\n%s", err, out)
	}
}
