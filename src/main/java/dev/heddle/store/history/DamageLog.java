package dev.heddle.store.history;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.store.format.UnreadableRowException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the first damaged row that a read meets in each application, since a console repeats its reads all day. */
final class DamageLog {
    private static final Logger LOG = LoggerFactory.getLogger(DamageLog.class);
    private static final int MAX_APPS = 10_000;
    private static final Set<AppId> LOGGED = ConcurrentHashMap.newKeySet();

    private DamageLog() {}

    static void once(AppId app, UnreadableRowException damage) {
        if (LOGGED.size() < MAX_APPS && LOGGED.add(app)) {
            LOG.error("{}", UnreadableApp.message(app, UnreadableApp.describe(damage)));
        }
    }
}
