# Prometheus rules for Heddle. docs/monitoring.md says what to do about each alert.
# The servers of one cluster share their `job` and `namespace` labels.
groups:
  - name: heddle-server
    rules:
      - alert: HeddleNoLeader
        # The second half keeps a cluster in view after its last server has gone.
        expr: |
          max by (namespace, job) (max_over_time(heddle_leader[1d]))
            unless max by (namespace, job) (heddle_leader) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No Heddle server is serving
          description: "Containers of {{ $labels.job }} run on, but nothing is accepted or scheduled."
      - alert: HeddleDispatcherStalled
        expr: heddle_dispatcher_stall_seconds > 15
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: The dispatcher is stuck
          description: "{{ $labels.instance }} has handled nothing for {{ $value | humanizeDuration }}."
      - alert: HeddleDispatcherBusy
        expr: rate(heddle_dispatcher_cpu_seconds_total[5m]) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The dispatcher is near its limit
          description: "On {{ $labels.instance }} it uses {{ $value | humanizePercentage }} of its one core."
      - alert: HeddleRefusingCalls
        expr: rate(heddle_dispatcher_refusals_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Calls are refused because the dispatcher's queue is full
          description: "{{ $labels.instance }} refuses {{ $value | humanize }} calls a second."
      - alert: HeddleStateDropped
        expr: increase(heddle_engine_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: The server had to recover from its store
          description: "{{ $labels.instance }} dropped its state in memory after a failure; its log has the cause."
      - alert: HeddleSlowCommits
        expr: histogram_quantile(0.99, rate(heddle_commit_duration_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The store is slow
          description: "One commit in a hundred on {{ $labels.instance }} takes {{ $value | humanizeDuration }}."
      - alert: HeddleSlowHeartbeats
        expr: histogram_quantile(0.99, rate(heddle_heartbeat_duration_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Heartbeats are answered slowly
          description: "One heartbeat in a hundred on {{ $labels.instance }} takes {{ $value | humanizeDuration }}."
      - alert: HeddleIllegalEvents
        expr: increase(heddle_illegal_events_total[1h]) > 0
        labels: {severity: info}
        annotations:
          summary: A life cycle met an event that it does not allow
          description: "This is a bug in Heddle; the log of {{ $labels.instance }} names the event."
      - alert: HeddleUnreadableApp
        expr: heddle_unreadable_apps > 0
        labels: {severity: warning}
        annotations:
          summary: An application is set aside because its rows cannot be read
          description: "Kill {{ $labels.app }}, or repair its rows and restart the server."

  - name: heddle-cluster
    rules:
      - alert: HeddleNoNodes
        expr: max by (namespace, job) (heddle_nodes{state="running"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No node takes work
          description: "{{ $labels.job }} has no node in the state RUNNING."
      - alert: HeddleNodesDown
        expr: |
          sum by (namespace, job) (heddle_nodes{state=~"unhealthy|lost|reconnecting"})
            / sum by (namespace, job) (heddle_nodes{state!~"shutdown|excluded"}) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Many nodes are unhealthy or silent
          description: "{{ $value | humanizePercentage }} of the nodes of {{ $labels.job }} are down."
      - alert: HeddleAppsCannotRun
        expr: |
          max by (namespace, job, reason) (
            heddle_waiting_apps{reason=~"too_large|no_matching_node|nodes_unhealthy"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Applications wait for a node that the cluster does not have
          description: "{{ $value }} applications wait with the reason {{ $labels.reason }}."
      - alert: HeddleQueueStarved
        # Short of what it is both guaranteed and due, in memory and in cores, while it waits for room.
        expr: |
          max by (namespace, job, queue) (
            heddle_queue_waiting_apps{reason=~"cluster_full|reserved|gang_wait|preemption_pending"}) > 0
          and on (namespace, job, queue)
            heddle_queue_memory_used_bytes < 0.8 * heddle_queue_memory_min_bytes
          and on (namespace, job, queue)
            heddle_queue_memory_used_bytes < 0.8 * heddle_queue_memory_fair_share_bytes
          and on (namespace, job, queue)
            heddle_queue_cpu_used_cores < 0.8 * heddle_queue_cpu_fair_share_cores
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A queue does not get its guarantee
          description: "{{ $value }} applications wait for room in {{ $labels.queue }}, which is well below its min."
      - alert: HeddleContainersFailToStart
        expr: |
          sum by (namespace, job) (rate(heddle_containers_ended_total{reason=~"localization_failed|expired"}[10m]))
            / sum by (namespace, job) (rate(heddle_containers_ended_total[10m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Many containers never start
          description: "{{ $value | humanizePercentage }} of the containers of {{ $labels.job }} end before they run."
