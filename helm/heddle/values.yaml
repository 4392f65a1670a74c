# docs/deployment.md explains the choices.

# No image is published: build the Dockerfile and push it where your cluster can pull it.
image:
  repository: heddle
  tag: ""                     # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []             # names of Secrets

fullnameOverride: ""
clusterDomain: cluster.local

auth:
  # Without it, whoever reaches a pod can run commands on the agents.
  enabled: true
  # A Secret with admin-token, node-token and viewer-token. Otherwise the chart makes one and keeps it.
  # Needed where the chart is rendered without a cluster, as by Argo CD: each rendering would make new tokens.
  existingSecret: ""

# Secrets with tls.crt, tls.key and ca.crt. They are two, so that no node holds the servers' key.
tls:
  enabled: false
  serverSecret: ""
  agentSecret: ""

# Without a URL, there is one server, with H2 on its volume.
postgresql:
  url: ""                     # jdbc:postgresql://db:5432/heddle
  username: heddle
  existingSecret: ""          # holds the password
  passwordKey: password

# The queue file: a map, or text in any format of docs/queues.md (--set-file queues=fair-scheduler.xml).
queues: null

server:
  replicas: 1
  port: 8088
  # Any setting of docs/settings.md, like {heddle.node-expiry: 2m}. They go into a ConfigMap; secrets belong in env.
  settings: {}
  javaOptions: -XX:MaxRAMPercentage=65
  resources:
    requests: {cpu: 500m, memory: 2Gi}
    limits: {memory: 2Gi}
  # Not used with PostgreSQL. The limits on files, logs and history follow from the size: 20Gi keeps about 13Gi of
  # uploads and outputs, and half of that in one file.
  persistence:
    enabled: true
    size: 20Gi
    storageClass: ""
  service:
    type: ClusterIP
    annotations: {}
  # Made when there are several replicas.
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  extraArgs: []
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}                # by default, servers prefer different machines
  priorityClassName: ""

agent:
  enabled: true
  kind: StatefulSet           # or DaemonSet
  replicas: 2                 # of a StatefulSet
  port: 8042
  # What each agent offers to jobs. Its pod requests this, sharedMemory, and overheadMemory for the agent itself.
  # The pod's memory limit is twice that sum, so that a job that overshoots is killed before the pod is.
  memory: 4Gi
  vcores: 2
  sharedMemory: ""            # the size of /dev/shm; by default a quarter of memory
  overheadMemory: 256Mi
  extraLimits: {}             # like {nvidia.com/gpu: 1}, with --gpus=0 in extraArgs
  # With authentication, the agent is root, so that it can give each submitter an account of their own. These two meet
  # the Pod Security Standard "baseline". The root file system is writable because accounts are made in /etc.
  podSecurityContext:
    runAsUser: 0
    runAsGroup: 0
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL], add: [CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID]}
  # Meets "restricted" instead. All jobs then run as the agent's user, and can read each other's secrets and its token.
  trustUsers: false
  # Variables for jobs and fetchers, like [no_proxy=.svc, https_proxy]. A name alone passes on its value from env.
  jobEnv: []
  # Replacing a pod ends the jobs' containers in it. With OnDelete, you drain and replace each pod yourself.
  updateStrategy: RollingUpdate
  javaOptions: ""
  # For a StatefulSet: logs, cached files and users' homes then outlive the pod.
  persistence:
    enabled: false
    size: 50Gi
    storageClass: ""
  # Made for a StatefulSet.
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  extraArgs: []               # like [--rack=/r1, --label=disk=ssd]
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

# For servers, and for agents with trustUsers or without authentication. They meet the Pod Security Standard "restricted".
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

serviceAccount:
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  tlsSecret: ""
  # With several servers: confirms that the controller sends requests only where /actuator/health/leader is 200.
  checksLeader: false
  # The controller's addresses, like [10.1.2.0/24], from which X-Forwarded-For is believed. Leave out the agents' pods.
  trustedProxies: []

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  rules:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
