package dev.heddle.store.format;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Resources;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.UnreadableApp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What lists of applications filter on. An application changes with every grant, but this seldom does, and writing it
 * updates eight indexes.
 */
public record AppListing(
        AppId id,
        boolean live,
        Application.State state,
        String user,
        String queue,
        String name,
        String type,
        Instant submittedAt,
        @Nullable Instant finishedAt) {

    /** Stands in for the application's own row, when that cannot be read. */
    public AppRecord standIn(String cause) {
        Application app = new Application(
                id,
                name,
                Application.Kind.UNKNOWN,
                type,
                user,
                queue,
                List.of(),
                0,
                state,
                FinalStatus.UNDEFINED,
                0,
                UnreadableApp.message(id, cause),
                submittedAt,
                null,
                finishedAt,
                null,
                null,
                null,
                null,
                null,
                0,
                Resources.NONE,
                Resources.NONE,
                Map.of(),
                null,
                null,
                null,
                null,
                null,
                null);
        return new AppRecord(app, live, submittedAt.toEpochMilli(), 0, null, Controls.NONE);
    }

    public static AppListing of(AppRecord record) {
        Application app = record.app();
        return new AppListing(
                app.id(),
                record.live(),
                app.state(),
                app.user(),
                app.queue(),
                app.name(),
                app.type(),
                app.submittedAt(),
                app.finishedAt());
    }
}
