# For `promtool test rules`: when each alert fires, and when it must not.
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
            exp_annotations: &RotaNotScheduling
              summary: Rota has no leader that is ready, so no pod is being placed.
  - name: only a ready standby is left
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 1x10 stale}
      - {series: 'rota_leader{job="rota", instance="a"}', values: 1x10 stale}
      - {series: 'rota_ready{job="rota", instance="b"}', values: 1x30}
      - {series: 'rota_leader{job="rota", instance="b"}', values: 0x20 1x9}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaNotScheduling, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical, job: rota}
            exp_annotations: *RotaNotScheduling
      - {eval_time: 22m, alertname: RotaNotScheduling, exp_alerts: []}
  - name: the leader never gets ready, beside a ready standby
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 0x10}
      - {series: 'rota_leader{job="rota", instance="a"}', values: 1x10}
      - {series: 'rota_ready{job="rota", instance="b"}', values: 1x10}
      - {series: 'rota_leader{job="rota", instance="b"}', values: 0x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical, job: rota}
            exp_annotations: *RotaNotScheduling
  - name: the target does not answer
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 1x10 stale}
      - {series: 'up{job="rota", instance="a"}', values: 1x10 0x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaNotScheduling, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical, job: rota}
            exp_annotations: *RotaNotScheduling
  - name: the target vanishes, beside another job that stays
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 1x10 stale}
      - {series: 'up{job="rota", instance="a"}', values: 1x10 stale}
      - {series: 'rota_ready{job="rota-2", instance="b"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: RotaNotScheduling, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical, job: rota}
            exp_annotations: *RotaNotScheduling
  - name: the target stays away for days
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 1x10 stale}
    alert_rule_test:
      - eval_time: 12h
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical, job: rota}
            exp_annotations: *RotaNotScheduling
      - eval_time: 24h12m
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: *RotaNotScheduling
      - eval_time: 2d
        alertname: RotaNotScheduling
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: *RotaNotScheduling
  - name: the pod is soon back at a new address
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota", instance="a"}', values: 1x10 stale}
      - {series: 'rota_ready{job="rota", instance="b"}', values: _x13 1x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: RotaNotScheduling, exp_alerts: []}
      - {eval_time: 17m, alertname: RotaNotScheduling, exp_alerts: []}
      - {eval_time: 30m, alertname: RotaNotScheduling, exp_alerts: []}
  - name: the observer makes way for the scheduler
    interval: 1m
    input_series:
      - {series: 'rota_ready{job="rota-observer", instance="b"}', values: 1x10 stale}
      - {series: 'rota_observing{job="rota-observer", instance="b"}', values: 1x10 stale}
      - {series: 'rota_ready{job="rota", instance="a"}', values: _x11 1x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: RotaNotScheduling, exp_alerts: []}
  - name: a rival binds pods
    interval: 1m
    input_series:
      - {series: 'rota_rival_scheduler{job="rota", instance="a"}', values: 0x5 1x5}
      - {series: 'rota_rival_scheduler{job="rota", instance="b"}', values: 0x5 1x5}
      - &standby {series: 'rota_leader{job="rota", instance="b"}', values: 0x120}
    alert_rule_test:
      - {eval_time: 5m, alertname: RotaRivalScheduler, exp_alerts: []}
      - eval_time: 6m
        alertname: RotaRivalScheduler
        exp_alerts:
          - exp_labels: {severity: critical, job: rota, instance: a}
            exp_annotations:
              summary: Something else binds Rota's pods. Stop the other scheduler, or run Rota with --observe.
  - name: a check fails on the leader and on a standby
    interval: 1m
    input_series:
      - {series: 'rota_health_faults{job="rota", instance="a", check="API server"}', values: 1x10}
      - {series: 'rota_health_faults{job="rota", instance="b", check="API server"}', values: 1x10}
      - {series: 'rota_leader{job="rota", instance="a"}', values: 1x10}
      - {series: 'rota_leader{job="rota", instance="b"}', values: 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: RotaHealthCheckFails, exp_alerts: []}
      - eval_time: 6m
        alertname: RotaHealthCheckFails
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, instance: a, check: API server}
            exp_annotations:
              summary: The check "API server" fails. /ws/v1/scheduler/healthcheck says why.
  - name: the bucket is away for ten minutes, which is one alert
    interval: 1m
    input_series:
      - {series: 'rota_replica_lag_seconds{job="rota", instance="a"}', values: 1x4 60+60x9 1x5}
      - {series: 'rota_replica_lag_seconds{job="rota", instance="b"}', values: 1x4 59+60x9 1x5}
      - {series: 'rota_health_faults{job="rota", instance="a", check="Replica"}', values: 0x4 1x9 0x5}
      - {series: 'rota_health_faults{job="rota", instance="b", check="Replica"}', values: 0x4 1x9 0x5}
      - {series: 'rota_leader{job="rota", instance="a"}', values: 1x20}
      - *standby
    alert_rule_test:
      - {eval_time: 7m, alertname: RotaReplicaLags, exp_alerts: []}
      - eval_time: 14m
        alertname: RotaReplicaLags
        exp_alerts:
          - exp_labels: {severity: warning, job: rota}
            exp_annotations:
              summary: The bucket or a standby is 10m 0s behind. A failover now could lose that much.
      - {eval_time: 14m, alertname: RotaReplicaFails, exp_alerts: []}
      - {eval_time: 14m, alertname: RotaHealthCheckFails, exp_alerts: []}
      - {eval_time: 16m, alertname: RotaReplicaLags, exp_alerts: []}
  - name: the bucket stumbles now and then
    interval: 1m
    input_series:
      - {series: 'rota_replica_lag_seconds{job="rota", instance="a"}', values: 1 30 90 1 20 1 70 130 0}
      - {series: 'rota_health_faults{job="rota", instance="a", check="Replica"}', values: 0 1 1 0 1 0 1 1 0}
    alert_rule_test:
      - {eval_time: 2m, alertname: RotaReplicaLags, exp_alerts: []}
      - {eval_time: 7m, alertname: RotaReplicaLags, exp_alerts: []}
      - {eval_time: 7m, alertname: RotaReplicaFails, exp_alerts: []}
  - name: a new pod cannot start from the bucket, beside a leader that ships
    interval: 1m
    input_series:
      - {series: 'rota_replica_lag_seconds{job="rota", instance="a"}', values: 1x10}
      - {series: 'rota_health_faults{job="rota", instance="a", check="Replica"}', values: 0x10}
      - {series: 'rota_health_faults{job="rota", instance="b", check="Replica"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: RotaReplicaFails, exp_alerts: []}
      - eval_time: 6m
        alertname: RotaReplicaFails
        exp_alerts:
          - exp_labels: {severity: warning, job: rota}
            exp_annotations:
              summary: A pod cannot use the bucket. Its log and its health check say why.
  - name: a configuration is refused, and then mended
    interval: 1m
    input_series:
      - {series: 'rota_config_refused{job="rota", instance="a"}', values: 1x10 0x5}
      - {series: 'rota_config_refused{job="rota", instance="b"}', values: 1x15}
      - *standby
    alert_rule_test:
      - {eval_time: 4m, alertname: RotaConfigurationRefused, exp_alerts: []}
      - eval_time: 6m
        alertname: RotaConfigurationRefused
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, instance: a}
            exp_annotations:
              summary: The newest queues.yaml is invalid, and an older one is in force. The health check names the line.
      - {eval_time: 12m, alertname: RotaConfigurationRefused, exp_alerts: []}
  - name: one bind in five fails at one daemon, and one in twenty at another
    interval: 1m
    input_series:
      - {series: 'rota_bind_errors_total{job="rota", instance="a"}', values: 0+20x30}
      - {series: 'rota_bind_duration_seconds_count{job="rota", instance="a"}', values: 0+100x30}
      - {series: 'rota_bind_errors_total{job="rota", instance="b"}', values: 0+5x30}
      - {series: 'rota_bind_duration_seconds_count{job="rota", instance="b"}', values: 0+100x30}
    alert_rule_test:
      - eval_time: 30m
        alertname: RotaBindsFail
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, instance: a}
            exp_annotations:
              summary: 20% of binds fail. Look at the API server and its admission webhooks.
  - name: one commit in twenty is slow on one disk, and most are on a standby's
    interval: 1m
    input_series:
      - {series: 'rota_commit_duration_seconds_bucket{instance="a", le="0.25"}', values: 0+950x30}
      - {series: 'rota_commit_duration_seconds_bucket{instance="a", le="1"}', values: 0+1000x30}
      - {series: 'rota_commit_duration_seconds_bucket{instance="a", le="+Inf"}', values: 0+1000x30}
      - {series: 'rota_commit_duration_seconds_bucket{instance="b", le="0.25"}', values: 0+1000x30}
      - {series: 'rota_commit_duration_seconds_bucket{instance="b", le="1"}', values: 0+1000x30}
      - {series: 'rota_commit_duration_seconds_bucket{instance="b", le="+Inf"}', values: 0+1000x30}
      - {series: 'rota_commit_duration_seconds_bucket{job="rota", instance="b", le="1"}', values: 0+1000x30}
      - {series: 'rota_commit_duration_seconds_bucket{job="rota", instance="b", le="+Inf"}', values: 0+1000x30}
      - *standby
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaCommitsAreSlow, exp_alerts: []}
      - eval_time: 30m
        alertname: RotaCommitsAreSlow
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: One commit in a hundred takes over 250 ms. Every decision waits for the data directory's disk.
  - name: half of one daemon's watch events wait for seconds
    interval: 1m
    input_series:
      - {series: 'rota_watch_lag_seconds_bucket{instance="a", le="1"}', values: 0+500x30}
      - {series: 'rota_watch_lag_seconds_bucket{instance="a", le="10"}', values: 0+1000x30}
      - {series: 'rota_watch_lag_seconds_bucket{instance="a", le="+Inf"}', values: 0+1000x30}
      - {series: 'rota_watch_lag_seconds_bucket{instance="b", le="1"}', values: 0+1000x30}
      - {series: 'rota_watch_lag_seconds_bucket{instance="b", le="10"}', values: 0+1000x30}
      - {series: 'rota_watch_lag_seconds_bucket{instance="b", le="+Inf"}', values: 0+1000x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: RotaFallsBehindItsWatches, exp_alerts: []}
      - eval_time: 30m
        alertname: RotaFallsBehindItsWatches
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Changes in the cluster wait seconds before Rota takes them in. It may need more CPU.
  - name: a repaired log comes back at a new address
    interval: 1m
    input_series:
      - {series: 'rota_log_gaps_total{job="rota", instance="a", log_id="x"}', values: 0x10 stale}
      - {series: 'rota_log_gaps_total{job="rota", instance="b", log_id="x"}', values: _x20 1x1500}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaLogHasANewGap, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaLogHasANewGap
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, log_id: x}
            exp_annotations: &RotaLogHasANewGap
              summary: A repair or a failover in the last day left a stretch of history out of the log.
      - eval_time: 23h
        alertname: RotaLogHasANewGap
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, log_id: x}
            exp_annotations: *RotaLogHasANewGap
      - {eval_time: 25h, alertname: RotaLogHasANewGap, exp_alerts: []}
  - name: a log with an old gap comes back at a new address
    interval: 1m
    input_series:
      - {series: 'rota_log_gaps_total{job="rota", instance="a", log_id="x"}', values: 2x1500 stale}
      - {series: 'rota_log_gaps_total{job="rota", instance="b", log_id="x"}', values: _x1510 2x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaLogHasANewGap, exp_alerts: []}
      - {eval_time: 25h20m, alertname: RotaLogHasANewGap, exp_alerts: []}
  - name: a standby with fewer gaps than the leader takes over
    interval: 1m
    input_series:
      - {series: 'rota_log_gaps_total{job="rota", instance="a", log_id="x"}', values: 3x20}
      - {series: 'rota_log_gaps_total{job="rota", instance="b", log_id="y"}', values: 0x10 1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaLogHasANewGap, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaLogHasANewGap
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, log_id: y}
            exp_annotations: *RotaLogHasANewGap
  - name: a new pod restores a log with old gaps, and later takes over with a new one
    interval: 1m
    input_series:
      - {series: 'rota_log_gaps_total{job="rota", instance="a", log_id="x"}', values: 2x20 stale}
      - {series: 'rota_log_gaps_total{job="rota", instance="b", log_id="x"}', values: _x5 0 1 2x14 3x8}
      - {series: 'rota_ready{job="rota", instance="b"}', values: _x5 0 0 1x23}
      - {series: 'rota_replica_lag_seconds{job="rota", instance="b"}', values: _x5 0x25}
      - {series: 'rota_log_gaps_total{job="rota", instance="c", log_id="x"}', values: _x25 3x5}
    alert_rule_test:
      - {eval_time: 20m, alertname: RotaLogHasANewGap, exp_alerts: []}
      - eval_time: 30m
        alertname: RotaLogHasANewGap
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, log_id: x}
            exp_annotations: *RotaLogHasANewGap
  - name: the volume is lost, and a new log begins with a gap
    interval: 1m
    input_series:
      - {series: 'rota_log_gaps_total{job="rota", instance="a", log_id="x"}', values: 0x1500 stale}
      - {series: 'rota_log_gaps_total{job="rota", instance="b", log_id="y"}', values: _x1510 1x1500}
    alert_rule_test:
      - {eval_time: 25h, alertname: RotaLogHasANewGap, exp_alerts: []}
      - eval_time: 25h20m
        alertname: RotaLogHasANewGap
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, log_id: y}
            exp_annotations: *RotaLogHasANewGap
      - {eval_time: 50h, alertname: RotaLogHasANewGap, exp_alerts: []}
  - name: an upgrade gives an old gap its log's id
    interval: 1m
    input_series:
      - {series: 'rota_log_gaps_total{job="rota", instance="a"}', values: 1x1500 stale}
      - {series: 'rota_log_gaps_total{job="rota", instance="b", log_id="x"}', values: _x1510 1x20}
    alert_rule_test:
      - {eval_time: 25h20m, alertname: RotaLogHasANewGap, exp_alerts: []}
  - name: the disk fills, and is then grown
    interval: 1m
    input_series:
      - {series: 'rota_disk_available_bytes{job="rota", instance="a"}', values: 11x10 5x10 105x5}
      - {series: 'rota_disk_size_bytes{job="rota", instance="a"}', values: 100x21 200x5}
    alert_rule_test:
      - {eval_time: 10m, alertname: RotaDiskIsNearlyFull, exp_alerts: []}
      - eval_time: 20m
        alertname: RotaDiskIsNearlyFull
        exp_alerts:
          - exp_labels: {severity: critical, job: rota, instance: a}
            exp_annotations:
              summary: 5% of the log's volume is free. Rota stops when it is full.
      - {eval_time: 25m, alertname: RotaDiskIsNearlyFull, exp_alerts: []}
  - name: one disk fills fast, one slowly, and one has much room
    interval: 1m
    input_series:
      - {series: 'rota_disk_available_bytes{job="rota", instance="a"}', values: 30000-10x120}
      - {series: 'rota_disk_available_bytes{job="rota", instance="b"}', values: 30000-1x120}
      - {series: 'rota_disk_available_bytes{job="rota", instance="c"}', values: 90000-100x120}
      - {series: 'rota_disk_size_bytes{job="rota", instance="a"}', values: 100000x120}
      - {series: 'rota_disk_size_bytes{job="rota", instance="b"}', values: 100000x120}
      - {series: 'rota_disk_size_bytes{job="rota", instance="c"}', values: 100000x120}
    alert_rule_test:
      - {eval_time: 30m, alertname: RotaDiskIsFilling, exp_alerts: []}
      - eval_time: 2h
        alertname: RotaDiskIsFilling
        exp_alerts:
          - exp_labels: {severity: warning, job: rota, instance: a}
            exp_annotations:
              summary: At this rate the log's volume is full within four days. Grow it, or turn retention on.
  - name: the webhook is skipped for the first time, and later again
    interval: 1m
    input_series:
      - series: 'apiserver_admission_webhook_fail_open_count{job="apiserver", name="admission-webhook.yunikorn.mutate-pods"}'
        values: _x20 1x40 2x30
      - {series: 'up{job="apiserver"}', values: 1x90}
    alert_rule_test:
      - {eval_time: 19m, alertname: RotaWebhookIsSkipped, exp_alerts: []}
      - eval_time: 21m
        alertname: RotaWebhookIsSkipped
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: &RotaWebhookIsSkipped
              summary: The API server could not ask the webhook, so pods may have gone round the queues unchecked.
      - {eval_time: 50m, alertname: RotaWebhookIsSkipped, exp_alerts: []}
      - eval_time: 62m
        alertname: RotaWebhookIsSkipped
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: *RotaWebhookIsSkipped
      - {eval_time: 90m, alertname: RotaWebhookIsSkipped, exp_alerts: []}
  - name: it was skipped before Prometheus started, and another webhook is now
    interval: 1m
    input_series:
      - series: 'apiserver_admission_webhook_fail_open_count{job="apiserver", name="admission-webhook.yunikorn.mutate-pods"}'
        values: 7x30
      - series: 'apiserver_admission_webhook_fail_open_count{job="apiserver", name="other.example"}'
        values: _x20 1+1x10
      - {series: 'up{job="apiserver"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 1m, alertname: RotaWebhookIsSkipped, exp_alerts: []}
      - {eval_time: 30m, alertname: RotaWebhookIsSkipped, exp_alerts: []}
  - name: a pod waits for over an hour
    interval: 1m
    input_series:
      - {series: 'rota_queue_longest_wait_seconds{queue="root.a"}', values: 0+60x120}
      - {series: 'rota_queue_longest_wait_seconds{job="rota", instance="b", queue="root.a"}', values: 0+60x120}
      - *standby
    alert_rule_test:
      - {eval_time: 1h, alertname: RotaPodsWaitLong, exp_alerts: []}
      - eval_time: 2h
        alertname: RotaPodsWaitLong
        exp_alerts:
          - exp_labels: {severity: info, queue: root.a}
            exp_annotations:
              summary: A pod has waited 2h 0m 0s in root.a.
  - name: a queue is paused and forgotten
    interval: 10m
    input_series:
      - {series: 'rota_queue_open_pause_seconds{queue="root.a"}', values: 0+600x30 0x6}
      - {series: 'rota_queue_open_pause_seconds{job="rota", instance="b", queue="root.a"}', values: 0+600x36}
      - {series: 'rota_leader{job="rota", instance="b"}', values: 0x36}
    alert_rule_test:
      - {eval_time: 4h, alertname: RotaQueueStaysPaused, exp_alerts: []}
      - eval_time: 5h
        alertname: RotaQueueStaysPaused
        exp_alerts:
          - exp_labels: {severity: warning, queue: root.a}
            exp_annotations:
              summary: root.a has been paused for 5h 0m 0s. rota get queues says by whom, and why.
      - {eval_time: 6h, alertname: RotaQueueStaysPaused, exp_alerts: []}
  - name: 8 GPUs spend 240 GPU-hours in 30 hours, and then the period ends
    interval: 5m
    input_series:
      - {series: 'rota_budget_limit_seconds{queue="root.a", resource="gpu"}', values: 864000x400}
      - {series: 'rota_budget_warning_seconds{queue="root.a", resource="gpu"}', values: 691200x400}
      - {series: 'rota_budget_spent_seconds{queue="root.a", resource="gpu"}', values: 0+2400x384 0x15}
      - {series: 'rota_budget_left_seconds{queue="root.a", resource="gpu"}', values: 864000-2400x360 0x23 864000x15}
      - series: 'rota_budget_runs_out_in_seconds{queue="root.a", resource="gpu"}'
        values: 108000-300x360 0x23 Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf
    alert_rule_test:
      - {eval_time: 6h, alertname: RotaBudgetIsRunningOut, exp_alerts: []}
      - eval_time: 7h
        alertname: RotaBudgetIsRunningOut
        exp_alerts:
          - exp_labels: {severity: warning, queue: root.a, resource: gpu}
            exp_annotations:
              summary: At the present rate, root.a spends its budget of gpu in 23h 0m 0s. rota get shares has the figures.
      - {eval_time: 23h55m, alertname: RotaBudgetIsNearlySpent, exp_alerts: []}
      - eval_time: 24h
        alertname: RotaBudgetIsNearlySpent
        exp_alerts:
          - exp_labels: {severity: info, queue: root.a, resource: gpu}
            exp_annotations:
              summary: root.a has spent 80% of its budget of gpu.
      - {eval_time: 29h55m, alertname: RotaBudgetIsSpent, exp_alerts: []}
      - eval_time: 30h
        alertname: RotaBudgetIsSpent
        exp_alerts:
          - exp_labels: {severity: warning, queue: root.a, resource: gpu}
            exp_annotations:
              summary: >-
                root.a has spent its budget of gpu. Unless that only warns, pods that ask for it wait for the next period.
      - {eval_time: 30h, alertname: RotaBudgetIsRunningOut, exp_alerts: []}
      - {eval_time: 30h, alertname: RotaBudgetIsNearlySpent, exp_alerts: []}
      - {eval_time: 33h, alertname: RotaBudgetIsRunningOut, exp_alerts: []}
      - {eval_time: 33h, alertname: RotaBudgetIsSpent, exp_alerts: []}
  - name: a user's budget is told as theirs, once, and a ban not at all
    interval: 1m
    input_series:
      - {series: 'rota_budget_runs_out_in_seconds{queue="root.a", user="ana", resource="vcore"}', values: 3600x10}
      - {series: 'rota_budget_runs_out_in_seconds{job="rota", instance="b", queue="root.a"}', values: 3600x10}
      - *standby
      - {series: 'rota_budget_limit_seconds{queue="root.b"}', values: 0x10}
      - {series: 'rota_budget_warning_seconds{queue="root.b"}', values: 0x10}
      - {series: 'rota_budget_spent_seconds{queue="root.b"}', values: 0x10}
      - {series: 'rota_budget_left_seconds{queue="root.b"}', values: 0x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: RotaBudgetIsRunningOut
        exp_alerts:
          - exp_labels: {severity: warning, queue: root.a, user: ana, resource: vcore}
            exp_annotations:
              summary: >-
                At the present rate, user ana in root.a spends its budget of vcore in 1h 0m 0s. rota get shares has the
                figures.
      - {eval_time: 10m, alertname: RotaBudgetIsNearlySpent, exp_alerts: []}
      - {eval_time: 10m, alertname: RotaBudgetIsSpent, exp_alerts: []}
