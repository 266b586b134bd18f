# Prometheus alert rules for Rota. They expect a scrape job whose name holds "rota" or "yunikorn".
# RotaWebhookIsSkipped needs the API server's own metrics too.
# A standby may be ready and report the leader's state, so rules about that state leave out those with rota_leader 0.
groups:
  - name: rota
    rules:
      - alert: RotaNotScheduling
        # No leader is ready, or none answers, or the job's targets have gone, or went too long ago to name the job.
        expr: |
          (max by (job) (rota_ready) unless on (job) (rota_ready == 1 unless on (job, instance) rota_leader == 0))
          or max by (job) (up{job=~".*(rota|yunikorn).*"}) == 0
          or (
            max by (job) (last_over_time(rota_ready[1d]) unless last_over_time(rota_observing[1d]) == 1)
            unless on (job) rota_ready
          )
          or (absent_over_time(rota_ready[23h]) unless on () up{job=~".*(rota|yunikorn).*"} == 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Rota has no leader that is ready, so no pod is being placed.
      - alert: RotaRivalScheduler
        expr: rota_rival_scheduler == 1 unless on (job, instance) rota_leader == 0
        labels: {severity: critical}
        annotations:
          summary: Something else binds Rota's pods. Stop the other scheduler, or run Rota with --observe.
      - alert: RotaHealthCheckFails
        expr: rota_health_faults{check!="Replica"} == 1 and on (job, instance) rota_leader == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The check "{{ $labels.check }}" fails. /ws/v1/scheduler/healthcheck says why.
      - alert: RotaReplicaLags
        # A bucket that is away makes every pod lag, and that is one alert.
        expr: max by (job) (rota_replica_lag_seconds) > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The bucket or a standby is {{ $value | humanizeDuration }} behind. A failover now could lose that much.
      - alert: RotaReplicaFails
        # Such as a new pod that cannot start from the bucket, and so is no standby.
        expr: |
          max by (job) (rota_health_faults{check="Replica"}) == 1
          unless on (job) rota_replica_lag_seconds > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A pod cannot use the bucket. Its log and its health check say why.
      - alert: RotaConfigurationRefused
        expr: rota_config_refused == 1 unless on (job, instance) rota_leader == 0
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
        expr: |
          histogram_quantile(0.99, rate(rota_commit_duration_seconds_bucket[10m])) > 0.25
          unless on (job, instance) rota_leader == 0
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
        # A log has more gaps than it had at any address, or it is new to its job and began with one.
        # A pod that is still restoring from the bucket has not counted them all.
        expr: |
          max by (job, log_id) (rota_log_gaps_total) > min by (job, log_id) (min_over_time((
            rota_log_gaps_total unless on (job, instance) (rota_ready == 0 and on (job, instance) rota_replica_lag_seconds)
          )[1d:5m]))
          or (
            max by (job, log_id) (rota_log_gaps_total) > 0
            unless on (job, log_id) last_over_time(rota_log_gaps_total[7d] offset 1d)
            and on (job) last_over_time(rota_log_gaps_total{log_id!=""}[7d] offset 1d)
          )
        labels: {severity: warning}
        annotations:
          summary: A repair or a failover in the last day left a stretch of history out of the log.
      - alert: RotaDiskIsNearlyFull
        expr: rota_disk_available_bytes / rota_disk_size_bytes < 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the log's volume is free. Rota stops when it is full."
      - alert: RotaDiskIsFilling
        # A volume that is half empty may only be growing towards its --retain-size.
        expr: |
          rota_disk_available_bytes / rota_disk_size_bytes < 0.4
          and predict_linear(rota_disk_available_bytes[6h], 4 * 86400) < 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: At this rate the log's volume is full within four days. Grow it, or turn retention on.
      - alert: RotaWebhookIsSkipped
        # Only the API server sees every cause: no pod, no route, a bad certificate. Its series begins at 1, which
        # increase() would miss.
        expr: |
          count(
            increase(apiserver_admission_webhook_fail_open_count{name=~"admission-webhook.yunikorn.*"}[15m]) > 0
            or (
              apiserver_admission_webhook_fail_open_count{name=~"admission-webhook.yunikorn.*"}
              unless last_over_time(apiserver_admission_webhook_fail_open_count[1h] offset 15m)
              and on (job, instance) up offset 15m == 1
            )
          )
        labels: {severity: warning}
        annotations:
          summary: The API server could not ask the webhook, so pods may have gone round the queues unchecked.
      - alert: RotaPodsWaitLong
        expr: rota_queue_longest_wait_seconds > 3600 unless on (job, instance) rota_leader == 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: A pod has waited {{ $value | humanizeDuration }} in {{ $labels.queue }}.
      - alert: RotaQueueStaysPaused
        # A pause that was given with --for is meant to last, and counts as 0.
        expr: rota_queue_open_pause_seconds > 4 * 3600 unless on (job, instance) rota_leader == 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} has been paused for {{ $value | humanizeDuration }}. rota get queues says by whom, and why."
      - alert: RotaBudgetIsRunningOut
        # The time is +Inf for a budget that lasts to the end of its period, and 0 for one that is spent.
        expr: (rota_budget_runs_out_in_seconds < 86400) > 0 unless on (job, instance) rota_leader == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            At the present rate, {{ with $labels.user }}user {{ . }} in {{ end }}{{ $labels.queue }} spends its budget of
            {{ $labels.resource }} in {{ $value | humanizeDuration }}. rota get shares has the figures.
      - alert: RotaBudgetIsNearlySpent
        expr: |
          rota_budget_spent_seconds / rota_budget_limit_seconds < 1
          and rota_budget_spent_seconds >= rota_budget_warning_seconds
          unless on (job, instance) rota_leader == 0
        labels: {severity: info}
        annotations:
          summary: >-
            {{ with $labels.user }}User {{ . }} in {{ end }}{{ $labels.queue }} has spent
            {{ $value | humanizePercentage }} of its budget of {{ $labels.resource }}.
      - alert: RotaBudgetIsSpent
        # A budget of 0 is a ban, and no news.
        expr: rota_budget_left_seconds == 0 and rota_budget_limit_seconds > 0 unless on (job, instance) rota_leader == 0
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ with $labels.user }}User {{ . }} in {{ end }}{{ $labels.queue }} has spent its budget of
            {{ $labels.resource }}. Unless that only warns, pods that ask for it wait for the next period.
