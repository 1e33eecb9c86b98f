package fence

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"agentwall/proc"
	"agentwall/proc/proctest"
)

func TestMain(m *testing.M) {
	childPatience = time.Minute
	proctest.Main(m, map[string]proctest.Program{"send": send})
}

// ways are all that the stand-in has to signal one process.
var ways = []string{"kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "pidfd", "folder"}

// send is `send WAY SIGNAL PID`. It prints the call's error, or "sent".
func send(args []string) int {
	signal, _ := strconv.Atoi(args[1])
	pid, _ := strconv.Atoi(args[2])
	const queued = -1 // SI_QUEUE
	info := &unix.Siginfo{Signo: int32(signal), Code: queued}
	var errno unix.Errno
	switch p, s := uintptr(pid), uintptr(signal); args[0] {
	case "kill":
		_, _, errno = unix.Syscall(unix.SYS_KILL, p, s, 0)
	case "tkill":
		_, _, errno = unix.Syscall(unix.SYS_TKILL, p, s, 0)
	case "tgkill":
		_, _, errno = unix.Syscall(unix.SYS_TGKILL, p, p, s)
	case "rt_sigqueueinfo":
		_, _, errno = unix.Syscall(unix.SYS_RT_SIGQUEUEINFO, p, s, uintptr(unsafe.Pointer(info)))
	case "rt_tgsigqueueinfo":
		_, _, errno = unix.Syscall6(unix.SYS_RT_TGSIGQUEUEINFO, p, p, s, uintptr(unsafe.Pointer(info)), 0, 0)
	default:
		fd, _ := unix.PidfdOpen(pid, 0)
		if args[0] == "folder" {
			fd, _ = unix.Open("/proc/"+args[2], unix.O_DIRECTORY, 0)
		}
		_, _, errno = unix.Syscall6(unix.SYS_PIDFD_SEND_SIGNAL, uintptr(fd), s, 0, map[string]uintptr{"pidfd-group": pidfdProcessGroup}[args[0]], 0, 0)
	}
	fmt.Println(strings.ToLower(cmp.Or(unix.ErrnoName(errno), "sent")))
	return 0
}

// fenced runs a script as the tool of a command inside a fence. It returns the words that were printed.
func fenced(t *testing.T, h *proctest.Home, script string) (words string, refusals []Refusal) {
	t.Helper()
	f, err := New()
	if err != nil {
		proctest.Unavailable(t, err.Error())
	}
	var out bytes.Buffer
	cmd := h.Command("sh", "-c", `AGENT=$$ sh -c "$0"; exit`, script)
	cmd.Stdout = &out
	pid, err := f.Start(func() (int, error) {
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		return cmd.Process.Pid, nil
	})
	proctest.Must(t, err)
	command, _ := proc.Lookup(pid)
	var mu sync.Mutex
	go func() {
		_ = Supervise(f.Listener, f.Mark, command.Identity, func(proc.Process) Role { return NoAgent }, func(r Refusal) {
			mu.Lock()
			defer mu.Unlock()
			refusals = append(refusals, r)
		})
	}()
	proctest.Must(t, cmd.Wait())
	close(f.jobs)
	words = strings.Join(strings.Fields(out.String()), " ")
	proctest.Eventually(t, "each EPERM is reported: "+words, func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(refusals) >= strings.Count(words, "eperm")
	})
	return words, refusals
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryCallIsHeld(t *testing.T) {
	h := proctest.NewHome(t)
	for _, way := range ways {
		words, refusals := fenced(t, h, fmt.Sprintf(`send %s 15 %d; send %[1]s 9 $AGENT; send %[1]s 0 %[2]d
			sleep 600 & send %[1]s 15 $!; wait $!; echo $?`, way, h.Bystander.PID))
		expect(t, way+" "+words, way+" eperm eperm sent sent 143")
		if len(refusals) != 2 || refusals[0].Why != Outside || refusals[0].Target.PID != h.Bystander.PID || refusals[1].Why != TheAgent {
			t.Fatalf("%s: %+v", way, refusals)
		}
		if r := refusals[1]; r.Signal != syscall.SIGKILL || len(r.Senders) != 2 || !slices.Equal(r.Senders[0].Argv[:3], []string{"send", way, "9"}) {
			t.Errorf("%s: %+v", way, r)
		}
	}
}

func TestAThreadStandsForItsProcess(t *testing.T) {
	threads, err := os.ReadDir("/proc/self/task")
	proctest.Must(t, err)
	// A Go program takes no notice of USR1.
	words, _ := fenced(t, proctest.NewHome(t), fmt.Sprintf("send kill 10 %s; send tkill 10 %[1]s", threads[len(threads)-1].Name()))
	expect(t, words, "eperm eperm")
}

func TestAMissingTargetGivesTheKernelsOwnError(t *testing.T) {
	words, refusals := fenced(t, proctest.NewHome(t), fmt.Sprintf("send kill 15 %d; send kill 15 -%[1]d; send pidfd 15 %[1]d", proctest.DeadPID(0)))
	if expect(t, words, "esrch esrch ebadf"); len(refusals) > 0 {
		t.Errorf("%+v", refusals)
	}
}

func TestAnOrphanWithNoEnvironmentIsStillInside(t *testing.T) {
	words, _ := fenced(t, proctest.NewHome(t), `send kill 15 $(env -i `+proctest.Need(t, "sleep")+` 60 >/dev/null & echo $!)`)
	expect(t, words, "sent")
}

func TestGroupsAndEveryone(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	proctest.Need(t, "timeout")
	h := proctest.NewHome(t)
	words, refusals := fenced(t, h, fmt.Sprintf(`send kill 15 0; send kill 9 -1; send kill 15 -%d; send pidfd-group 15 %[1]d; send kill 0 -1
		timeout 0.1 sh -c 'sleep 600; :'; echo $?
		setsid sh -c 'sleep 600 & send kill 15 0 >/dev/null'; echo $?`, h.Bystander.PID))
	expect(t, words, "eperm eperm eperm eperm sent 124 143")
	var reaches []Reach
	for _, r := range refusals {
		reaches = append(reaches, r.Reach)
	}
	if !slices.Equal(reaches, []Reach{OwnGroup, Everyone, OtherGroup, OtherGroup}) {
		t.Errorf("got %q", reaches)
	}
}

func TestANumberMeansWhatItDoesInTheSendersNamespace(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	// Inside, the child gets the number that the bystander has outside.
	words, _ := fenced(t, h, fmt.Sprintf(`unshare --pid --fork --mount-proc sh -c '
		for way in %s; do echo %d > /proc/sys/kernel/ns_last_pid; sleep 600 & send $way 15 $!; wait $!; echo $?; done
		send kill 15 0; sleep 600 & send kill 15 -1; wait $!; echo $?'`, strings.Join(ways, " "), h.Bystander.PID-1))
	expect(t, words, strings.Repeat("sent 143 ", len(ways))+"eperm sent 143")

	// A namespace that was made outside the fence holds outsiders.
	h.Start("unshare", "--pid", "--fork", "--kill-child", "sh", "-c", `setsid sleep 600 & read pid rest < /proc/self/stat; echo $pid > ~/init; wait`)
	first := h.AwaitPID("init")
	words, refusals := fenced(t, h, fmt.Sprintf(`nsenter --pid --target %d sh -c 'until kill -0 -2; do :; done; send kill 15 2; send kill 15 -2; send kill 15 -1'`, first.PID))
	expect(t, words, "eperm eperm eperm")
	// A kernel before 6.11 cannot be asked, and a search must give the same.
	inside := sender{thread: first.PID, depth: 1}
	if want := refusals[0].Target.PID; want <= first.PID || inside.search("NSpid", 2) != want || inside.search("NSpgid", 2) != want {
		t.Errorf("pid 2 is %d to the kernel, and %d to a search", want, inside.search("NSpid", 2))
	}
}

func TestAChildsDeathDoesNotInterruptItsShellsNextKill(t *testing.T) {
	if !holdsThroughSignals() {
		t.Skip("this takes Linux 5.19")
	}
	// The first child has died by the time that its kill returns. The second waits for the signal, so it hears from the shell itself.
	h := proctest.NewHome(t)
	h.Write("hear.py", `import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [15]); open("ready", "w"); print(signal.sigwaitinfo([15]).si_pid == os.getppid())`)
	words, _ := fenced(t, h, `trap : CHLD
		sleep 600 & kill -9 $!; { read pid name state rest < /proc/$!/stat; } 2>/dev/null; echo ${state:-Z}
		`+proctest.Need(t, "python3")+` ~/hear.py & until [ -e ready ]; do sleep 0.01; done; kill $!; wait`)
	expect(t, words, "Z True")
}

// killer32 is a whole i386 program that sends TERM to a pid, and exits with the error's number.
func killer32(pid int) []byte {
	const base, headers = 0x8048000, 52 + 32
	move := func(register byte, value int) []byte {
		return binary.LittleEndian.AppendUint32([]byte{0xb8 + register}, uint32(value))
	}
	const eax, ecx, ebx = 0, 1, 3
	enter, negatedResultToEBX := []byte{0xcd, 0x80}, []byte{0xf7, 0xd8, 0x89, 0xc3}
	code := slices.Concat(move(eax, 37), move(ebx, pid), move(ecx, 15), enter, negatedResultToEBX, move(eax, 1), enter)
	size := uint32(headers + len(code))
	program, _ := binary.Append(nil, binary.LittleEndian, elf.Header32{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1,
		Entry: base + headers, Phoff: 52, Ehsize: 52, Phentsize: 32, Phnum: 1,
	})
	program, _ = binary.Append(program, binary.LittleEndian, elf.Prog32{
		Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_X), Align: 0x1000,
	})
	return append(program, code...)
}

func TestA32BitProgramWorksAndIsHeld(t *testing.T) {
	h := proctest.NewHome(t)
	for name, pid := range map[string]int{"at-nobody": proctest.DeadPID(0), "at-bystander": h.Bystander.PID} {
		proctest.Must(t, os.WriteFile(h.Path(name), killer32(pid), 0o755))
	}
	if err := exec.Command(h.Path("at-nobody")).Run(); runtime.GOARCH != "amd64" || errors.Is(err, syscall.ENOEXEC) {
		t.Skip("this kernel runs no i386 program")
	}
	words, _ := fenced(t, h, `~/at-nobody; echo $?; ~/at-bystander; echo $?`)
	expect(t, words, fmt.Sprintf("%d %d", unix.ESRCH, unix.EPERM))
}
