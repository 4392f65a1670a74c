package dev.heddle.server.yarnrest;

import dev.heddle.api.AppFilter;
import dev.heddle.api.Application;
import dev.heddle.store.history.HistoryReader;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The filters of {@code /apps}. The store applies user, queue and start time, and {@link #matches} the rest. */
final class AppQuery {
    enum State {
        NEW,
        NEW_SAVING,
        SUBMITTED,
        ACCEPTED,
        RUNNING,
        FINISHED,
        FAILED,
        KILLED;

        /** YARN has no state for an application that is set aside, and its clients refuse any other name. */
        static State of(Application app) {
            return app.state() == Application.State.UNKNOWN
                    ? ACCEPTED
                    : valueOf(app.state().name());
        }

        /** A submission is answered only once it is accepted, so no application is ever seen in the states before. */
        Optional<Application.State> ours() {
            return compareTo(ACCEPTED) < 0 ? Optional.empty() : Optional.of(Application.State.valueOf(name()));
        }
    }

    private enum Outcome {
        UNDEFINED,
        SUCCEEDED,
        FAILED,
        KILLED,
        ENDED
    }

    private record Period(long first, long last) {
        static Period of(YarnQueryParameters query, String name) {
            long first = query.number(name + "Begin", 0, 0);
            return new Period(first, query.number(name + "End", first, Long.MAX_VALUE));
        }

        boolean contains(@Nullable Instant time) {
            return JsonTrees.millis(time) >= first && JsonTrees.millis(time) <= last;
        }
    }

    final long limit;
    final @Nullable String queue;

    private final Set<State> states;
    private final Set<Outcome> outcomes;
    private final @Nullable String user;
    private final @Nullable String name;
    private final Set<String> types;
    private final Set<String> tags;
    private final Period started;
    private final Period finished;

    AppQuery(YarnQueryParameters query) {
        states = query.constants(State.class, "states");
        states.addAll(query.constants(State.class, "state"));
        outcomes = YarnQueryParameters.argument(() -> query.constants(Outcome.class, "finalStatus"));
        limit = query.number("limit", 1, Long.MAX_VALUE);
        queue = query.text("queue");
        user = query.text("user");
        name = query.text("name");
        types = query.lowerCased("applicationTypes");
        tags = query.lowerCased("applicationTags");
        started = Period.of(query, "startedTime");
        finished = Period.of(query, "finishedTime");
    }

    /** The part of the query that the store can apply; empty if nothing can match. */
    Optional<AppFilter> narrowing(HistoryReader store) {
        Set<Application.State> ours =
                states.stream().flatMap(state -> state.ours().stream()).collect(Collectors.toSet());
        List<String> spellings = tags.isEmpty() ? List.of() : store.spellingsOfTags(tags);
        Optional<Instant> from = finished.first() == 0
                ? Optional.of(Instant.EPOCH)
                : store.firstSubmissionEndedSince(Instant.ofEpochMilli(finished.first()));
        if ((ours.isEmpty() && !states.isEmpty()) || (spellings.isEmpty() && !tags.isEmpty())) {
            return Optional.empty();
        }
        return from.map(earliest -> Math.max(earliest.toEpochMilli(), started.first()))
                .map(firstMs -> new AppFilter(
                        ours,
                        user,
                        queue,
                        spellings.size() == 1 ? spellings.get(0) : null,
                        name,
                        firstMs == 0 ? null : Instant.ofEpochMilli(firstMs),
                        started.last() == Long.MAX_VALUE ? null : Instant.ofEpochMilli(started.last() + 1)));
    }

    boolean matches(Application app) {
        return (states.isEmpty() || states.contains(State.of(app)))
                && (outcomes.isEmpty()
                        || outcomes.contains(Outcome.valueOf(app.finalStatus().name())))
                && (name == null || name.equals(app.name()))
                && (types.isEmpty() || types.contains(app.type().toLowerCase(Locale.ROOT)))
                && (tags.isEmpty() || app.tags().stream().anyMatch(tag -> tags.contains(tag.toLowerCase(Locale.ROOT))))
                && finished.contains(app.finishedAt());
    }
}
