package dev.heddle.store.format;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.manager.state.AppRecord;
import java.time.Instant;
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
