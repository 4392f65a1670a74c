package dev.heddle.manager.app;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Diagnostics;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskCounts;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.UnreadableApp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The applications that the recovery set aside. They hold nothing, and nodes stop their containers as they do any
 * unknown ones. Their rows stay as they are, so that they can be repaired, unless somebody kills them.
 */
public final class UnreadableApps {
    private static final String FIX = "kill it; or repair its rows and restart the server";

    private final RMContext context;
    private final Map<AppId, UnreadableApp> byId = new TreeMap<>();

    public UnreadableApps(RMContext context, List<UnreadableApp> apps) {
        this.context = context;
        apps.forEach(app -> byId.put(app.id(), app));
        context.listener().setAside(apps);
    }

    /** Throws if the application is one of these. */
    void check(AppId id) {
        UnreadableApp app = byId.get(id);
        if (app != null) {
            throw UnreadableApp.problem(id, app.cause() + ". It is set aside: " + FIX);
        }
    }

    @Nullable
    UnreadableApp find(AppId id) {
        return byId.get(id);
    }

    static Reason why(UnreadableApp app) {
        return new Reason("UNREADABLE", UnreadableApp.message(app.id(), app.cause()), FIX);
    }

    /** An application as a list shows it. */
    public Application shown(Application stored) {
        UnreadableApp app = byId.get(stored.id());
        return app == null
                ? stored
                : idle(stored, Application.State.UNKNOWN, FinalStatus.UNDEFINED, why(app).message(), null);
    }

    /** Stores it as ended, so that no recovery reads it again and retention deletes it in time. */
    Application kill(UnreadableApp app, String message) {
        String diagnostics = Diagnostics.bound(message + "; " + why(app).message());
        Application killed =
                idle(app.record().app(), Application.State.KILLED, FinalStatus.KILLED, diagnostics, context.now());
        Reason failure = new Reason("KILLED", diagnostics, "submit it again");
        AttemptId attempt = killed.attemptId();
        context.journal().changed(out -> {
            out.apps.add(new AppRecord(
                    killed,
                    false,
                    app.record().meteredAtMs(),
                    app.record().events(),
                    failure,
                    app.record().controls()));
            out.killedUnreadable.add(killed);
            if (attempt != null) {
                out.endedAttempts.add(attempt);
            }
        });
        byId.remove(app.id());
        context.listener().setAside(List.copyOf(byId.values()));
        context.listener().appEnded(killed);
        return killed;
    }

    private static @Nullable TaskCounts abandoned(@Nullable TaskCounts tasks) {
        return tasks == null
                ? null
                : new TaskCounts(
                        tasks.total(),
                        0,
                        0,
                        tasks.succeeded(),
                        tasks.failed(),
                        tasks.killed() + tasks.running(),
                        tasks.skipped() + tasks.pending());
    }

    private static Application idle(
            Application app, Application.State state, FinalStatus status, String diagnostics, @Nullable Instant end) {
        return new Application(
                app.id(),
                app.name(),
                app.kind(),
                app.type(),
                app.user(),
                app.queue(),
                app.tags(),
                app.priority(),
                state,
                status,
                app.progress(),
                diagnostics,
                app.submittedAt(),
                app.startedAt(),
                end,
                app.timeout(),
                app.pendingTimeout(),
                app.attemptId(),
                null,
                null,
                0,
                Resources.NONE,
                Resources.NONE,
                app.resourceSeconds(),
                end == null ? app.tasks() : abandoned(app.tasks()),
                null,
                app.rerunOf(),
                app.unmatchedOutputs(),
                null,
                null);
    }
}
