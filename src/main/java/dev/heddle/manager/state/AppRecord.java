package dev.heddle.manager.state;

import dev.heddle.api.Application;
import dev.heddle.api.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An application as of its last durable change.
 *
 * @param live whether the manager still holds it, as it does until a finished master has exited
 * @param meteredAtMs the time up to which its resource-seconds are counted
 * @param events how many lines its timeline has
 * @param failure why it failed or was killed
 */
public record AppRecord(
        Application app,
        boolean live,
        long meteredAtMs,
        int events,
        @Nullable Reason failure,
        Controls controls) {
    public AppRecord {
        Objects.requireNonNull(app, "app is missing");
        controls = Objects.requireNonNullElse(controls, Controls.NONE);
    }
}
