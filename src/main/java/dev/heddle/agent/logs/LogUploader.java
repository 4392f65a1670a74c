package dev.heddle.agent.logs;

import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogBatch;
import dev.heddle.api.LogGap;
import dev.heddle.api.LogPart;
import dev.heddle.client.NodeClient;
import dev.heddle.logview.LogCompression;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The handler {@code collect}: sends logs to the server, many containers in one request. */
final class LogUploader implements LogHandler {
    private static final Logger LOG = LoggerFactory.getLogger(LogUploader.class);

    /** Even in Base64 and with one more container, a batch is far below the server's limit and the agent's heap. */
    private static final int BATCH_BYTES = 1 << 20;

    private static final int MAX_INLINE_BYTES = 256 << 10;
    private static final int BYTES_FOR_A_NAME = 512;
    private static final long RETRY_HELD_MS = 60_000;

    private final Context context;
    private final NodeClient client;
    private final InstantSource clock;

    /** When to retry the logs that the server refused or that could not be read. */
    private final Map<ContainerId, Long> held = new HashMap<>();

    private int batchBytes;

    LogUploader(Context context, NodeClient client, InstantSource clock) {
        this.context = context;
        this.client = client;
        this.clock = clock;
    }

    @Override
    public Collection<ContainerId> handle(List<ContainerId> finished) {
        held.values().removeIf(untilMs -> untilMs <= clock.millis());
        List<ContainerId> done = new ArrayList<>();
        List<LogBatch.Entry> batch = new ArrayList<>();
        batchBytes = 0;
        for (ContainerId id : finished) {
            if (batchBytes < BATCH_BYTES && !held.containsKey(id)) {
                try {
                    batch.add(pack(id));
                } catch (IOException e) {
                    hold(id, SafeFiles.describe(e), done);
                }
            }
        }
        if (!batch.isEmpty()) {
            List<ContainerId> refused =
                    client.sendLogs(context.node(), new LogBatch(batch)).refused();
            for (LogBatch.Entry entry : batch) {
                if (refused.contains(entry.containerId()) && !entry.logs().isEmpty()) {
                    hold(entry.containerId(), "the server has no record of it on this node", done);
                } else {
                    done.add(entry.containerId());
                }
            }
        }
        return done;
    }

    /** Schedules a retry, or gives up once the logs are older than --log-retention. */
    private void hold(ContainerId id, String why, List<ContainerId> done) {
        if (context.logs()
                .endedBefore(id, clock.instant().minus(context.options().retention()))) {
            LOG.warn("Giving up on the logs of {}: {}", id, why);
            done.add(id);
        } else {
            LOG.debug("Cannot collect the logs of {} yet: {}", id, why);
            held.put(id, clock.millis() + RETRY_HELD_MS);
        }
    }

    private LogBatch.Entry pack(ContainerId id) throws IOException {
        List<LogBatch.Log> logs = new ArrayList<>();
        for (String name : context.logs().namesToKeep(id)) {
            try (LogView log = context.logs().open(id, name).orElse(null)) {
                if (log != null) {
                    logs.add(pack(id, logs.size(), name, log));
                }
            }
        }
        return new LogBatch.Entry(id, logs);
    }

    private LogBatch.Log pack(ContainerId id, int place, String name, LogView log) throws IOException {
        LogBatch.Log described = new LogBatch.Log(name, log.size(), log.gap(), null);
        InputStream bytes = keptBytes(log);
        batchBytes += BYTES_FOR_A_NAME;
        if (described.keptBytes() <= (batchBytes < BATCH_BYTES ? MAX_INLINE_BYTES : 0)) {
            batchBytes += (int) described.keptBytes();
            byte[] whole = bytes.readAllBytes();
            Optional<byte[]> deflated = LogCompression.deflate(whole);
            return new LogBatch.Log(name, log.size(), log.gap(), encode(deflated.orElse(whole)), deflated.isPresent());
        }
        for (int number = 0; (long) number * LogPart.BYTES < described.keptBytes(); number++) {
            byte[] piece = bytes.readNBytes(LogPart.BYTES);
            LogPart part = partOf(id, place, number, piece, false);
            if (!client.sendLogPart(context.node(), part).refused().isEmpty()) {
                throw new IOException("the server has no record of it on this node");
            }
        }
        // Parts are sent again if their batch fails, so it should leave soon.
        batchBytes += MAX_INLINE_BYTES;
        return described;
    }

    /** Compressed, if that helps. */
    static LogPart partOf(ContainerId id, int place, int number, byte[] piece, boolean running) {
        Optional<byte[]> deflated = LogCompression.deflate(piece);
        return new LogPart(
                id, place, number, encode(deflated.orElse(piece)), deflated.isPresent() ? piece.length : null, running);
    }

    private static InputStream keptBytes(LogView log) {
        LogGap gap = log.gap();
        return gap == null
                ? log.open(log.from(0))
                : new SequenceInputStream(log.open(new LogView.Stretch(0, gap.start())), log.open(log.from(gap.end())));
    }

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
