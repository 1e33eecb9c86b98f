package proc_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"agentwall/proc"
	"agentwall/proc/safetext"
)

func TestParsePID(t *testing.T) {
	for text, want := range map[string]int{
		"1": 1, "  42\r\n": 42, "010": 10, "2147483647": proc.MaxPID, "": 0, "0": 0, "-0": 0, "-1": 0, "+5": 0, "2147483648": 0,
		"4294967295": 0, "4294967297": 0, "99999999999999999999": 0, "0x10": 0, "1_0": 0, "1e3": 0, "4.0": 0, "1 2": 0, "hunter2": 0,
	} {
		got, err := proc.ParsePID(text)
		if got != want || errors.Is(err, proc.ErrBadPID) != (want == 0) || err != nil && strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestARefusedPidSaysWhatIsWrongWithIt(t *testing.T) {
	for text, want := range map[string]string{
		"": "an empty value", "99999999999999999999": "a number of 20 digits", "4.0": "not a whole number", "+5": "not a whole number",
		"0": "the whole process group", "-1": "many processes", "2147483648": "31 bits",
	} {
		if _, err := proc.ParsePID(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParsePID(f *testing.F) {
	for _, seed := range []string{"42", " 0042\r\n", "0", "-1", "+7", "2147483647", "4294967297", "1e3", "0x10", "٤٢", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pid, err := proc.ParsePID(text)
		if err != nil && (pid != 0 || !errors.Is(err, proc.ErrBadPID) || safetext.Clean(err.Error()) != err.Error()) {
			t.Errorf("got %d with %q", pid, err)
		}
		if err == nil && (pid < 1 || pid > proc.MaxPID || strconv.Itoa(pid) != strings.TrimLeft(strings.TrimSpace(text), "0")) {
			t.Errorf("got %d", pid)
		}
	})
}
