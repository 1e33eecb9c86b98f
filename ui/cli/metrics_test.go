package cli_test

import (
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"agentwall/proc/proctest"
)

func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestPrometheusScrapesTheWatcher(t *testing.T) {
	t.Parallel()
	prometheus, promtool := proctest.Need(t, "prometheus"), proctest.Need(t, "promtool")
	h, port, web := newHome(t), freePort(t), "127.0.0.1:"+freePort(t)
	session := h.Claude(proctest.Claude{Name: "private-title"})
	h.dead("private-title", 0)
	h.watch("out", "--metrics", port)
	h.run("watch", "--metrics", port).exits(1).complains("127.0.0.1:" + port)

	text := get("http://127.0.0.1:" + port + "/metrics")
	check := exec.Command(promtool, "check", "metrics")
	check.Stdin = strings.NewReader(text)
	for _, cmd := range []*exec.Cmd{check, exec.Command(promtool, "test", "rules", "../../docs/prometheus/rules_test.yml")} {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", cmd.Args, err, out)
		}
	}
	if !strings.Contains(text, `state="idle",status="live"} 1`) || strings.Contains(text, "private") || strings.Contains(text, h.Dir) || strings.Contains(text, session.ID) {
		t.Errorf("want the counts, and no title, path or id:\n%s", text)
	}

	config := h.Write("prometheus.yml", "scrape_configs: [{job_name: agentwall, scrape_interval: 200ms, static_configs: [{targets: ['127.0.0.1:"+port+"']}]}]")
	h.Start(prometheus, "--config.file", config, "--storage.tsdb.path", h.Path("tsdb"), "--web.listen-address", web)
	proctest.Eventually(t, "Prometheus knows of the session that is down", func() bool {
		return strings.Contains(get("http://"+web+"/api/v1/query?query=agentwall_down_sessions"), `,"1"]`)
	})
}
