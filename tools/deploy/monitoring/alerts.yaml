# Prometheus alert rules for Rota. They expect a scrape job whose name holds "rota" or "yunikorn".
groups:
  - name: rota
    rules:
      - alert: RotaNotScheduling
        expr: max by (job) (rota_ready) == 0 or max by (job) (up{job=~".*(rota|yunikorn).*"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Rota is ready, so no pod is being placed.
      - alert: RotaRivalScheduler
        expr: rota_rival_scheduler == 1
        labels: {severity: critical}
        annotations:
          summary: Something else binds Rota's pods. Stop the other scheduler, or run Rota with --observe.
      - alert: RotaHealthCheckFails
        expr: rota_health_faults == 1 and on (job, instance) rota_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The check "{{ $labels.check }}" fails. /ws/v1/scheduler/healthcheck says why.
      - alert: RotaConfigurationRefused
        expr: rota_config_refused == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The newest queues.yaml is invalid, and an older one is in force. The health check names the line.
      - alert: RotaBindsFail
        expr: rate(rota_bind_errors_total[10m]) / rate(rota_bind_duration_seconds_count[10m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of binds fail. Look at the API server and its admission webhooks."
      - alert: RotaCommitsAreSlow
        expr: histogram_quantile(0.99, rate(rota_commit_duration_seconds_bucket[10m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One commit in a hundred takes over 250 ms. Every decision waits for the data directory's disk.
      - alert: RotaFallsBehindItsWatches
        expr: histogram_quantile(0.9, rate(rota_watch_lag_seconds_bucket[10m])) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Changes in the cluster wait seconds before Rota takes them in. It may need more CPU.
      - alert: RotaLogHasANewGap
        expr: rota_log_gaps_total > min_over_time(rota_log_gaps_total[1d])
        labels: {severity: warning}
        annotations:
          summary: The log was repaired in the last day, and a stretch of history is missing.
      - alert: RotaPodsWaitLong
        expr: rota_queue_longest_wait_seconds > 3600
        for: 5m
        labels: {severity: info}
        annotations:
          summary: A pod has waited {{ $value | humanizeDuration }} in {{ $labels.queue }}.
