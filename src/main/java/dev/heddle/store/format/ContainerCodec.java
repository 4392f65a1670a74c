package dev.heddle.store.format;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.Resources;
import dev.heddle.json.Json;
import dev.heddle.manager.state.ContainerRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** Packs a container's record into about 60 bytes. Its id is not among them: that is its place in its block. */
public final class ContainerCodec {
    // The marks.
    /** A recovery needs it. */
    public static final int LIVE = 1;

    public static final int ENDED = 2;

    /** It ran a task's second or later try. */
    public static final int RETRY = 4;

    /** Its diagnostics are in a row of their own. */
    public static final int CUT = 8;

    public static final int OF_TASK = 16;

    // The fields.
    private static final int TASK = 1;
    private static final int INDEX = 2;
    private static final int STATE = 3;
    private static final int HOST = 4;
    private static final int PORT = 5;
    private static final int MEMORY_MB = 6;
    private static final int MILLI_VCORES = 7;
    private static final int ASK_ID = 8;
    private static final int LOCALITY = 9;
    private static final int FLAGS = 10;
    private static final int EXIT_CODE = 11;
    private static final int EXIT_REASON = 12;
    private static final int GRANTED_AT = 13;
    private static final int STARTED_AFTER = 14;
    private static final int FINISHED_AFTER = 15;
    private static final int TRY = 16;
    private static final int PRIORITY = 17;
    private static final int COUNTABLE = 18;
    private static final int USED_MEMORY_MB = 19;
    private static final int USED_VCORES = 20;
    private static final int PEAK_MEMORY_MB = 21;
    private static final int PEAK_VCORES = 22;
    private static final int CPU_MS = 23;
    private static final int PEAK_DISK_MB = 24;
    private static final int PEAK_PROCESSES = 25;
    private static final int DISK_LIMIT_MB = 26;
    private static final int PROCESS_LIMIT = 27;
    private static final int NEXT_MEMORY_MB = 28;
    private static final int NEXT_MILLI_VCORES = 29;
    private static final int PORTS = 30;

    /** The highest number, and so always written last, so that it can be cut off and put back. */
    private static final int DIAGNOSTICS = 31;

    // The bits of FLAGS.
    private static final int MASTER = 1;
    private static final int GANG = 2;
    private static final int LAUNCHED_BY_SERVER = 4;
    private static final int UNDELIVERED = 8;
    private static final int HAS_USAGE = 16;
    private static final int RESIZING = 32;

    static final List<Container.State> STATES = List.of(
            Container.State.ALLOCATED,
            Container.State.ACQUIRED,
            Container.State.LOCALIZING,
            Container.State.RUNNING,
            Container.State.STOPPING,
            Container.State.COMPLETED,
            Container.State.UNKNOWN);
    static final List<Locality> LOCALITIES = List.of(Locality.NODE_LOCAL, Locality.RACK_LOCAL, Locality.OFF_SWITCH);
    static final List<ExitReason> EXIT_REASONS = List.of(
            ExitReason.EXITED,
            ExitReason.OUT_OF_MEMORY,
            ExitReason.TIMEOUT,
            ExitReason.LOCALIZATION_FAILED,
            ExitReason.PREEMPTED,
            ExitReason.NODE_LOST,
            ExitReason.DRAINED,
            ExitReason.RELEASED,
            ExitReason.EXPIRED,
            ExitReason.KILLED,
            ExitReason.OUTPUTS_FAILED,
            ExitReason.UNKNOWN,
            ExitReason.OUT_OF_DISK,
            ExitReason.TOO_MANY_PROCESSES,
            ExitReason.UNHEALTHY,
            ExitReason.STDIN_LOST);

    private static final TypeReference<Map<String, Long>> AMOUNTS = new TypeReference<>() {};

    private static final TypeReference<Map<String, Integer>> NUMBERS = new TypeReference<>() {};

    /** The task that a container ran. */
    public record TaskOf(String name, int index) {}

    /** A record without its diagnostics, and the bytes that {@link #join} puts back. */
    @SuppressWarnings("ArrayRecordComponent") // It only carries the two to the caller.
    public record Split(byte[] record, byte[] diagnostics) {}

    private ContainerCodec() {}

