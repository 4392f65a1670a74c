package dev.heddle.agent.logs;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Env;
import dev.heddle.api.Launch;
import dev.heddle.api.LogGap;
import dev.heddle.api.LogPart;
import dev.heddle.api.NodeId;
import dev.heddle.client.NodeClient;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the stdout and stderr of services to the server as they grow, so that they outlast the loss of this node. The next
 * agent finds the services by a file in their control folders, and sends what their logs keep once more.
 */
public final class RunningLogCopier implements ContainerHook, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningLogCopier.class);
    private static final String MARK = "service";
    private static final long PAUSE_MS = 5000;

    /** Of one log in one round, so that a flood from one service does not hold up the others. */
    private static final int MAX_PIECES = 64;

    private final LocalLogs logs;
    private final NodeClient client;
    private final NodeId node;

    /** How far each of {@link LogView#STANDARD} has been sent. */
    private final Map<ContainerId, long[]> sent = new ConcurrentHashMap<>();

    private final Set<ContainerId> markedEarlier;
    private final TimerThread thread = new TimerThread("running-logs");

    /** It does nothing unless the node's logs are collected. */
    public RunningLogCopier(AgentDataDir dataDir, LogHandler.Context context, NodeClient client) throws IOException {

        this.logs = context.logs();
        this.client = client;
        this.node = context.node();

        this.markedEarlier = dataDir.findByControlFolder(control -> Files.exists(control.resolve(MARK)));
        if (context.options().handler().equals(LogOptions.COLLECT)) {
            thread.repeat(PAUSE_MS, PAUSE_MS, () -> sent.forEach(this::copy));
        }
    }

    @Override
    public void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch) throws IOException {
        if (launch.env().containsKey(Env.SERVICE)) {
            dirs.writeControlFile(MARK, new byte[0]);
            watch(container.id());
        }
    }

    @Override
    public void afterStart(ContainerInfo container, ContainerProcess process) {
        if (markedEarlier.contains(container.id())) {
            watch(container.id());
        }
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        sent.remove(container.id());
        return status;
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void watch(ContainerId id) {
        sent.putIfAbsent(id, new long[LogView.STANDARD.size()]);
    }

    private void copy(ContainerId id, long[] positions) {
        for (int place = 0; place < positions.length; place++) {
            try (LogView log = logs.open(id, LogView.STANDARD.get(place)).orElse(null)) {
                for (int pieces = 0; log != null && positions[place] < log.size() && pieces < MAX_PIECES; pieces++) {
                    positions[place] = sendPiece(id, place, log, positions[place]);
                }
            } catch (IOException | RuntimeException e) {
                LOG.debug("Cannot copy the logs of {} yet: {}", id, SafeFiles.describe(e));
            }
        }
    }

    /** Sends the piece that has this position, or else the first whole one after the log's gap. Returns its end. */
    private long sendPiece(ContainerId id, int place, LogView log, long position) throws IOException {
        long number = position / LogPart.RUNNING_BYTES;
        LogGap gap = log.gap();
        if (gap != null && number * LogPart.RUNNING_BYTES < gap.end()) {
            number = -Math.floorDiv(-gap.end(), LogPart.RUNNING_BYTES);
        }
        long start = number * LogPart.RUNNING_BYTES;
        byte[] piece = log.open(log.from(start).first(LogPart.RUNNING_BYTES)).readAllBytes();
        if (piece.length > 0) {
            LogPart part = LogUploader.partOf(id, place, Math.toIntExact(number), piece, true);
            if (!client.sendLogPart(node, part).refused().isEmpty()) {
                throw new IOException("the server has refused them");
            }
        }
        return start + piece.length;
    }
}
