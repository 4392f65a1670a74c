package dev.heddle.manager.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.heddle.api.AppDependency;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Indexes;
import dev.heddle.api.Reason;
import dev.heddle.api.StoredValues;
import dev.heddle.api.TaskSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What holds an application back, and what has been done to its tasks since its submission, which never changes.
 *
 * @param awaited the entries of {@code afterApps} that have not been met
 * @param heldBy the user who holds it
 * @param readyAt when it last stopped being held back
 * @param groups by the group's name, or {@link #EVERY_GROUP}
 * @param ending how it will end, once its stopped tasks have handed over their checkpoints
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Controls(
        List<AppDependency> awaited,
        @Nullable String heldBy,
        @Nullable Instant readyAt,
        Map<String, Group> groups,
        @Nullable Ending ending) {
    public static final Controls NONE = new Controls(List.of(), null, null, Map.of(), null);
    /** No group can have this name. */
    public static final String EVERY_GROUP = "*";

    /**
     * @param cancelled the indexes that were killed before their first try, and so have no record
     * @param stopped the indexes that were killed while they ran
     * @param count of a service
     */
    public record Group(
            @Nullable Duration timeout,
            @Nullable Integer maxParallel,
            @Nullable String cancelled,
            @Nullable String stopped,
            @Nullable Integer count) {
        private static final Group UNCHANGED = new Group(null, null, null, null, null);

        public BitSet cancelledSet() {
            return cancelled == null ? new BitSet() : Indexes.parse(cancelled);
        }

        public BitSet stoppedSet() {
            return stopped == null ? new BitSet() : Indexes.parse(stopped);
        }

        private Group withLimits(@Nullable Duration newTimeout, @Nullable Integer newMaxParallel) {
            return new Group(
                    newTimeout != null ? newTimeout : timeout,
                    newMaxParallel != null ? newMaxParallel : maxParallel,
                    cancelled,
                    stopped,
                    count);
        }
    }

    public record Ending(
            FinalStatus status,
            String diagnostics,
            @Nullable Reason failure,
            @Nullable Integer exitCode) {}

    public Controls {
        awaited = List.copyOf(Objects.requireNonNullElse(awaited, List.of()));
        groups = Map.copyOf(Objects.requireNonNullElse(groups, Map.of()));
    }

    /** Whether it may ask for containers. */
    public boolean ready() {
        return awaited.isEmpty() && heldBy == null && ending == null;
    }

    public Controls awaiting(List<AppDependency> left) {
        return new Controls(left, heldBy, readyAt, groups, ending);
    }

    public Controls withHold(@Nullable String by) {
        return new Controls(awaited, by, readyAt, groups, ending);
    }

    public Controls withEnding(@Nullable Ending how) {
        return new Controls(awaited, heldBy, readyAt, groups, how);
    }

    public Controls readySince(Instant time) {
        return new Controls(awaited, heldBy, time, groups, ending);
    }

    /** A group that has no entry of its own has the limits of every group. */
    public Group of(String group) {
        return groups.getOrDefault(group, groups.getOrDefault(EVERY_GROUP, Group.UNCHANGED));
    }

    /** Null limits stay as they are. */
    public Controls withLimits(String group, @Nullable Duration timeout, @Nullable Integer maxParallel) {
        Map<String, Group> changed = new HashMap<>(groups);
        changed.put(group, of(group));
        changed.replaceAll((name, old) ->
                name.equals(group) || group.equals(EVERY_GROUP) ? old.withLimits(timeout, maxParallel) : old);
        return new Controls(awaited, heldBy, readyAt, changed, ending);
    }

    /** The sets replace those that the group had. */
    public Controls withKilled(String group, BitSet cancelled, BitSet stopped) {
        Map<String, Group> changed = new HashMap<>(groups);
        changed.put(
                group,
                new Group(of(group).timeout, of(group).maxParallel, text(cancelled), text(stopped), of(group).count));
        return new Controls(awaited, heldBy, readyAt, changed, ending);
    }

    public Controls withCount(String group, int count) {
        Group old = of(group);
        Map<String, Group> changed = new HashMap<>(groups);
        changed.put(group, new Group(old.timeout, old.maxParallel, old.cancelled, old.stopped, count));
        return new Controls(awaited, heldBy, readyAt, changed, ending);
    }

    /** The group with the limits that are in force. A gang has no {@code maxParallel}. */
    public TaskSpec applyTo(TaskSpec spec) {
        Group changes = of(spec.name());
        if (changes.timeout == null && changes.maxParallel == null && changes.count == null) {
            return spec;
        }
        TaskSpec.Builder changed = spec.toBuilder();
        if (changes.timeout != null) {
            changed.timeout(changes.timeout);
        }
        if (changes.maxParallel != null && !spec.gang()) {
            changed.maxParallel(changes.maxParallel);
        }
        if (changes.count != null) {
            changed.count(changes.count);
        }
        return StoredValues.withoutLimits(changed::build);
    }

    private static @Nullable String text(BitSet indexes) {
        return indexes.isEmpty() ? null : Indexes.format(indexes);
    }
}
