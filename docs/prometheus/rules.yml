# Alert rules for `agentwall watch --metrics`, scraped as the job "agentwall".
groups:
  - name: agentwall
    rules:
      - alert: AgentDown
        expr: agentwall_down_sessions > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Sessions down on {{ $labels.host }}: {{ $value }}"
      - alert: AgentDuplicate
        expr: agentwall_flagged_sessions{flag="duplicate"} > 0
        labels: {severity: critical}
        annotations:
          summary: "Two agents share a conversation on {{ $labels.host }}"
      - alert: AgentInTrouble
        expr: agentwall_flagged_sessions{flag=~"failed|limited|stalled|runaway|orphan"} > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Sessions flagged {{ $labels.flag }} on {{ $labels.host }}: {{ $value }}"
      - alert: AgentwallWatcherGone
        expr: up{job="agentwall"} == 0 or absent(up{job="agentwall"}) or time() - agentwall_last_scan_timestamp_seconds > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "agentwall has stopped watching"
      - alert: AgentwallPeerUnreachable
        expr: agentwall_peer_reachable == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "agentwall cannot reach {{ $labels.peer }}"
