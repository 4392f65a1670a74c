# For `promtool test rules`. Each alert gets a case in which it must fire, beside one in which it must not.
rule_files: [../../../../helm/heddle/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: HeddleNoLeader
    interval: 1m
    input_series:
      - {series: 'heddle_leader{job="bad"}', values: 0x30}
      - {series: 'heddle_leader{job="gone"}', values: 1x5 stale}
      - {series: 'heddle_leader{job="good",instance="a"}', values: 1x9 0x20}
      - {series: 'heddle_leader{job="good",instance="b"}', values: 0x9 1x20}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleNoLeader", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{job="bad",severity="critical"}', value: 1}
          - {labels: '{job="gone",severity="critical"}', value: 1}
  - name: HeddleDispatcherStalled
    interval: 1m
    input_series:
      - {series: 'heddle_dispatcher_stall_seconds{instance="a"}', values: 0+60x30}
      - {series: 'heddle_dispatcher_stall_seconds{instance="b"}', values: 2x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleDispatcherStalled", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="critical"}', value: 1}
  - name: HeddleDispatcherBusy
    interval: 1m
    input_series:
      - {series: 'heddle_dispatcher_cpu_seconds_total{instance="a"}', values: 0+55x30}
      - {series: 'heddle_dispatcher_cpu_seconds_total{instance="b"}', values: 0+30x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleDispatcherBusy", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="warning"}', value: 1}
  - name: HeddleRefusingCalls
    interval: 1m
    input_series:
      - {series: 'heddle_dispatcher_refusals_total{instance="a"}', values: 0+10x30}
      - {series: 'heddle_dispatcher_refusals_total{instance="b"}', values: 0 5x29}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleRefusingCalls", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="warning"}', value: 1}
  - name: HeddleStateDropped
    interval: 1m
    input_series:
      - {series: 'heddle_engine_failures_total{instance="a"}', values: 0x20 1x9}
      - {series: 'heddle_engine_failures_total{instance="b"}', values: 0 1x29}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleStateDropped", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="warning"}', value: 1}
  - name: HeddleSlowCommits
    interval: 1m
    input_series:
      - {series: 'heddle_commit_duration_seconds_bucket{instance="a",le="1"}', values: 0+50x30}
      - {series: 'heddle_commit_duration_seconds_bucket{instance="a",le="2.5"}', values: 0+100x30}
      - {series: 'heddle_commit_duration_seconds_bucket{instance="a",le="+Inf"}', values: 0+100x30}
      - {series: 'heddle_commit_duration_seconds_bucket{instance="b",le="1"}', values: 0+100x30}
      - {series: 'heddle_commit_duration_seconds_bucket{instance="b",le="2.5"}', values: 0+100x30}
      - {series: 'heddle_commit_duration_seconds_bucket{instance="b",le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleSlowCommits", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="warning"}', value: 1}
  - name: HeddleSlowHeartbeats
    interval: 1m
    input_series:
      - {series: 'heddle_heartbeat_duration_seconds_bucket{instance="a",le="1"}', values: 0+50x30}
      - {series: 'heddle_heartbeat_duration_seconds_bucket{instance="a",le="2.5"}', values: 0+100x30}
      - {series: 'heddle_heartbeat_duration_seconds_bucket{instance="a",le="+Inf"}', values: 0+100x30}
      - {series: 'heddle_heartbeat_duration_seconds_bucket{instance="b",le="1"}', values: 0+100x30}
      - {series: 'heddle_heartbeat_duration_seconds_bucket{instance="b",le="2.5"}', values: 0+100x30}
      - {series: 'heddle_heartbeat_duration_seconds_bucket{instance="b",le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleSlowHeartbeats", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="warning"}', value: 1}
  - name: HeddleIllegalEvents
    interval: 1m
    input_series:
      - {series: 'heddle_illegal_events_total{instance="a"}', values: 0x20 1x9}
      - {series: 'heddle_illegal_events_total{instance="b"}', values: 0x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleIllegalEvents", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{instance="a",severity="info"}', value: 1}
  - name: HeddleUnreadableApp
    interval: 1m
    input_series:
      - {series: 'heddle_unreadable_apps{instance="a",app="application_1_0001"}', values: 1x30}
      - {series: 'heddle_unreadable_apps{instance="b"}', values: 0x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleUnreadableApp", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{app="application_1_0001",instance="a",severity="warning"}', value: 1}
  - name: HeddleNoNodes
    interval: 1m
    input_series:
      - {series: 'heddle_nodes{job="bad",state="running"}', values: 0x30}
      - {series: 'heddle_nodes{job="good",state="running"}', values: 1x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleNoNodes", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{job="bad",severity="critical"}', value: 1}
  - name: HeddleNodesDown
    interval: 1m
    input_series:
      - {series: 'heddle_nodes{job="bad",state="running"}', values: 8x30}
      - {series: 'heddle_nodes{job="bad",state="lost"}', values: 2x30}
      - {series: 'heddle_nodes{job="bad",state="shutdown"}', values: 50x30}
      - {series: 'heddle_nodes{job="good",state="running"}', values: 19x30}
      - {series: 'heddle_nodes{job="good",state="unhealthy"}', values: 1x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleNodesDown", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{job="bad",severity="warning"}', value: 1}
  - name: HeddleAppsCannotRun
    interval: 1m
    input_series:
      - {series: 'heddle_waiting_apps{reason="too_large"}', values: 2x30}
      - {series: 'heddle_waiting_apps{reason="cluster_full"}', values: 2x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleAppsCannotRun", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{reason="too_large",severity="warning"}', value: 1}
  - name: HeddleQueueStarved
    interval: 1m
    input_series:
      - {series: 'heddle_queue_waiting_apps{queue="root.short",reason="cluster_full"}', values: 3x30}
      - {series: 'heddle_queue_memory_used_bytes{queue="root.short"}', values: 10x30}
      - {series: 'heddle_queue_memory_min_bytes{queue="root.short"}', values: 100x30}
      - {series: 'heddle_queue_memory_fair_share_bytes{queue="root.short"}', values: 100x30}
      - {series: 'heddle_queue_cpu_used_cores{queue="root.short"}', values: 1x30}
      - {series: 'heddle_queue_cpu_fair_share_cores{queue="root.short"}', values: 4x30}
      - {series: 'heddle_queue_waiting_apps{queue="root.served",reason="cluster_full"}', values: 3x30}
      - {series: 'heddle_queue_memory_used_bytes{queue="root.served"}', values: 90x30}
      - {series: 'heddle_queue_memory_min_bytes{queue="root.served"}', values: 100x30}
      - {series: 'heddle_queue_memory_fair_share_bytes{queue="root.served"}', values: 100x30}
      - {series: 'heddle_queue_cpu_used_cores{queue="root.served"}', values: 1x30}
      - {series: 'heddle_queue_cpu_fair_share_cores{queue="root.served"}', values: 4x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleQueueStarved", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{queue="root.short",severity="warning"}', value: 1}
  - name: HeddleContainersFailToStart
    interval: 1m
    input_series:
      - {series: 'heddle_containers_ended_total{job="bad",reason="exited"}', values: 0+5x30}
      - {series: 'heddle_containers_ended_total{job="bad",reason="localization_failed"}', values: 0+5x30}
      - {series: 'heddle_containers_ended_total{job="good",reason="exited"}', values: 0+50x30}
      - {series: 'heddle_containers_ended_total{job="good",reason="expired"}', values: 0+1x30}
    promql_expr_test:
      - expr: count without (alertname, alertstate) (ALERTS{alertname="HeddleContainersFailToStart", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{job="bad",severity="warning"}', value: 1}
