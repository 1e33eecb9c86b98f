package tmux_test

import (
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func TestAPreviewMasksASecretThatSpansLines(t *testing.T) {
	h, s := private(t)
	wrapped := "TOKEN=" + strings.Repeat("marmalade", 30)
	key := "-----BEGIN PRIVATE" + " KEY-----\nmarmalade\n-----END PRIVATE" + " KEY-----"
	pane := h.Tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "sh", "-c", `printf '%s\n' "$@" finished; exec sleep 600`, "sh", wrapped, key)
	var screen string
	proctest.Eventually(t, "it has printed", func() bool {
		lines, _ := s.Capture(strings.TrimSpace(pane))
		screen = strings.Join(lines, "\n")
		return strings.Contains(screen, "finished")
	})
	if strings.Contains(screen, "marm") || !strings.Contains(screen, "TOKEN=***\n") {
		t.Errorf("the preview is %q", screen)
	}
}
