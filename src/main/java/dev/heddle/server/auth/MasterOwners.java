package dev.heddle.server.auth;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.server.engine.ManagerEngine;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/**
 * Caches the owner of each master's application. It asks the manager and not the store, so that no master waits behind
 * a slow query.
 */
final class MasterOwners {
    private static final int MAX_KNOWN = 100_000;

    private final BoundedWaits manager = new BoundedWaits("the manager");
    private final ConcurrentLruCache<AppId, Optional<String>> known;

    MasterOwners(ManagerEngine engine) {
        known = new ConcurrentLruCache<>(
                MAX_KNOWN,
                app -> manager.join(() ->
                                engine.read(Lane.MASTER, rm -> rm.clients().show(app)))
                        .map(Application::user));
    }

    /** Null if the application has ended, or the manager is too busy to say. */
    @Nullable
    String of(AppId app) {
        try {
            return known.get(app).orElse(null);
        } catch (ProblemException busy) {
            return null;
        }
    }
}
