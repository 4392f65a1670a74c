package dev.heddle.api;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the bytes that a value takes in memory or serialized, whichever is more. Each string includes a fixed
 * overhead, so that many tiny values do not count as small.
 */
@Internal
public final class Footprint {
    private static final int TEXT = 48;
    private static final int MAP_ENTRY = 56;
    private static final int RECORD = 48;
    private static final int STATUS = 256;

    // These include what the manager and the scheduler build for each.
    private static final int APPLICATION = 3072;
    private static final int TASK_GROUP = 1536;
    private static final int PREFERENCE = 256;
    private static final int DEPENDENCY = 384;
    private static final int RESOURCE_KIND = 256;

    /** Placeholders of the yarn dialect, which a node replaces with much longer text. */
    private static final Pattern EXPANDED = Pattern.compile("<LOG_DIR>|<ADD_OPENS>");

    private static final int EXPANSION = 256;

    private Footprint() {}

    public static long of(@Nullable String text) {
        if (text == null) {
            return 0;
        }
        long written = 0;
        int allBits = 0;
        for (int i = 0; i < text.length(); i++) {
            char each = text.charAt(i);
            written += writtenBytes(each);
            allBits |= each;
        }
        // One character outside Latin-1 makes Java keep two bytes for each.
        return TEXT + Math.max(written, allBits > 0xFF ? 2L * text.length() : 0);
    }

    public static long of(List<String> texts) {
        long bytes = 0;
        for (String text : texts) {
            bytes += of(text);
        }
        return bytes;
    }

    public static long of(Map<String, String> texts) {
        long bytes = 0;
        for (Map.Entry<String, String> entry : texts.entrySet()) {
            bytes += MAP_ENTRY + of(entry.getKey()) + of(entry.getValue());
        }
        return bytes;
    }

    public static long of(Launch launch) {
        long bytes = of(launch.command().script())
                + of(launch.command().argv())
                + of(launch.env())
                + of(launch.secrets())
                + of(launch.outputs())
                + of(launch.credentials())
                + of(launch.serviceData())
                + of(launch.image())
                + of(launch.cwd())
                + of(launch.mounts())
                + of(launch.ports())
                + of(launch.stdin() == null ? null : launch.stdin().file());
        HealthCheck health = launch.health();
        if (health != null) {
            bytes += RECORD
                    + of(health.path())
                    + of(health.command() == null ? null : health.command().toString());
        }
        if (launch.dialect() == Launch.Dialect.YARN) {
            bytes += expansionOf(launch.command().toString());
            bytes += launch.env().values().stream()
                    .mapToLong(Footprint::expansionOf)
                    .sum();
        }
        for (FileSpec file : launch.files()) {
            bytes += RECORD
                    + of(file.source())
                    + of(file.name())
                    + of(file.sha256())
                    + of(file.pattern())
                    + of(file.version());
        }
        return bytes;
    }

    /** The memory that a spec takes while its application is live. A waiting task costs one bit. */
    public static long of(AppSpec spec) {
        long bytes = APPLICATION + of(spec.name()) + of(spec.queue()) + of(spec.type()) + of(spec.tags());
        bytes += (long) DEPENDENCY * spec.afterApps().size();
        for (TaskSpec group : spec.tasks()) {
            bytes += TASK_GROUP + group.count() / Byte.SIZE + of(group.name()) + of(group.indexes());
            bytes += 2 * of(group.after()) + of(group.size()) + of(group.placement()) + of(group.launch());
            bytes += of(group.checkpoint())
                    + (group.params() == null ? 0 : group.params().footprint());
            for (Input input : group.inputs()) {
                // Twins take a bit for each task on both sides.
                bytes += 2 * RECORD
                        + of(input.group())
                        + of(input.name())
                        + (input.sameIndex() ? 2L * group.count() / Byte.SIZE : 0);
            }
        }
        YarnOptions yarn = spec.yarn();
        if (yarn != null) {
            bytes += of(yarn.acls()) + of(String.valueOf(yarn.logAggregation())) + of(yarn.nodeLabel());
        }
        MasterSpec master = spec.master();
        return master == null
                ? bytes
                : bytes + TASK_GROUP + of(master.size()) + of(master.labels()) + of(master.launch());
    }

    public static long of(Placement placement) {
        long bytes = of(placement.labels());
        for (Preference place : placement.prefer()) {
            bytes += PREFERENCE + of(place.host()) + of(place.rack());
        }
        return bytes;
    }

    public static long of(Resources resources) {
        return (long) RESOURCE_KIND * resources.countable().size();
    }

    public static long of(ContainerStatus status) {
        return STATUS + of(status.diagnostics());
    }

    private static long expansionOf(String text) {
        return EXPANSION * EXPANDED.matcher(text).results().count();
    }

    /** In UTF-8, with the longer of the escapes that JSON and a shell need. */
    private static int writtenBytes(char each) {
        return switch (each) {
            case '\n', '\r', '\t', '"', '\\' -> 2;
            case '\'' -> 4;
            default -> each < ' ' ? 6 : each < 0x80 ? 1 : each < 0x800 ? 2 : 3;
        };
    }
}
