package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * What a container may use of things that are not scheduled. A node applies its own default to one that is left out.
 *
 * @param disk the size of its files on the node, like {@code 10Gi}; a bare number counts MiB
 * @param processes how many processes and threads it may have at once
 */
public record Limits(@Nullable String disk, @Nullable Integer processes) {
    /** Linux has no more process ids than this. */
    @Internal
    public static final int MAX_PROCESSES = 4 * 1024 * 1024;

    public Limits {
        if (disk != null && parse(disk) == 0) {
            throw new IllegalArgumentException("disk is " + Checks.quote(disk) + "; give at least 1Mi");
        }
        Checks.range("processes", processes, 1, MAX_PROCESSES);
    }

    /** Rounded up to whole MiB. */
    @Internal
    public @Nullable Long diskMb() {
        return disk == null ? null : parse(disk);
    }

    private static long parse(String disk) {
        try {
            return Sizes.parseMb(disk);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("disk: " + e.getMessage(), e);
        }
    }
}
