package dev.heddle.manager.state;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppId;
import java.util.Objects;

/** A line of an application's timeline. */
public record EventRecord(AppId app, AppEvent event) {
    public EventRecord {
        Objects.requireNonNull(event, "event is missing");
    }
}
