package dev.heddle.server.files;

import dev.heddle.api.AppId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.history.HistoryReader;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tracks whose outputs and checkpoints other jobs build on. Each submission is read once. */
final class OutputsInUse {
    /** A submission is stored or refused within this time. */
    static final Duration SUBMITTING = Duration.ofMinutes(1);

    private static final String STORED_FIELD = "\"provenance\"";

    /** Without quotes, which are escaped in a setting. */
    private static final String SCHEDULE_FIELD = "borrowed";

    private final HistoryReader history;
    private final InstantSource clock;

    /** The applications that a submission named, and when, since a scan that began earlier misses that submission. */
    private final Map<AppId, Instant> justNamed = new ConcurrentHashMap<>();

    // Guarded by this.
    private final BitSet readNumbers = new BitSet();
    private final Map<AppId, Set<AppId>> sourcesByApp = new HashMap<>();

    OutputsInUse(HistoryReader history, InstantSource clock) {
        this.history = history;
        this.clock = clock;
    }

    void inSubmission(Set<AppId> sources) {
        sources.forEach(app -> justNamed.put(app, clock.instant()));
    }

    boolean isJustNamed(AppId app) {
        return justNamed.containsKey(app);
    }

    /** Called before a scan, which finds the submissions that have been stored since. */
    void forgetNamed() {
        Instant stored = clock.instant().minus(SUBMITTING);
        justNamed.values().removeIf(stored::isAfter);
    }

    /** Those that these applications build on. */
    synchronized Set<AppId> sourcesOf(Collection<AppId> apps) {
        List<AppId> unread =
                apps.stream().filter(app -> !readNumbers.get(app.number())).toList();
        for (AppId app : history.inventory().mentioning(unread, STORED_FIELD)) {
            ifReadable(history, app)
                    .ifPresent(found -> sourcesByApp.put(app, found.buildsOn().sources()));
        }
        unread.forEach(app -> readNumbers.set(app.number()));
        Set<AppId> sources = new HashSet<>();
        apps.forEach(app -> sources.addAll(sourcesByApp.getOrDefault(app, Set.of())));
        return sources;
    }

    /** Those that schedules build on. Ask before listing applications, since a schedule may submit one and be deleted. */
    Set<AppId> sourcesOfSchedules() {
        Set<AppId> sources = new HashSet<>();
        history.inventory()
                .forEachScheduleMentioning(
                        SCHEDULE_FIELD, each -> sources.addAll(each.provenance().sources()));
        return sources;
    }

    synchronized void forget(AppId purged) {
        sourcesByApp.remove(purged);
    }

    /** A submission that cannot be read protects nothing, and must not stop the sweep. */
    static Optional<SubmissionRecord> ifReadable(HistoryReader history, AppId app) {
        try {
            return history.submission(app);
        } catch (ProblemException e) {
            if (!e.code().equals(Problem.UNREADABLE)) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
