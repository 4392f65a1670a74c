# What each parameter means, by its name. OPERATION.NAME holds for that operation alone.

appId: An application's id, or its number, such as `17`
attemptId: An attempt's id, which a master has in `HEDDLE_ATTEMPT_ID`
containerId: A container's id
nodeId: A node's id, as `host:port`
principal: The Kerberos principal whose ticket the node has checked
attempt: The number of the attempt whose master is to be called
tokenId: A token's id, as the list of tokens gives it
streamId: The id of a stream that was asked for
sha256: The SHA-256 of the upload's bytes, in hex
port: The name of one of the container's `ports`
reader: A name that the reader has made up for itself

after: The `next` of the page before
limit: The most items in the page, from 1 to 1000
offset: The first byte to send

Idempotency-Key: Any text that is new for this request. A copy of the call with the same key changes nothing more
X-Heddle-Node-Secret: What proves that the caller is the agent that registered the node
X-Heddle-Log-Reader: The name of a reader that containers wait for, instead of dropping output that it has not read

user: Only this user's
queue: Only this queue's, with the queues below it
task: Only this group's
index: Only those of the task with this index
state: Only those in these states
from: Only from this time on, such as `2030-01-31T09:00:00Z`
to: Only before this time
name: The schedule's name

listApps.name: Any part of the name, in any case
listApps.from: Only those submitted then or later, such as `2030-01-31T09:00:00Z`
listApps.to: Only those submitted before then
listApps.tag: Only those with this tag
listApps.finalStatus: >-
  Only those with this result, which for a master that is `FINISHED` may be any. A page may then be short or empty,
  and still have a `next`
showApp.wait: How long to hold the answer until it has ended, such as `5m`
rerunApp.failed: Whether to leave out the tasks that succeeded
listGroups.counts: Whether to give each group's `tasks`, by state
listTasks.name: Only this group's
listTasks.state: Only those in this state
listContainers.stopping: >-
  Only those that were stopped, and whose agents have yet to hand over their outputs and report their end. They may
  already be `COMPLETED`. A page may then be short or empty, and still have a `next`
createUiLink.page: The path of a page below the master's own URL, with its query

readLog.name: The log's name, such as `stdout`
readLog.tail: Start this many lines before the end
readLog.waitMs: How long to hold an empty answer until there is output
readLog.follow: Whether to stream until the container has ended
readLog.maxBytes: The most bytes to send
attachLogReader.allLogs: Whether containers wait for it with every `stdout` and `stderr`, or only those that it has begun

downloadOutput.path: The output's path, as the list of outputs gives it
showFileLimits.uploadSize: The bytes of an upload to check for
downloadFile.user: For a node, the user that it fetches for
downloadFile.container: For a node, the container that needs it

pauseSchedule.user: &owner The schedule's owner, if an admin acts on another's
resumeSchedule.user: *owner
deleteSchedule.user: *owner

listNodes.rack: Only this rack's
listNodes.search: Any part of an id, a rack, or a label as `key=value`
showClusterHistory.span: How far back, from `10s` to `24h`
applyQueueFile.dryRun: Whether only to forecast what the file would do
showUsage.groupBy: One or more of `queue`, `user` and `tag`, with commas between
listAudit.action: An action such as `app.kill`, or a subject such as `app`
listAudit.target: Only what was done to this, such as an application's id
listAudit.refused: Only refused attempts, or only changes that were made
putOutputs.failed: Whether the container did not succeed, so that no later task takes these as inputs
