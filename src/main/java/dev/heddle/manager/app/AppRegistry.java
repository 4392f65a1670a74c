package dev.heddle.manager.app;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Footprint;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.node.ResourceTrackerService;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds live applications, and those that ended in the last minute, by id or idempotency key, and tracks each user's
 * count and memory. When memory is short, only the {@link Entry} of an ended application is kept.
 */
public final class AppRegistry implements ResourceTrackerService.LiveApps {
    /** A submission checks the store and then memory. An application that ends in between must be in one of them. */
    static final long KEEP_ENDED_MS = 60_000;

    private static final int ENDED_ENTRY_BYTES = 400;

    private final Dispatcher dispatcher;
    private final MemoryBudget budget;
    private final TaskStorage storage;
    private final Map<AppId, RMApp> live = new LinkedHashMap<>();
    private final RecentlyEndedApps ended;
    private final Map<AppId, Entry> entries = new HashMap<>();
    private final Map<Key, AppId> byKey = new HashMap<>();
    private final Map<String, Integer> liveByUser = new HashMap<>();

    private record Key(String user, String idempotencyKey) {}

    /** {@code lastAttempt} and {@code status} are null while the application is live. */
    private record Entry(
            MemoryBudget.Charge charge,
            @Nullable AttemptId lastAttempt,
            @Nullable FinalStatus status) {}

    public AppRegistry(Dispatcher dispatcher, long memoryBytes, int maxTasks) {
        this.dispatcher = dispatcher;
        this.budget = new MemoryBudget(memoryBytes);
        this.storage = new TaskStorage(maxTasks);
        this.ended = new RecentlyEndedApps(memoryBytes / 16);
    }

    public MemoryBudget budget() {
        return budget;
    }

    TaskStorage storage() {
        return storage;
    }

    void add(RMApp app) {
        live.put(app.id(), app);
        MemoryBudget.Charge charge = budget.open(app.user());
        charge.set(Footprint.of(app.spec())
                + Footprint.of(app.submission().groups())
                + app.submission().buildsOn().footprint());
        entries.put(app.id(), new Entry(charge, null, null));
        keyOf(app).ifPresent(key -> byKey.put(key, app.id()));
        liveByUser.merge(app.user(), 1, Integer::sum);
    }

    void ended(RMApp app, Application view) {
        AppId id = app.id();
        Optional<Key> key = keyOf(app);
        MemoryBudget.Charge charge = Objects.requireNonNull(entries.get(id)).charge;
        live.remove(id);
        app.storage().release();
        liveByUser.computeIfPresent(app.user(), (user, count) -> count == 1 ? null : count - 1);
        ended.add(app, charge.bytes(), view.diagnostics());
        entries.put(id, new Entry(charge, app.driver().attempt().id(), view.finalStatus()));
        charge.set(ENDED_ENTRY_BYTES + Footprint.of(app.submission().idempotencyKey()));
        dispatcher.schedule(KEEP_ENDED_MS, () -> {
            ended.remove(id);
            entries.remove(id);
            key.ifPresent(byKey::remove);
            charge.set(0);
        });
    }

    public @Nullable RMApp find(AppId id) {
        RMApp app = live.get(id);
        return app != null ? app : ended.find(id);
    }

    public @Nullable RMApp findLive(AppId id) {
        RMApp app = live.get(id);
        return app != null && app.isLive() ? app : null;
    }

    public @Nullable RMContainer findContainer(ContainerId id) {
        RMApp app = findLive(id.app());
        return app == null ? null : app.containers().find(id);
    }

    /** Whether it is live or has just ended, even if {@link #find} no longer returns it. */
    boolean knows(AppId id) {
        return entries.containsKey(id);
    }

    /** How it ended, if it has just done so. */
    @Nullable
    FinalStatus endOf(AppId id) {
        Entry entry = entries.get(id);
        return entry == null ? null : entry.status;
    }

    @Nullable
    AppId findByKey(String user, String idempotencyKey) {
        return byKey.get(new Key(user, idempotencyKey));
    }

    /** Whether it is the latest attempt of an application that is live or has just ended. */
    public boolean isCurrent(AttemptId attempt) {
        RMApp app = live.get(attempt.app());
        Entry entry = entries.get(attempt.app());
        return attempt.equals(app != null ? app.driver().attempt().id() : entry == null ? null : entry.lastAttempt);
    }

    @Override
    public boolean noteUseOf(AppId id, RMNode node) {
        RMApp app = findLive(id);
        if (app != null) {
            app.containers().noteUseOf(node);
            if (app.spec().keepContainers() && app.driver().attempt().id().number() > 1) {
                node.mailbox().attemptBegan(app.driver().attempt().id());
            }
        }
        return app != null;
    }

    public RMApp get(AppId id) {
        return Objects.requireNonNull(find(id), id::toString);
    }

    public Stream<RMApp> live() {
        return live.values().stream().filter(RMApp::isLive);
    }

    int liveCount() {
        return live.size();
    }

    int liveCount(String user) {
        return liveByUser.getOrDefault(user, 0);
    }

    private static Optional<Key> keyOf(RMApp app) {
        return Optional.ofNullable(app.submission().idempotencyKey()).map(key -> new Key(app.user(), key));
    }
}
