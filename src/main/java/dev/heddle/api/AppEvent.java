package dev.heddle.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A line of an application's timeline. {@code number} counts from 1; {@code type} is an upper-case word. */
public record AppEvent(
        int number,
        Instant at,
        String type,
        String message,
        @Nullable ContainerId containerId) {}
