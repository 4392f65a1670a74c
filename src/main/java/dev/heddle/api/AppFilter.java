package dev.heddle.api;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which applications to list. Start from {@link #ALL}; what is null or empty lets everything through.
 *
 * @param queue a path, with or without {@code root.}, which takes in the queues below it; or a leaf's own name
 * @param name a part of the name, in any case
 * @param from submitted then or later
 * @param to submitted before then
 */
public record AppFilter(
        Set<Application.State> states,
        @Nullable String user,
        @Nullable String queue,
        @Nullable String tag,
        @Nullable String name,
        @Nullable Instant from,
        @Nullable Instant to) {
    public static final AppFilter ALL = new AppFilter(Set.of(), null, null, null, null, null, null);

    public AppFilter {
        states = Set.copyOf(states);
    }

    public AppFilter inStates(Application.State... states) {
        return new AppFilter(Set.copyOf(List.of(states)), user, queue, tag, name, from, to);
    }

    public AppFilter ofUser(String user) {
        return new AppFilter(states, user, queue, tag, name, from, to);
    }

    public AppFilter inQueue(String queue) {
        return new AppFilter(states, user, queue, tag, name, from, to);
    }

    public AppFilter tagged(String tag) {
        return new AppFilter(states, user, queue, tag, name, from, to);
    }

    public AppFilter named(String name) {
        return new AppFilter(states, user, queue, tag, name, from, to);
    }

    public AppFilter submittedBetween(@Nullable Instant from, @Nullable Instant to) {
        return new AppFilter(states, user, queue, tag, name, from, to);
    }
}
