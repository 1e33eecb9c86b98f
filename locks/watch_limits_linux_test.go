package locks

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestAnInotifyLimitIsNamedByItsSysctl(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.ENOSPC: "fs.inotify.max_user_watches", syscall.EMFILE: "fs.inotify.max_user_instances",
	} {
		problems := (&Watcher{failure: fmt.Errorf("inotify: %w", errno)}).Sync(nil)
		if len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%v gives %v", errno, problems)
		}
	}
}
