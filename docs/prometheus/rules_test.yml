rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'agentwall_down_sessions{host="box"}', values: "0 2x15 0x5"}
      - {series: 'agentwall_flagged_sessions{host="box",flag="duplicate"}', values: "0 0 1 0x20"}
      - {series: 'agentwall_flagged_sessions{host="box",flag="orphan"}', values: "1x22"}
      - {series: 'agentwall_flagged_sessions{host="box",flag="finished"}', values: "1x22"}
      - {series: 'agentwall_peer_reachable{peer="far"}', values: "1 0x20"}
      - {series: 'up{job="agentwall",instance="box"}', values: "1x10 0x10"}
    alert_rule_test:
      - {eval_time: 10m, alertname: AgentDown}
      - eval_time: 11m
        alertname: AgentDown
        exp_alerts:
          - exp_labels: {severity: warning, host: box}
            exp_annotations: {summary: "Sessions down on box: 2"}
      - {eval_time: 18m, alertname: AgentDown}
      - {eval_time: 1m, alertname: AgentDuplicate}
      - eval_time: 2m
        alertname: AgentDuplicate
        exp_alerts:
          - exp_labels: {severity: critical, host: box, flag: duplicate}
            exp_annotations: {summary: "Two agents share a conversation on box"}
      - {eval_time: 0m, alertname: AgentInTrouble}
      - eval_time: 2m
        alertname: AgentInTrouble
        exp_alerts:
          - exp_labels: {severity: warning, host: box, flag: orphan}
            exp_annotations: {summary: "Sessions flagged orphan on box: 1"}
      - {eval_time: 12m, alertname: AgentwallWatcherGone}
      - eval_time: 13m
        alertname: AgentwallWatcherGone
        exp_alerts:
          - exp_labels: {severity: critical, job: agentwall, instance: box}
            exp_annotations: {summary: "agentwall has stopped watching"}
      - eval_time: 11m
        alertname: AgentwallPeerUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, peer: far}
            exp_annotations: {summary: "agentwall cannot reach far"}
  # A watcher that still answers but has stopped looking.
  - interval: 1m
    input_series:
      - {series: 'up{job="agentwall"}', values: "1x10"}
      - {series: 'agentwall_last_scan_timestamp_seconds{job="agentwall"}', values: "0 60x9"}
    alert_rule_test:
      - {eval_time: 3m, alertname: AgentwallWatcherGone}
      - eval_time: 7m
        alertname: AgentwallWatcherGone
        exp_alerts:
          - exp_labels: {severity: critical, job: agentwall}
            exp_annotations: {summary: "agentwall has stopped watching"}
