# For `promtool test rules`: the alerts whose expressions are more than a threshold.
rule_files: [../../tools/deploy/monitoring/alerts.yaml]
tests:
  - name: a standby is no outage, but losing the leader too is
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 1x10 0x10}
      - {series: 'rota_ready{job="rota", instance="b"}', values: 0x21}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaNotScheduling, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical, job: rota}
            exp_annotations: {summary: "No replica of Rota is ready, so no pod is being placed."}
  - name: one bind in five fails
    interval: 1m
    input_series:
      - {series: rota_bind_errors_total, values: 0+20x30}
      - {series: rota_bind_duration_seconds_count, values: 0+100x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: RotaBindsFail
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 20% of binds fail. Look at the API server and its admission webhooks.}
