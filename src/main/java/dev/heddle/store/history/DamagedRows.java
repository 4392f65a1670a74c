package dev.heddle.store.history;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.store.format.UnreadableRowException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the damaged rows that reads of an application meet. */
final class DamagedRows {
    private static final Logger LOG = LoggerFactory.getLogger(DamagedRows.class);
    private static final int MAX_APPS = 10_000;
    private static final Set<AppId> LOGGED = ConcurrentHashMap.newKeySet();

    private DamagedRows() {}

    /** Runs the read, and names the application if one of its rows is damaged. */
    static <T> T naming(AppId app, Supplier<T> read) {
        try {
            return read.get();
        } catch (UnreadableRowException e) {
            log(app, e);
            throw UnreadableApp.problem(app, UnreadableApp.describe(e));
        }
    }

    /** Logs only the first of each application, since a console repeats its reads all day. */
    static void log(AppId app, UnreadableRowException damage) {
        if (LOGGED.size() < MAX_APPS && LOGGED.add(app)) {
            LOG.error("{}", UnreadableApp.message(app, UnreadableApp.describe(damage)));
        }
    }
}
