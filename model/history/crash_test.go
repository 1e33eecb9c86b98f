package history

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentwall/model"
	"agentwall/proc/proctest"
)

func TestMain(m *testing.M) { proctest.Main(m, map[string]proctest.Program{"writer": write}) }

// write logs and amends for ever, and prints the key of each entry that was acknowledged.
func write(args []string) int {
	store := Open(args[0])
	for i := 0; ; i++ {
		key := fmt.Sprint(args[1], "-", i)
		event := model.Event{Time: model.At(time.Now()), Kind: model.EventStart, Key: key, Message: strings.Repeat("x", 300)}
		err := Amend(store, listFile, func(list *[]string) []model.Event {
			*list = []string{key}
			return []model.Event{event}
		})
		if err != nil {
			return 1
		}
		fmt.Println(key)
	}
}

func TestEveryAcknowledgedEntrySurvives200Kills(t *testing.T) {
	h := proctest.NewHome(t)
	store, random := Open(h.Path("state")), rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	for round := range 200 {
		acks, output, _ := os.Pipe()
		cmd := h.Command(proctest.Bin("writer"), store.Dir(), fmt.Sprint(round))
		cmd.Stdout = output
		writer := h.Launch(cmd)
		output.Close()
		lines := bufio.NewScanner(acks)
		if !lines.Scan() {
			t.Fatalf("round %d: the writer could not write", round)
		}
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		writer.Signal(syscall.SIGKILL)
		for more := true; more; more = lines.Scan() {
			acknowledged = append(acknowledged, lines.Text())
		}
		acks.Close()
		// With nothing rotated away yet, all must be there.
		if round%20 == 19 {
			expectAll(t, store, acknowledged)
		}
		if _, err := Read[[]string](store, listFile); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
	}
	if litter, _ := os.ReadDir(store.Dir()); len(litter) > 8 {
		t.Errorf("killed writers left %d files behind", len(litter))
	}
}

func expectAll(t *testing.T, store *Store, keys []string) {
	t.Helper()
	events, err := store.Events(time.Time{})
	logged := map[string]int{}
	for _, event := range events {
		logged[event.Key]++
	}
	for _, key := range keys {
		if logged[key] != 1 {
			t.Fatalf("%s is there %d times (%v)", key, logged[key], err)
		}
	}
}

func TestAFullDiskLosesNothingThatWasAcknowledged(t *testing.T) {
	if !proctest.InNamespace(t) {
		return
	}
	h := proctest.NewHome(t)
	store := Open(h.SmallDisk("disk") + "/state")
	ballast := h.Write("disk/ballast", strings.Repeat("x", 32<<10))
	var acknowledged []string
	log := func() bool {
		key := fmt.Sprint(len(acknowledged))
		if store.Append(model.Event{Time: model.At(time.Now()), Kind: model.EventStart, Key: key, Message: strings.Repeat("x", 1500)}) != nil {
			return false
		}
		acknowledged = append(acknowledged, key)
		return true
	}
	for log() {
		if len(acknowledged) > 1000 {
			t.Fatal("the disk never filled")
		}
	}
	expectAll(t, store, acknowledged)
	if _ = os.Remove(ballast); !log() {
		t.Fatal("it does not recover when there is room again")
	}
	expectAll(t, store, acknowledged)
}