    public static byte[] write(ContainerRecord record, FieldWriter out) throws IOException {
        Container container = record.container();
        Resources size = container.resources();
        Resources next = record.resizingTo();
        ContainerUsage usage = container.usage();
        String task = Objects.requireNonNullElse(container.task(), "");
        String countable = size.countable().isEmpty() ? "" : StoredJson.of(size.countable());
        String ports = container.ports().isEmpty() ? "" : StoredJson.of(container.ports());
        boolean retry = container.tryNumber() != null && container.tryNumber() > 1;
        out.begin(
                (record.live() ? LIVE : ENDED) | (retry ? RETRY : 0) | (task.isEmpty() ? 0 : OF_TASK),
                task.length()
                        + container.nodeId().host().length()
                        + container.askId().length()
                        + countable.length()
                        + ports.length()
                        + container.diagnostics().length());
        out.text(TASK, task);
        out.optional(INDEX, container.index());
        out.choice(STATE, container.state(), STATES);
        out.text(HOST, container.nodeId().host());
        out.number(PORT, container.nodeId().port());
        out.number(MEMORY_MB, size.memoryMb());
        out.number(MILLI_VCORES, size.milliVcores());
        out.text(ASK_ID, container.askId());
        out.choice(LOCALITY, container.locality(), LOCALITIES);
        out.number(
                FLAGS,
                (container.master() ? MASTER : 0)
                        | (record.gang() ? GANG : 0)
                        | (record.launchedByServer() ? LAUNCHED_BY_SERVER : 0)
                        | (record.undelivered() ? UNDELIVERED : 0)
                        | (usage != null ? HAS_USAGE : 0)
                        | (next != null ? RESIZING : 0));
        out.optional(EXIT_CODE, container.exitCode());
        out.choice(EXIT_REASON, container.exitReason(), EXIT_REASONS);
        out.time(GRANTED_AT, container.grantedAt(), Instant.EPOCH);
        out.time(STARTED_AFTER, container.startedAt(), container.grantedAt());
        out.time(FINISHED_AFTER, container.finishedAt(), container.grantedAt());
        out.optional(TRY, container.tryNumber());
        out.number(PRIORITY, record.priority());
        out.text(COUNTABLE, countable);
        if (usage != null) {
            out.number(USED_MEMORY_MB, usage.memoryMb());
            out.fraction(USED_VCORES, usage.vcores());
            out.number(PEAK_MEMORY_MB, usage.peakMemoryMb());
            out.fraction(PEAK_VCORES, usage.peakVcores());
            out.number(CPU_MS, usage.cpuMs());
            out.number(PEAK_DISK_MB, usage.peakDiskMb());
            out.number(PEAK_PROCESSES, usage.peakProcesses());
            out.number(DISK_LIMIT_MB, usage.diskLimitMb());
            out.number(PROCESS_LIMIT, usage.processLimit());
        }
        if (next != null) {
            out.number(NEXT_MEMORY_MB, next.memoryMb());
            out.number(NEXT_MILLI_VCORES, next.milliVcores());
        }
        out.text(PORTS, ports);
        out.text(DIAGNOSTICS, container.diagnostics());
        return out.toRecord();
    }

    public static ContainerRecord read(AppId app, RowKey block, int slot, byte[] record, NodeIds nodes) {
        FieldReader in = new FieldReader(record, DIAGNOSTICS);
        long flags = in.number(FLAGS);
        Instant grantedAt = Instant.ofEpochMilli(in.number(GRANTED_AT));
        String countable = in.optionalText(COUNTABLE);
        String ports = in.optionalText(PORTS);
        Container container = new Container(
                new ContainerId(block.series(), app.attempt(block.attempt()), block.numberAt(slot)),
                Objects.requireNonNull(in.choice(STATE, STATES)),
                nodes.of(in.text(HOST), (int) in.number(PORT)),
                new Resources(
                        in.number(MEMORY_MB),
                        in.number(MILLI_VCORES),
                        countable == null ? Map.of() : Json.mapper().readValue(countable, AMOUNTS)),
                in.text(ASK_ID),
                Objects.requireNonNull(in.choice(LOCALITY, LOCALITIES)),
                (flags & MASTER) != 0,
                in.optionalText(TASK),
                in.optional(INDEX),
                in.optional(TRY),
                in.optional(EXIT_CODE),
                in.choice(EXIT_REASON, EXIT_REASONS),
                in.text(DIAGNOSTICS),
                (flags & HAS_USAGE) == 0
                        ? null
                        : new ContainerUsage(
                                in.number(USED_MEMORY_MB),
                                in.fraction(USED_VCORES),
                                in.number(PEAK_MEMORY_MB),
                                in.fraction(PEAK_VCORES),
                                in.number(CPU_MS),
                                in.number(PEAK_DISK_MB),
                                in.number(PEAK_PROCESSES),
                                in.number(DISK_LIMIT_MB),
                                in.number(PROCESS_LIMIT)),
                grantedAt,
                in.time(STARTED_AFTER, grantedAt),
                in.time(FINISHED_AFTER, grantedAt),
                ports == null ? Map.of() : Json.mapper().readValue(ports, NUMBERS));
        return new ContainerRecord(
                container,
                (int) in.number(PRIORITY),
                (flags & GANG) != 0,
                (flags & LAUNCHED_BY_SERVER) != 0,
                (flags & UNDELIVERED) != 0,
                (flags & RESIZING) == 0
                        ? null
                        : new Resources(
                                in.number(NEXT_MEMORY_MB),
                                in.number(NEXT_MILLI_VCORES),
                                container.resources().countable()));
    }

    /** Reads only the first two fields. Null for a container that ran no task. */
    public static @Nullable TaskOf taskOf(byte[] record) {
        FieldReader in = new FieldReader(record, INDEX);
        String name = in.optionalText(TASK);
        return name == null ? null : new TaskOf(name, (int) in.number(INDEX));
    }

    public static Split split(byte[] record) {
        int at = new FieldReader(record, DIAGNOSTICS - 1).end();
        byte[] rest = Arrays.copyOf(record, at);
        rest[0] |= CUT;
        return new Split(rest, Arrays.copyOfRange(record, at, record.length));
    }

    public static byte[] join(byte[] record, byte[] diagnostics) {
        return ByteBuffer.allocate(record.length + diagnostics.length)
                .put(record)
                .put(diagnostics)
                .array();
    }
}
