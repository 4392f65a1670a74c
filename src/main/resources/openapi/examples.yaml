# A request and a response for each route, under its operation id, which is the name of its Java method.

submitApp:
  request:
    name: wordcount
    tags: [nightly]
    tasks:
      - name: count
        count: 2
        command: echo "the words of part $HEDDLE_TASK_INDEX" | wc -w > words.txt
        outputs: [words.txt]
        resources: {memory: 512Mi, vcores: 1}
        retries: 2
      - name: report
        inputs: [count]
        command: cat inputs/count/*/words.txt
  response: &running
    id: &app application_1700000000000_0017
    name: wordcount
    kind: JOB
    type: job
    user: analyst
    queue: root.default
    tags: [nightly]
    priority: 0
    state: RUNNING
    finalStatus: UNDEFINED
    progress: 0.0
    diagnostics: ""
    submittedAt: &start "2030-01-31T09:00:00Z"
    startedAt: *start
    attemptId: &attempt appattempt_1700000000000_0017_000001
    containers: 2
    used: &two {memoryMb: 1024, vcores: 2}
    pending: &none {memoryMb: 0, vcores: 0}
    resourceSeconds: {memoryMb: 0.0, vcores: 0.0}
    tasks: {total: 3, pending: 1, running: 2, succeeded: 0, failed: 0, killed: 0, skipped: 0}

newAppId:
  response: {id: *app}

listApps:
  response: {items: [*running], next: *app}

showApp:
  response: *running

changeApp:
  request: {priority: 5, timeout: 2h}
  response: {<<: *running, priority: 5, timeout: 2h}

killApp:
  request: {reason: wrong input}
  response:
    <<: *running
    state: KILLED
    finalStatus: KILLED
    diagnostics: "killed by analyst: wrong input"
    finishedAt: &end "2030-01-31T09:00:12Z"
    tasks: {total: 3, pending: 0, running: 0, succeeded: 0, failed: 0, killed: 2, skipped: 1}

killTasks:
  request: {task: count, indexes: "1", reason: wrong input}
  response: *running

createSchedule:
  request: {name: nightly, cron: "0 2 * * *", zone: Europe/Berlin, spec: {tasks: [{command: /data/bin/report}]}}
  response: &schedule
    name: nightly
    user: analyst
    cron: "0 2 * * *"
    zone: Europe/Berlin
    overlap: false
    paused: false
    createdAt: "2030-01-29T09:00:00Z"
    nextAt: "2030-01-30T01:00:00Z"

listSchedules:
  response: {items: [*schedule], next: null}

pauseSchedule:
  response: {name: nightly, user: analyst, cron: "0 2 * * *", zone: UTC, overlap: false, paused: true, createdAt: "2030-01-29T09:00:00Z"}

deleteSchedule:
  response: {name: nightly, user: analyst}

resumeSchedule:
  response: *schedule

showSpec:
  response:
    spec: {name: wordcount, queue: root.default, tasks: [{name: count, command: wc -w data}]}
    omitted: [API_KEY]

rerunApp:
  request: {failed: true}
  response: {<<: *running, rerunOf: application_1700000000000_0016}

explainApp:
  response:
    reasons:
      - code: DEPENDENCY
        message: report runs after count
        fix: wait for count to succeed

listAttempts:
  response:
    items: [{id: *attempt, state: RUNNING, diagnostics: "", createdAt: *start}]
    next: null

showContainer:
  response: &container
    id: &containerId container_e01_1700000000000_0017_01_000001
    state: COMPLETED
    nodeId: &nodeId "n1:8042"
    resources: &one {memoryMb: 512, vcores: 1}
    askId: count
    locality: OFF_SWITCH
    master: false
    task: count
    index: 0
    try: 1
    exitCode: 0
    exitReason: EXITED
    diagnostics: ""
    usage: {memoryMb: 0, vcores: 0.0, peakMemoryMb: 96, peakVcores: 0.98, cpuMs: 11400, peakDiskMb: 12, peakProcesses: 3}
    grantedAt: *start
    startedAt: *start
    finishedAt: *end

listContainers:
  response: {items: [*container], next: null}

listGroups:
  response:
    items:
      - {name: count, count: 4, after: [], resources: {memoryMb: 512, vcores: 1}, gang: false, service: false, timeout: 10m}
      - {name: report, count: 1, after: [count], resources: {memoryMb: 512, vcores: 1}, gang: false, service: false}
    next: null

listTasks:
  response:
    items:
      - {name: count, index: 0, state: SUCCEEDED, tries: 1, failures: 0, containerId: *containerId, nodeId: *nodeId,
         exitCode: 0, exitReason: EXITED}
      - {name: report, index: 0, state: PENDING, tries: 0, failures: 0}
    next: null

listEvents:
  response:
    items: [{number: 1, at: *start, type: SUBMITTED, message: submitted by analyst to root.default}]
    next: null

collectLogs:
  request:
    containers:
      - containerId: container_e01_1700000000000_0001_01_000001
        logs: [{name: stdout, size: 6, data: aGVsbG8K}]
  response: {refused: []}

collectLogPart:
  request: {containerId: container_e01_1700000000000_0001_01_000001, log: 0, number: 0, data: aGVsbG8K}
  response: {refused: []}

attachLogReader:
  response: {appId: *app, reader: 7f3c9a1e, allLogs: true, ttlMs: 120000}

detachLogReader:
  response: {appId: *app, reader: 7f3c9a1e, allLogs: false, ttlMs: 0}

listLogs:
  response: {items: [stderr, stdout], next: null}

readLog:
  response: |
    1204 data/part-0

showCluster:
  response:
    id: 1700000000000
    epoch: 1
    startedAt: *start
    resources: &machine {memoryMb: 16384, vcores: 8, gpu: 1}
    used: *two
    usedOutOfService: *none
    pending: *none
    nodes: {RUNNING: 1}
    acceptedApps: 0
    runningApps: 1
    containers: 2
    leader: http://rm1:8088

showNode:
  response: &node
    id: *nodeId
    state: RUNNING
    url: &nodeUrl http://n1:8042
    rack: /r1
    labels: {disk: ssd}
    resources: *machine
    used: *two
    containers: 2
    health: {healthy: true, report: ""}
    utilization: {memoryMb: 180, vcores: 1.9}
    diagnostics: ""
    registeredAt: *start
    kind: AGENT
    lastHeartbeatAt: *end

drainNode:
  request: {timeout: 30m, reason: new disk}
  response:
    <<: *node
    state: DRAINING
    diagnostics: "being drained by operator until 2030-01-31T09:30:00Z: new disk"
    drain: {by: operator, reason: new disk, since: "2030-01-31T09:00:00Z", timeout: 30m, deadline: "2030-01-31T09:30:00Z"}

resumeNode:
  response: *node

changeNode:
  request: {labels: {disk: ssd}, removeLabels: [canary], reset: false}
  response:
    <<: *node
    overrides: {resources: {}, labels: {disk: ssd}, removedLabels: [canary]}

listAudit:
  response:
    items:
      - {id: "68719476739", at: *start, user: ops, action: app.kill, target: *app, refused: false, detail: owner analyst}
    next: null

showUsage:
  response:
    from: "2026-03-01T00:00:00Z"
    to: "2026-04-01T00:00:00Z"
    groupBy: [queue]
    items:
      - {queue: root.analytics, resourceSeconds: {memoryMb: 7372800, vcores: 3600.5}}
    total: {memoryMb: 7372800, vcores: 3600.5}

showKeys:
  response: &keys {keyId: 4, rolledAt: "2026-03-02T09:00:00Z", nextRollAt: "2026-03-03T09:00:00Z", nodesBehind: 0}

rollKeys:
  response:
    <<: *keys
    nodesBehind: 12

showHostLists:
  response: &hostLists {include: [], exclude: [n7, "n8:8042"]}

setHostLists:
  request: *hostLists
  response: *hostLists

listNodes:
  response: {items: [*node], next: null}

listNodeContainers:
  response: {items: [*container], next: null}

showClusterHistory:
  response:
    stepMs: 10000
    samples: [{at: *start, resources: *machine, used: *two, pending: *none}]

showWaiting:
  response:
    at: *start
    reasons:
      - {code: QUEUE_MAX, apps: 1, containers: 2, resources: *two, queues: {root.default: 1}, examples: [*app]}

showRacks:
  response:
    racks: [{rack: /r1, nodes: [{id: *nodeId, state: RUNNING, load: 0.25}]}]

listQueues:
  response:
    items:
      - {path: root.default, leaf: true, policy: fifo, weight: 1.0, min: *none, max: *machine, used: *two,
         pending: *none, fairShare: *two, admittedApps: 1, heldApps: 0, containers: 2, stopped: false}
    next: null

listStandings:
  response:
    items:
      - {queue: root.default, user: analyst, weight: 1.0, apps: 1, used: *two, share: 0.25, pastShare: 0.1, standing: 0.35}
    next: null

showQueueFile:
  response:
    text: &queueFile |
      queues:
        - {name: prod, min: 60%}
        - {name: default}
    format: yaml
    warnings: []
    yaml: *queueFile

applyQueueFile:
  request: *queueFile
  response: {applied: true, format: yaml, warnings: [], queues: [root, root.prod, root.default]}

whoami:
  response: {user: analyst, groups: [], role: ADMIN}

showSignInProvider:
  response: {issuer: "https://login.example.org"}

beginSignIn:
  request: {redirectUri: "https://rm.example.org:8088/"}
  response: {url: "https://login.example.org/authorize?response_type=code", state: STATE, verifier: VERIFIER}

redeemSignIn:
  request: {code: CODE, verifier: VERIFIER, redirectUri: "https://rm.example.org:8088/"}
  response: {token: JWT, ttlMs: 300000, refreshToken: REFRESH}

createToken:
  request: {user: analyst, groups: [eng], ttl: 30d, note: laptop}
  response:
    id: 3f9c2a71b04e
    role: USER
    user: analyst
    groups: [eng]
    note: laptop
    createdBy: admin
    createdAt: *start
    expiresAt: "2030-03-02T09:00:00Z"
    secret: hdl_3f9c2a71b04e_0000000000000000000000000000000000000000000000000000000000000000

listTokens:
  response:
    items:
      - {id: 8d10c55e97a2, role: NODE, groups: [], host: n1, createdBy: admin, createdAt: *start, expiresAt: "2031-01-31T09:00:00Z"}
    next: null

createHadoopToken:
  response: {user: ada, expiresAt: "2030-02-01T09:00:00Z", file: SERUUwAAAA==}

revokeToken:
  response:
    id: 8d10c55e97a2
    role: NODE
    groups: []
    host: n1
    createdBy: admin
    createdAt: *start
    expiresAt: "2031-01-31T09:00:00Z"
    revokedAt: "2030-02-01T09:00:00Z"

logInNode:
  request: {ticket: ZXhhbXBsZS1vbmx5}
  response: {proof: ZXhhbXBsZS1vbmx5, token: hdn_example-only}

checkViewer:
  response: {}

registerNode:
  request: {nodeId: *nodeId, url: *nodeUrl, rack: /r1, resources: *machine, labels: {disk: ssd}, instanceId: 7f3a9c}
  response:
    action: NORMAL
    responseId: 7
    rmIdentifier: 1
    nextHeartbeatMs: 1000
    masterKey: {keyId: 1, secret: ZXhhbXBsZS1vbmx5}

heartbeat:
  request:
    responseId: 7
    containers: [&exited {containerId: *containerId, state: COMPLETED, exitCode: 0, exitReason: EXITED}]
    keyId: 1
  response:
    action: NORMAL
    responseId: 8
    nextHeartbeatMs: 1000
    launch:
      - containerId: &next container_e01_1700000000000_0017_01_000002
        user: analyst
        resources: *one
        launch: {command: [python3, report.py], env: {HEDDLE_TASK_INDEX: "0"}}
    forget: [*containerId]

unregisterNode:
  request: {responseId: 8}
  response: {action: NORMAL, responseId: 9, nextHeartbeatMs: 1000}

registerMaster:
  request: {host: n1, port: 4040, trackingUrl: "http://n1:4040"}
  response: {responseId: 7, queue: root.default, maxResources: *machine, containers: [], granted: {}, nodeTokens: {}}

allocate:
  request:
    responseId: 7
    progress: 0.1
    waitMs: 1000
    asks: [{id: maps, total: 10, resources: *one, prefer: [{host: n1, count: 2}, {rack: /r2}]}]
  response:
    responseId: 8
    allocated:
      - {containerId: *next, askId: maps, nodeId: *nodeId, nodeUrl: *nodeUrl, resources: *one, priority: 0,
         locality: NODE_LOCAL, token: example-container-token}
    completed: [*exited]
    nodeTokens: {"n1:8042": example-node-token}
    headroom: {memoryMb: 15360, vcores: 6, gpu: 1}
    clusterNodes: 1
    preempt: []
    updatedNodes: []

declareUpload:
  response: {source: "heddle:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03", size: 6,
             sha256: 5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03}

finish:
  request: {finalStatus: SUCCEEDED, diagnostics: ""}
  response: {}

uploadFile:
  request: "hello\n"
  response:
    source: heddle:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03
    size: 6
    sha256: &sha256 5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03

showFileLimits:
  response: {maxUploadBytes: 2147483648, maxOutputBytes: 1073741824, maxOutputFiles: 10000}

downloadFile:
  response: "hello\n"

downloadBackup:
  response: "PK..."

listOutputs:
  response:
    items: [{containerId: *containerId, task: count, index: 0, try: 1, path: words.txt, size: 6, sha256: *sha256, executable: false}]
    next: null

listExpiredOutputs:
  response:
    items: [*containerId]
    next: null

downloadOutput:
  response: "hello\n"

putOutputs:
  request: "(a tar archive)"
  response: {}

putCheckpoint:
  request: "(a tar archive)"
  response: {}

downloadInputs:
  response: "(a tar archive)"

execInContainer:
  request: {command: [nvidia-smi, -L]}
  response: &ticket {id: 0b9f6c1e-5d0a-4c57-9a43-7e1d2f8b6a90}

openStdin:
  response: *ticket

openTerminal:
  request: {rows: 24, columns: 80}
  response: *ticket

openPort:
  response: *ticket

showClientKey:
  response: {key: "q83vEjRWeJCrze8SNFZ4kKvN7xI0VniQq83vEjRWeJA="}

createUiLink:
  response: {url: "http://rm1:8089/enter/5f0c1d2e3a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5"}

listQueueActivity:
  response:
    items:
      - {path: root, submittedApps: 17, finishedApps: 12, failedApps: 1, killedApps: 2, activeUsers: 2, pendingContainers: 3,
         reservedContainers: 1, reserved: {memoryMb: 4096, vcores: 2}}
    next: null
