package dev.heddle.server.auth;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Identity.Role;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.HistoryReads;
import dev.heddle.server.engine.ManagerEngine;
import org.springframework.stereotype.Component;

/**
 * Where a site's access lists hold, the admins of a queue see its applications' reports in full. As in YARN, they do not
 * see the logs, which matters since by YARN's default everyone administers every queue.
 */
@Component
final class QueueAdmins {
    private final SiteUsers site;
    private final HistoryReads history;
    private final ManagerEngine engine;
    private final BoundedWaits waits = new BoundedWaits("the server");

    QueueAdmins(SiteUsers site, HistoryReads history, ManagerEngine engine) {
        this.site = site;
        this.history = history;
        this.engine = engine;
    }

    /** Nothing is cached, since applications move and lists change. Heddle's own jobs stay private. */
    boolean include(Caller caller, AppId id) {
        if (!site.isEnforced() || caller.role() != Role.USER) {
            return false;
        }
        Application app =
                waits.join(() -> history.read(stored -> stored.requireApp(id).app()));
        return app.kind() != Application.Kind.JOB && include(caller, app.queue());
    }

    boolean include(Caller user, String queue) {
        return site.isEnforced()
                && waits.join(() ->
                        engine.peek(Lane.USER, manager -> manager.clients().administers(user, queue)));
    }
}
